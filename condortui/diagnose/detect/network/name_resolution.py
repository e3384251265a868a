import re
from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import is_only_inferred, tells_of, words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import troubles
from condortui.diagnose.link.topics import Isolated, SameLine
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.remedies import RECONFIG, release_or_resubmit
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.finding import Scope
from condortui.model.jobs.job import Job
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.pool.faults import Burst

_NAME_IN_A_REASON = re.compile(r"(?:resolve host:?|lookup|unknown host) (?P<name>\w[\w.-]*\w)", re.IGNORECASE)

FailedLookup = Sign[str]
"""The key is the name that did not resolve; empty if no line gives it."""


class NameResolution(Rule[FailedLookup]):
    """A daemon, or a transfer plugin, could not resolve a host name. An error if the name is the collector's."""

    kind = "name-resolution"
    symptom = "failed lookup", "failed lookups"
    needs = (Kind.NAME_RESOLUTION,)

    def of_job(self, job: Job, scene: JobScene) -> Iterator[FailedLookup]:
        for found in troubles(job, Kind.NAME_RESOLUTION, scene):
            # A daemon's own lookup is the host's trouble, even if it comes in the middle of a run.
            found.lines = [line for line in found.lines if line.kind is not Kind.NAME_RESOLUTION or not _name_in(line)]
            if found.lines or found.listing:
                named = _NAME_IN_A_REASON.search(found.reason.text)
                yield Sign(
                    named["name"] if named else "", host=found.execute_host, detail=found.words, **found.grounds()
                )

    def of_pool(self, scene: Scene) -> Iterator[FailedLookup]:
        for burst in scene.faults.of(Kind.NAME_RESOLUTION, Kind.FATAL_ERROR):
            if tells_of(burst.last, Kind.NAME_RESOLUTION):
                for job in _blocked_jobs(burst, scene) or [None]:
                    yield _failed_lookup(burst, job)

    def explains(self, sign: FailedLookup, scene: Scene) -> Iterator[SameLine | Isolated]:
        yield from map(SameLine.of, sign.all_evidence)
        if sign.host and not (sign.run or sign.answers) and sign.severity is Severity.ERROR:
            yield Isolated(sign.host)

    def scope(self, signs: list[FailedLookup]) -> Scope:
        return Scope.JOB if all(sign.run or sign.answers for sign in signs) else Scope.POOL

    def story(self, signs: list[FailedLookup], scene: Scene) -> Story:
        who, name = Who(signs, scene), signs[0].key
        host = who.hosts("this host")
        if all(sign.run or sign.answers for sign in signs):
            if_misspelt = Advice("correct it in the submit file.", release_or_resubmit(who))
        elif knob := _knob_that_has(name, signs[-1].host, scene):
            if_misspelt = Advice(f"correct {knob} and run ", RECONFIG, ". ", where_set(knob, signs[-1].host, scene))
        else:
            if_misspelt = Advice("correct it in HTCondor's config and run ", RECONFIG, ".")
        return Story(
            f"{opening(host)} cannot resolve {name or 'a host name'}",
            who.quote("The lookup failed"),
            Advice(
                f"On {host}, run ",
                Command("getent", "hosts", name.lstrip("-") or "NAME"),
                ". If the name is right, add it to DNS or /etc/hosts. If it is wrong, ",
                if_misspelt,
            ),
        )

    def mended(self, sign: FailedLookup, scene: Scene) -> bool:
        if scene.talked_since(sign.host, scene.resolve(sign.key), sign.last):
            return True
        readings = scene.readings_of_new_config(sign.host) if sign.host and scene.config(sign.host) else ()
        has_new_config = any(reading.at >= sign.last for reading in readings)
        if has_new_config and not sign.job and not _knob_that_has(sign.key, sign.host, scene):
            return True
        return sign.job is not None and super().mended(sign, scene)


def _knob_that_has(name: str, host: str | None, scene: Scene) -> str | None:
    config = scene.config(host)
    settings = config.set_in_files() if config and name else ()
    return next((one.knob for one in settings if not one.is_withheld and name in re.findall(r"[\w.-]+", one.raw)), None)


def _name_in(event: Event) -> str:
    name_and_port = event.fields.get("name") or event.fields.get("host") or ""
    return name_and_port.partition(":")[0]


def _blocked_jobs(burst: Burst, scene: Scene) -> list[Job | None]:
    """The jobs that the same daemon failed in the same moment, as a job router does."""
    errors = burst.near(Kind.JOB_ERROR)
    if not errors:
        return []
    return [job for job in scene.troubled if any(event in errors for event in job.queue_events(Kind.JOB_ERROR))]


def _failed_lookup(burst: Burst, job: Job | None) -> FailedLookup:
    event, job_errors = burst.last, burst.near(Kind.JOB_ERROR)
    stops_work = "collector" in event.text.lower() or bool(job_errors)
    return Sign(
        key=_name_in(event),
        evidence=[*burst.evidence, *job_errors[:1]],
        severity=Severity.ERROR if stops_work else Severity.WARNING,
        host=event.log.host,
        job=job,
        count=burst.count,
        inferred=is_only_inferred([event], Kind.NAME_RESOLUTION),
        detail=words(event),
    )
