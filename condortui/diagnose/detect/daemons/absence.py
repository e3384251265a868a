"""What the rules about a daemon that is down have in common. They share out the answers of `state/daemons/`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule, Sign, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown
from condortui.diagnose.tell.outage_words import outage_story
from condortui.model.identity import Identity
from condortui.state.daemons.outages import Why

CENTRE = ("collector", "negotiator")
"""Their own rules report that these are down, because then the whole pool stops."""

SERVE_JOBS = ("master", "shared_port", "schedd", "startd")

FELT_BEFORE = 10
"""Seconds by which peers may feel a daemon's end before it is logged."""


@dataclass(kw_only=True, slots=True, eq=False)
class Absence(Sign[Why]):
    since: float = 0.0
    daemons: Sequence[str] = ()  # All that are down because of it.


AnyAbsence = TypeVar("AnyAbsence", bound=Absence)


class AbsenceRule(Rule[AnyAbsence]):
    def identity(self, key: Why) -> Identity:
        return key.identity(self.kind)

    def is_unexplained(self, signs: list[AnyAbsence]) -> bool:
        return signs[0].key.is_unexplained

    def story(self, signs: list[AnyAbsence], scene: Scene) -> Story:
        return outage_story(signs[0].key, signs, signs[-1].since, scene)


def what_is_down(host: str | None, daemons: Sequence[str]) -> Iterator[DaemonDown | HostDown]:
    yield from (DaemonDown(host, daemon) for daemon in daemons)
    if any(daemon in SERVE_JOBS for daemon in daemons):
        yield HostDown(host)


def set_the_past_apart(signs: Sequence[AnySign]) -> None:
    """A problem that is open must not name the hosts of one that is over."""
    open_keys = {sign.key for sign in signs if sign.downtime is None}
    for sign in signs:
        if sign.downtime and sign.key in open_keys:
            sign.incident = "past"
