"""Gathers signs into groups, and hangs each group beneath the group that explains it."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter
from typing import Any
from zlib import crc32

from condortui.diagnose.detect.sign import PLANNED_AFTERMATH, AnySign, Rule, Standing, Topic
from condortui.diagnose.link.topics import SameRun, TroubleOn
from condortui.model.condor.job import Account
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Severity

_SPANS_SEARCHED = 30
_LAST_WORDS = 90  # Seconds before and after a fault in which an error on the same host belongs to it.
_LAST_WORDS_AT_MOST = 86400
_START = attrgetter("start")


@dataclass(eq=False)
class Group:
    """The signs of one finding."""

    id: str
    rule: Rule[Any]
    parent: "Group | None"
    signs: list[AnySign] = field(default_factory=list)
    children: list["Group"] = field(default_factory=list)

    @property
    def is_worth_reporting(self) -> bool:
        return bool(self.children) or any(sign.standing is not Standing.ONLY_AS_CAUSE for sign in self.signs)

    @property
    def is_planned(self) -> bool:
        return self.signs[0].is_planned

    @property
    def root_scope(self) -> Scope:
        return self.parent.root_scope if self.parent else self.rule.scope(self.signs)

    def descendants(self) -> Iterator["Group"]:
        for child in self.children:
            yield child
            yield from child.descendants()


@dataclass(slots=True)
class _Span:
    """The time during which a group explains a topic."""

    start: float
    end: float
    group: Group

    def covers(self, sign: AnySign, topic: Topic) -> bool:
        """A fault that began before a planned stop, or outlasts it, is not excused. Old noise joins no incident.

        A state that still holds is not explained by a cause that is over, where it would pass for resolved.
        """
        if self.group.is_planned or isinstance(topic, TroubleOn):
            return self.start <= sign.first and sign.last <= self.end
        return self.start <= sign.last and (sign.last if sign.is_current else sign.first) <= self.end


class Groups:
    """Rules come in causal order, and a sign is explained only by rules that have been closed, so no cycle forms."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Group] = {}
        self._of_run: dict[Account, Group] = {}  # By a run's first account, as in `SameRun`.
        self._spans: dict[Topic, list[_Span]] = {}
        self._placed: dict[AnySign, Group] = {}

    @property
    def roots(self) -> list[Group]:
        return [group for group in self._by_key.values() if group.parent is None and group.is_worth_reporting]

    def place(self, sign: AnySign, rule: Rule[Any]) -> None:
        parent = self._cause_of(sign)
        if parent is None and sign.standing is Standing.ONLY_AS_SYMPTOM:
            return
        if parent is not None and sign.standing is Standing.ONLY_AS_ROOT:
            return
        if parent is not None and sign.standing is Standing.NOT_FOR_A_JOBS_FAULT and parent.root_scope is Scope.JOB:
            return
        key = rule.kind, sign.key, parent.id if parent else sign.incident
        if (group := self._by_key.get(key)) is None:
            # The id depends on nothing that changes with time, so it is the same in the next snapshot.
            group = self._by_key[key] = Group(f"f{crc32(ascii(key).encode()):08x}", rule, parent)
            if parent:
                parent.children.append(group)
        group.signs.append(sign)
        self._placed[sign] = group

    def close_rule(self) -> None:
        """From now on, the signs placed so far can explain others."""
        grown = set()
        for sign, group in self._placed.items():
            if sign.run:
                self._of_run[sign.run.accounts[0]] = group
            for topic, start, end in _explained_by(sign, group):
                spans = self._spans.setdefault(topic, [])
                if spans and spans[-1].group is group and spans[-1].start <= start <= spans[-1].end:
                    spans[-1].end = max(end, spans[-1].end)
                else:
                    spans.append(_Span(start, end, group))
                    grown.add(topic)
        for topic in grown:
            self._spans[topic].sort(key=_START)
        self._placed = {}

    def _cause_of(self, sign: AnySign) -> Group | None:
        if sign.run and (group := self._of_run.get(sign.run.accounts[0])):
            return group
        for topic in sign.asks:
            if isinstance(topic, SameRun) and (group := self._of_run.get(topic.account)):
                return group
            if spans := self._spans.get(topic):
                begun = bisect_right(spans, sign.last, key=_START)
                for span in reversed(spans[max(0, begun - _SPANS_SEARCHED) : begun]):
                    if span.covers(sign, topic):
                        return span.group
        return None


def _explained_by(sign: AnySign, group: Group) -> Iterator[tuple[Topic, float, float]]:
    """Each topic that the sign explains, from when and until when."""
    start, end = sign.first - sign.before, sign.last + sign.after
    for topic in sign.explains:
        yield topic, start, end
    if sign.is_planned:
        # What a daemon logs once it is starting again is no part of its stop.
        yield TroubleOn(sign.host), start, end - PLANNED_AFTERMATH - 1
    elif _takes_in_errors(sign, group.rule):
        start = min(max(start, sign.first - _LAST_WORDS_AT_MOST), sign.first - _LAST_WORDS)
        end = inf if sign.is_current else min(end, sign.last + _LAST_WORDS_AT_MOST) + _LAST_WORDS
        for host in filter(None, (sign.host, *sign.peers)):
            yield TroubleOn(host), start, end


def _takes_in_errors(sign: AnySign, rule: Rule[Any]) -> bool:
    """A warning that is fully explained has no use for last words, and would only hide them."""
    if sign.severity is Severity.INFO or rule.scope([sign]) is Scope.JOB:
        return False
    return sign.severity is Severity.ERROR or rule.is_unexplained([sign])
