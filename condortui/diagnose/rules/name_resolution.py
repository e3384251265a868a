import re
import shlex
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of
from condortui.diagnose.reasons import tells_of, trouble, words
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.job import Job
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief


class NameResolution(Rule):
    """A daemon, or a transfer plugin, could not resolve a host name. An error if the name is the collector's."""

    kind = "name-resolution"
    symptom = "failed lookup", "failed lookups"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.NAME_RESOLUTION):
            if told := [
                event
                for event in events
                if event.kind is not Kind.NAME_RESOLUTION or event.fields.keys().isdisjoint(("name", "host"))
            ]:
                found = re.search(r"(?:resolve host:?|lookup|unknown host) ([\w.-]*\w)", told[0].reason, re.IGNORECASE)
                name = found[1] if found else ""
                yield Sign(name, told[:3], host=run.host if run else None, job=job, run=run, detail=name)

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.NAME_RESOLUTION, Kind.FATAL_ERROR):
            event, host = burst.last, burst.last.log.host
            if not tells_of(event, Kind.NAME_RESOLUTION):
                continue
            name = (event.fields.get("name") or event.fields.get("host") or "").partition(":")[0]
            blocked = burst.near(Kind.JOB_ERROR)
            vital = "collector" in event.text.lower() or bool(blocked)
            jobs = (
                [job for job in scene.troubled if any(e in blocked for e in job.queue_events(Kind.JOB_ERROR))]
                if blocked
                else []
            )
            for job in [*jobs, *[None] * (not jobs)]:
                yield Sign(
                    name,
                    [*burst.evidence, *blocked[:1]],
                    Severity.ERROR if vital else Severity.WARNING,
                    host,
                    job=job,
                    count=burst.count,
                    detail=name,
                    explains=[("crash", host, event.log.daemon), *[("isolated", host)] * vital],
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host, name = hosts_of(signs), signs[-1].detail
        return Story(
            f"{host} cannot resolve {name or 'a host name'}",
            f"The lookup failed: {brief(words(signs[-1].evidence[0]))}",
            f"On {host}, run `getent hosts {shlex.quote(name or 'NAME')}`. Mend DNS or /etc/hosts; if the name is "
            "misspelt, `condor_config_val -dump -v` shows where it is set. Then `condor_reconfig`.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        peer = scene.pool.resolve(sign.detail)
        return scene.talked_since(sign.host, peer, sign.last) or (sign.job is not None and super().mended(sign, scene))
