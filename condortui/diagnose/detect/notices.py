"""A notice as a sign, and its story with the blanks filled in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from string import Formatter

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno
from condortui.model.identity import Identity
from condortui.model.logs.event import Event
from condortui.model.logs.notice import Notice
from condortui.model.words import brief, listed, natural

_NUMBER = re.compile(r"\d+")
_RECURS_WITHIN = 330  # A fault that still holds is logged again within one update or cycle.


Told = tuple[str, ...]
"""The notice's slug, and its blanks without their numbers, so that one fault on each of 64 slots is one finding."""


@dataclass(kw_only=True, slots=True, eq=False)
class Noticed(Sign[Told]):
    notice: Notice
    daemon: str


class NoticeRule(Rule[Noticed]):
    def identity(self, key: Told) -> Identity:
        return Identity(self.kind, key[0], key[1:])

    def story(self, signs: list[Noticed], scene: Scene) -> Story:
        return story_of(signs, scene)


def noticed(evidence: Sequence[Event]) -> Noticed:
    event, notice = evidence[-1], evidence[-1].message
    assert isinstance(notice, Notice)  # No other message has this kind.
    values = {**event.fields, "daemon": event.log.daemon}
    blanks = sorted(_NUMBER.sub("#", values[name]) for name in _blanks(notice) if name in values)
    return Noticed(
        key=(notice.slug, *blanks),
        evidence=evidence,
        severity=notice.severity,
        host=event.log.host,
        detail=event.body,
        after=_RECURS_WITHIN,
        notice=notice,
        daemon=event.log.daemon,
    )


def story_of(signs: list[Noticed], scene: Scene, **other_blanks: str) -> Story:
    who, latest = Who(signs, scene), signs[-1]
    notice, daemon = latest.notice, latest.daemon
    values = defaultdict(str, {name: brief(value) for name, value in latest.evidence[-1].fields.items()})
    values.update(host=who.hosts(scene.role(daemon)), daemon=daemon, **other_blanks)
    advice = (part.format_map(values) if isinstance(part, str) else part for part in notice.advice)
    return Story(
        opening(notice.what.format_map(values)),
        sentences(opening(notice.meaning.format_map(values)), who.quote(f"The {daemon} says"), _others(signs)),
        Advice(*advice),
        why=notice.why.format_map(values) or None,
        knobs=tuple(knob.format_map(values) for knob in notice.knobs),
        errno=Errno.worded_in(latest.detail),
        names_the_owners="owner" in _blanks(notice),
    )


def _blanks(notice: Notice) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(notice.what + notice.why) if name}


def _others(signs: list[Noticed]) -> str:
    """The story is told of the latest sign."""
    latest = signs[-1].evidence[-1].fields
    names = _blanks(signs[-1].notice) & latest.keys()
    values = {sign.evidence[-1].fields[name] for sign in signs for name in names} - set(latest.values())
    return f"It is the same for {listed(brief(value, 60) for value in sorted(values, key=natural))}." if values else ""
