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
from condortui.model.event import Event
from condortui.model.job import Ending, Job, Run
from condortui.model.kinds import Kind
from condortui.model.words import brief
from condortui.pool.faults import shape

_FILE = re.compile(
    r"(?:reading from|writing to|receive|receiving|send|sending) file (\S+?)(?::|$| )|\b([a-z0-9+]+://[^\s,;)]+)"
)
_PLUGIN = re.compile(r"(\w+_plugin)\b|plugin for type (\w+)")


class TransferFailed(Rule):
    """Input, output or spool transfer failed, plugins included. A transfer cut short by a removal is not a failure."""

    kind = "transfer-failed"
    symptom = "failed transfer", "failed transfers"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.TRANSFER_FAILED):
            if run and run.ending in (Ending.REMOVED, Ending.VACATED):
                continue
            best = fullest(events)
            detail = words(best)
            found = _FILE.search(detail)
            plugin = _PLUGIN.search(detail)
            facts = {
                "file": (found[1] or found[2]).rpartition("/")[2] if found else "",
                "plugin": plugin[0] if plugin else "",
            }
            facts["way"] = _way(events, run)
            errno = re.search(r"errno \d+", detail)
            host = (
                (run.host if run else None)
                or relayed_from(events)
                or (best.log.host if facts["way"] == "spool" else None)
            )
            yield Sign(
                (shape(facts["file"]), facts["plugin"], errno and errno[0]),
                [best, *events[:2]],
                host=host,
                job=job,
                run=run,
                detail=detail,
                facts=facts,
                explains=[("queued", job.id)],
                before=2,
                after=2,
                asks=[
                    ("refused", job.schedd, host),
                    ("unauthenticated", job.schedd, host),
                    ("down", host),
                    ("down", job.schedd),
                ],
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = max(reversed(signs[-20:]), key=lambda sign: (bool(sign.job and sign.job.id), len(sign.detail)))
        file, way, plugin = sign.facts["file"], sign.facts["way"], sign.facts["plugin"]
        missing = "No such file" in sign.detail
        slot = sign.run.slot if sign.run else None
        if plugin:
            advice = (
                f"Run the plugin by hand on {hosts_of(signs)} with the same URL; check the URL, "
                "credentials and network."
            )
        elif missing and way == "output":
            advice = (
                f"The job did not write {file or 'it'}. Read the job's own error output, or correct "
                "transfer_output_files."
            )
        elif missing:
            advice = f"Check that {file or 'the file'} exists {on_schedd(sign.job)}, and the paths in the submit file."
        elif way == "spool":
            advice = f"Read the lines around it in {scene.look_in(sign.host, 'schedd')}; check SPOOL's space and owner."
        else:
            advice = (
                f"The other end's account is in {scene.look_in(sign.host, 'starter', slot)}. Check both ends' "
                "files and the network."
            )
        why = (
            f": {file} does not exist"
            if missing and file
            else f": {plugin} failed"
            if plugin
            else f": {file}"
            if file
            else ""
        )
        return Story(
            f"{sentence(way or 'file')} transfer failed for {jobs_of(signs)}{on_hosts(signs)}{why}",
            brief(sign.detail, 500),
            f"{advice} If the job is held, `condor_release {number(sign.job)}` tries again.",
        )


def _way(events: list[Event], run: Run | None) -> str:
    text = " ".join(event.text for event in events)
    if events[0].log.daemon == "schedd" and events[0].kind is Kind.TRANSFER_FAILED:
        return "spool"
    if re.search(r"Transfer output|STARTER at \S+ failed to send", text):
        return "output"
    return (
        "input"
        if re.search(r"Transfer input|SHADOW at \S+ failed to send|STARTER at \S+ failed to receive", text)
        else ""
    )
