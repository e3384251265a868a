import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of, number, on_hosts, on_schedd, sentence
from condortui.diagnose.reasons import (
    fullest,
    relayed_from,
    trouble,
    words,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.words import brief
from condortui.pool.runs import EXECUTE_SIDE

_PROGRAM = re.compile(r"(?:Failed to execute\s+'|Create_Process\(|executable \")([^',\")]+)")
_SORTS = (
    ("wrapper", r"JOB_WRAPPER"),
    ("starter", r"exec_starter"),
    ("sandbox", r"t create dir|Uid for|user_priv"),
    ("interpreter", r"interpreter"),
    ("windows", r"Windows executable"),
    ("format", r"Exec format error"),
    ("container", r"(?i:singularity|apptainer|docker|container|image)"),
    ("forbidden", r"Permission denied|not executable"),
    ("missing", r"No such file|not found|does not exist"),
)
_ADVICE = {
    "interpreter": "Install that interpreter on the execute hosts, or change the script's #! line. A script saved with "
    "Windows line ends fails this way too.",
    "windows": (
        "Submit a Windows program (.exe or .bat), or require the job's own platform with OpSys in its requirements."
    ),
    "format": (
        "If it is a script, give it a #! first line. If it is a binary, build it for the execute host's platform."
    ),
    "container": "Check the image's name, and that the runtime can start it on that host as the job's user.",
    "forbidden": "Make it executable (`chmod +x`), and check that EXECUTE is not mounted noexec.",
    "missing": "Check the path, and that the file is transferred or exists on the execute host. A missing "
    "#! interpreter "
    "gives the same error.",
    "": "Try the program by hand on the execute host, as the job's user.",
}
_HOSTS_OWN = ("wrapper", "starter", "sandbox")


class ExecFailed(Rule):
    """The job's program, interpreter, wrapper or container could not be started."""

    kind = "exec-failed"
    symptom = "failed start", "failed starts"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.EXEC_FAILED):
            texts = " ".join(words(event) for event in events)
            sort = next((sort for sort, pattern in _SORTS if re.search(pattern, texts)), "")
            best = fullest([e for e in events if re.search(dict(_SORTS).get(sort, ""), words(e))])
            paths = (event.fields.get("program") or "".join(_PROGRAM.findall(event.text)[:1]) for event in events)
            program = re.split(r"[/\\]", next(filter(None, paths), ""))[-1]
            host = (
                (run.host if run else None)
                or relayed_from(events)
                or (best.log.daemon in EXECUTE_SIDE and best.log.host)
                or None
            )
            yield Sign(
                sort if sort in _HOSTS_OWN else (sort, program),
                events[:3],
                host=host,
                job=job,
                run=run,
                detail=words(best),
                facts={"sort": sort, "program": program},
                explains=[("queued", job.id)],
                before=2,
                after=2,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign, host = signs[-1], hosts_of(signs)
        sort, detail = sign.facts["sort"], brief(sign.detail)
        if sort == "wrapper":
            path = found[1] if (found := re.search(r"JOB_WRAPPER file (\S+)", detail)) else "its wrapper"
            return Story(
                f"{host} cannot start jobs: USER_JOB_WRAPPER {path} cannot be run",
                f"The starter says: {detail}. Every job that lands there fails, and goes back to idle.",
                f"On {host}, `condor_config_val -v USER_JOB_WRAPPER` shows where it is set. Install {path} and make it "
                "executable, or remove the setting and run `condor_reconfig`.",
            )
        if sort == "sandbox":
            return Story(
                f"{host} cannot set up jobs: {brief(detail.rpartition(': ')[2], 60)}",
                f"The starter says: {detail}. The job goes back to idle, and HTCondor tries again.",
                f"On {host}, check that `condor_config_val EXECUTE` is mounted and writable (`dmesg -T` shows "
                "disk errors), "
                "and that the job's user exists there. `condor_off -startd` keeps jobs away meanwhile.",
            )
        if sort == "starter":
            return Story(
                f"{host} cannot launch a starter",
                f"The startd says: {detail}.",
                f"On {host}, check that `condor_config_val STARTER` exists and runs, and that EXECUTE is writable.",
            )
        gist = re.search(
            r"(?:invalid|bad) interpreter \([^)]*\)|is not a valid Windows executable|(?<=errno=\d: ')[^']+", detail
        )
        return Story(
            f"{sentence(jobs_of(signs))} cannot start {sign.facts['program'] or 'its program'}{on_hosts(signs)}: "
            + (gist[0].removeprefix("is ") if gist else brief(detail, 70)),
            f"The starter could not run it: {sign.facts['program'] + ' ' if detail.startswith('is ') else ''}{detail}",
            f"{_ADVICE[sort]} Then submit again, or {on_schedd(sign.job)} run `condor_release {number(sign.job)}` "
            "if it is held.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.ran_well(sign.host, sign.last) if sign.facts["sort"] in _HOSTS_OWN else super().mended(sign, scene)
