from collections.abc import Iterator
from math import inf

from condortui.diagnose.phrases import jobs_of, number, on_hosts, on_schedd, sentence
from condortui.diagnose.reasons import fullest, kernel_daemon, relayed_from, trouble, words
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.event import UNDATED
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.words import brief


class OutOfMemory(Rule):
    """A job was killed or held over memory, by HTCondor or a policy that says so; or the kernel killed a daemon."""

    kind = "out-of-memory"
    symptom = "out of memory", "out of memory"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.OUT_OF_MEMORY):
            host = (run.host if run else None) or relayed_from(events)
            key = job.schedd, job.owner or number(job).partition(".")[0]
            detail, explains = words(fullest(events)), [("queued", job.id)]
            yield Sign(
                key, events[:3], host=host, job=job, run=run, detail=detail, explains=explains, before=2, after=2
            )

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.KERNEL_KILL):
            host, daemon = burst.last.log.host, kernel_daemon(burst.last)
            reach = inf if burst.last.basis == UNDATED else 30
            yield Sign(
                (host, "kernel"),
                burst.evidence,
                host=host,
                count=burst.count,
                facts={"daemon": daemon},
                explains=[("crash", host, daemon), ("killed", host, daemon)],
                before=reach,
                after=reach,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        if sign.facts.get("daemon") in ("exec", "slot"):
            return Story(
                f"The kernel on {sign.host} killed a job for memory",
                f"The job went over its memory limit, or the host ran out: {brief(sign.evidence[-1].text)}",
                f"{scene.look_in(sign.host, 'startd')} says which job had the slot then. Raise its request_memory.",
            )
        if daemon := sign.facts.get("daemon"):
            return Story(
                f"The kernel on {sign.host} killed condor_{daemon} for memory",
                f"{sign.host} ran out of memory, and its OOM killer chose condor_{daemon}.",
                f"On {sign.host}, `dmesg -T` lists what held the memory. Keep some back from jobs with "
                "RESERVED_MEMORY.",
            )
        return Story(
            f"{sentence(jobs_of(signs))} ran out of memory{on_hosts(signs)}",
            brief(sign.detail),
            f"Raise request_memory: {on_schedd(sign.job)}, run "
            f"`condor_q {number(sign.job)} -af RequestMemory MemoryUsage`, "
            f"then `condor_qedit {number(sign.job)} RequestMemory MB` and `condor_release {number(sign.job)}`.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.facts.get("daemon"), sign.last) or super().mended(sign, scene)
