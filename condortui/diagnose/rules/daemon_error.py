from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from string import Formatter

from condortui.diagnose.phrases import opening, sentences
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.topics import DaemonDown, HostDown, NoMatchmaking, ShutOut, Starved, TooFewSlots
from condortui.diagnose.who import Who
from condortui.model.advice import Advice
from condortui.model.event import Event
from condortui.model.finding import Scope
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.notice import Effect, Notice
from condortui.model.words import brief

_RECURS_WITHIN = 330  # A fault that still holds is logged again within one update or cycle.


@dataclass(frozen=True, slots=True)
class Told:
    summary: str  # The notice's own, with its blanks.
    daemon: str
    blanks: tuple[tuple[str, str], ...]


@dataclass(kw_only=True, slots=True, eq=False)
class Noticed(Sign[Told]):
    notice: Notice


class DaemonError(Rule[Noticed]):
    """A daemon logged a known fault that one line tells in full. `parse/catalogue/notices` lists them."""

    kind = "daemon-error"
    symptom = "daemon error", "daemon errors"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Noticed]:
        """The same lines are counted as bursts. These signs only tie them to the runs that they cost."""
        for run in job.runs:
            for event in run.events(Kind.NOTICE):
                sign = _noticed([event])
                if sign.notice.effect is Effect.RUN_FAILS and not scene.went_well(run):
                    sign.job, sign.run, sign.count = job, run, 0
                    yield sign

    def of_pool(self, scene: Scene) -> Iterator[Noticed]:
        for burst in scene.faults.of(Kind.NOTICE):
            sign = _noticed(burst.evidence)
            sign.count = burst.count
            if sign.notice.until_reconfig:
                last = scene.time(burst.last)
                sign.after = scene.next_reading_of_config(burst.last) - last
                sign.is_current = sign.after == inf
            yield sign

    def explains(
        self, sign: Noticed, scene: Scene
    ) -> Iterator[Starved | DaemonDown | HostDown | ShutOut | TooFewSlots | NoMatchmaking]:
        host, daemon = sign.host or "", sign.key.daemon
        match sign.notice.effect:
            case Effect.DAEMON_CANNOT_WORK:
                yield from (Starved(host, daemon), DaemonDown(host, daemon), ShutOut(host))
                if daemon in ("master", "shared_port", "schedd", "startd"):
                    yield HostDown(host)
            case Effect.FEWER_SLOTS:
                yield TooFewSlots(host)
            case Effect.NOTHING_IS_MATCHED:
                yield NoMatchmaking()

    def asks(self, sign: Noticed, scene: Scene) -> Iterator[HostDown]:
        if sign.notice.effect is Effect.NONE and not sign.notice.until_reconfig:
            yield HostDown(sign.host)

    def scope(self, signs: list[Noticed]) -> Scope:
        return signs[0].notice.scope

    def story(self, signs: list[Noticed], scene: Scene) -> Story:
        who, latest = Who(signs, scene), signs[-1]
        notice, daemon = latest.notice, latest.key.daemon
        values = defaultdict(str, {name: brief(value) for name, value in latest.evidence[-1].fields.items()})
        values.update(host=who.hosts(scene.role(daemon)), daemon=daemon)
        advice = (part.format_map(values) if isinstance(part, str) else part for part in notice.advice)
        return Story(
            opening(notice.summary.format_map(values)),
            sentences(opening(notice.meaning.format_map(values)), who.quote(f"The {daemon} says")),
            Advice(*advice),
        )

    def mended(self, sign: Noticed, scene: Scene) -> bool:
        notice = sign.notice
        if notice.until_reconfig:
            return not sign.is_current and not sign.run
        if notice.effect is Effect.RUN_FAILS:
            return scene.ran_well(sign.host, sign.last)
        if notice.effect is Effect.DAEMON_CANNOT_WORK:
            return scene.stayed_up(sign.host, sign.key.daemon, sign.last)
        return scene.next_reading_of_config(sign.evidence[-1]) < scene.now


def _noticed(evidence: Sequence[Event]) -> Noticed:
    event, notice = evidence[-1], evidence[-1].message
    assert isinstance(notice, Notice)  # No other message has this kind.
    names = [name for _, name, _, _ in Formatter().parse(notice.summary) if name and name in event.fields]
    return Noticed(
        key=Told(notice.summary, event.log.daemon, tuple((name, event.fields[name]) for name in names)),
        evidence=evidence,
        severity=notice.severity,
        host=event.log.host,
        detail=event.body,
        after=_RECURS_WITHIN,
        notice=notice,
    )
