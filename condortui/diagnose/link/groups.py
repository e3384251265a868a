"""Gathers signs into groups, and hangs each group beneath the group that explains it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import PLANNED_AFTERMATH, AnySign, Rule, Standing, Topic, Vagueness
from condortui.diagnose.link.causes import CausalTable
from condortui.diagnose.link.spans import Spans
from condortui.diagnose.link.topics import (
    CannotUpdate,
    HostDown,
    Killed,
    KnownFaultOn,
    PoolIsShort,
    SameLine,
    SameRun,
    TooFewSlots,
    TroubleOn,
)
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Account
from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.moments import ONE_MOMENT

_LAST_WORDS = 90  # Seconds before and after a fault in which an error on the same host belongs to it.
_LAST_WORDS_AT_MOST = DAY


@dataclass(eq=False)
class Group:
    """The signs of one finding."""

    id: str
    identity: Identity
    rule: Rule[Any]
    parent: "Group | None"
    signs: list[AnySign] = field(default_factory=list)
    children: list["Group"] = field(default_factory=list)
    earlier_lines: list[AnySign] = field(default_factory=list)  # Unfamiliar errors on its hosts. They are only clues.

    @property
    def is_worth_reporting(self) -> bool:
        has_more = bool(self.children or self.earlier_lines)
        return has_more or any(sign.standing is not Standing.ONLY_AS_CAUSE for sign in self.signs)

    @property
    def is_unfamiliar(self) -> bool:
        return self.rule.vagueness(self.signs) is Vagueness.UNFAMILIAR

    @property
    def is_planned(self) -> bool:
        return self.signs[0].is_planned

    @cached_property
    def severity(self) -> Severity:
        """By its lines: a root is as severe as its worst symptom. Ask only once all signs are placed."""
        beneath = () if self.is_planned else (child.severity for child in self.children)
        return min({*(sign.severity for sign in self.signs), *beneath}, key=lambda severity: severity.rank)

    @property
    def root_scope(self) -> Scope:
        return self.parent.root_scope if self.parent else self.rule.scope(self.signs)

    def descendants(self) -> Iterator["Group"]:
        for child in self.children:
            yield child
            yield from child.descendants()


class Groups:
    """Give it the rules in the table's order, so that every cause has been placed before its effects."""

    def __init__(self, table: CausalTable, scene: Scene) -> None:
        self._table, self._scene = table, scene
        self._by_id: dict[str, Group] = {}
        self._of_run: dict[Account, Group] = {}  # By a run's first account, as in `SameRun`.
        self._spans: dict[Topic, dict[str, Spans[Group]]] = {}  # And then by the kind that explains the topic.
        self._explained: set[type] = set()  # The types of those topics.
        self._mended: dict[Group, bool] = {}

    @property
    def roots(self) -> list[Group]:
        return [group for group in self._by_id.values() if group.parent is None and group.is_worth_reporting]

    def place(self, signs: list[AnySign], rule: Rule[Any]) -> Iterator[None]:
        """The signs are in time order. It yields after each."""
        is_of_runs = rule.kind in self._table.in_one_run
        known: dict[Hashable, Group] = {}  # An id takes long to work out, and a storm has very many signs.
        placed = []
        for sign in signs:
            parent, topic = self._cause_of(sign, rule, is_of_runs)
            if parent and isinstance(topic, TroubleOn) and _is_an_earlier_line(sign, rule, parent):
                parent.earlier_lines.append(sign)
            elif _stands(sign, parent):
                key = sign.key, parent or sign.incident
                if (group := known.get(key)) is None:
                    group = known[key] = self._group_for(sign, rule, parent)
                group.signs.append(sign)
                placed.append((sign, group))
            yield
        for sign, group in placed:
            if sign.run and is_of_runs:
                self._of_run[sign.run.accounts[0]] = group
                for run in sign.like_runs:
                    self._of_run[run.accounts[0]] = group
            for topic, start, end in self._explained_by(sign, rule):
                by_kind = self._spans.setdefault(topic, {})
                if rule.kind not in by_kind:
                    by_kind[rule.kind] = Spans()
                    self._explained.add(type(topic))
                if sign.like_runs:
                    by_kind[rule.kind].add_later(_one_for_each_run(sign, start, end), group)
                else:
                    by_kind[rule.kind].add(start, end, group)
            yield

    def has_one_cause(self, sign: AnySign, rule: Rule[Any]) -> bool:
        """Whether all the runs that the sign stands for are sure to have the same cause, or none."""
        if len({self._of_run.get(run.accounts[0]) for run in sign.all_runs}) > 1:
            return False
        for topic in chain(rule.asks(sign, self._scene), _asked_last(sign, rule)):
            if isinstance(topic, SameRun) or (isinstance(topic, SameLine | Killed) and type(topic) in self._explained):
                return False  # Each run would ask about a topic of its own.
            for spans in self._spans.get(topic, {}).values():
                if any(sign.first < start or end < sign.last for start, end, _ in spans.meeting(sign.first, sign.last)):
                    return False
        return True

    def _group_for(self, sign: AnySign, rule: Rule[Any], parent: Group | None) -> Group:
        identity = rule.identity(sign.key)
        incident = sign.incident if isinstance(sign.incident, tuple) else (sign.incident,)
        group_id = identity.id(parent.id) if parent else identity.id(*incident)
        if group_id not in self._by_id:
            self._by_id[group_id] = Group(group_id, identity, rule, parent)
            if parent:
                parent.children.append(self._by_id[group_id])
        return self._by_id[group_id]

    def _cause_of(self, sign: AnySign, rule: Rule[Any], is_of_runs: bool) -> tuple[Group | None, Topic]:
        """And the topic that ties them, unless it is the sign's own run."""
        if is_of_runs and sign.run and (group := self._of_run.get(sign.run.accounts[0])):
            return group, None
        for topic in chain(rule.asks(sign, self._scene), _asked_last(sign, rule)):
            if not isinstance(topic, SameRun):
                group = self._latest_to_explain(topic, sign, rule)
            else:
                group = self._of_run.get(topic.account) if is_of_runs else None
            if group:
                return group, topic
        return None, None

    def _latest_to_explain(self, topic: Topic, sign: AnySign, rule: Rule[Any]) -> Group | None:
        if (by_kind := self._spans.get(topic)) is None:
            return None
        best, latest = None, -inf
        for kind in self._table.causes_of(rule.kind, type(topic)):
            for start, end, group in by_kind[kind].meeting(sign.first, sign.last) if kind in by_kind else ():
                if sign.is_current and sign.standing is Standing.ONLY_AS_SYMPTOM and self._is_mended(group):
                    continue  # Lines may lag behind a repair. What we see now, and is no fault by itself, does not.
                # A fault that began before a planned stop, or outlasts it, is not excused. Old noise joins no incident.
                must_lie_within = group.is_planned or isinstance(topic, TroubleOn)
                if not must_lie_within or (start <= sign.first and sign.last <= end):
                    if start >= latest:
                        best, latest = group, start
                    break
        return best

    def _is_mended(self, group: Group) -> bool:
        if group not in self._mended:
            self._mended[group] = all(group.rule.mended(sign, self._scene) for sign in reversed(group.signs))
        return self._mended[group]

    def _explained_by(self, sign: AnySign, rule: Rule[Any]) -> Iterator[tuple[Topic, float, float]]:
        """Each topic that the sign explains, from when and until when."""
        start, end = sign.first - sign.before, sign.last + sign.after
        for topic in rule.explains(sign, self._scene):
            yield topic, start, end
            if self._takes_slots_away(sign, topic):
                yield PoolIsShort(), start, end
        if sign.is_planned:
            # What a daemon logs once it is starting again is no part of its stop.
            yield TroubleOn(sign.host), start, end - PLANNED_AFTERMATH - 1
        elif _takes_in_errors(sign, rule):
            start = min(max(start, sign.first - _LAST_WORDS_AT_MOST), sign.first - _LAST_WORDS)
            end = inf if sign.is_current else min(end, sign.last + _LAST_WORDS_AT_MOST) + _LAST_WORDS
            for host in filter(None, (sign.host, *sign.peers)):
                yield TroubleOn(host), start, end

    def _takes_slots_away(self, sign: AnySign, topic: Topic) -> bool:
        if sign.severity is Severity.INFO or not (sign.is_current or sign.severity is Severity.ERROR):
            return False
        return isinstance(topic, HostDown | CannotUpdate | TooFewSlots) and self._scene.has_log(topic.host, "startd")


def _one_for_each_run(sign: AnySign, start: float, end: float) -> Iterator[tuple[float, float]]:
    """From `start` to `end` is the time of all its runs together. It explains nothing in the gaps between them."""
    ends = [run.end or run.start for run in sign.all_runs]
    for run_end in ends:
        yield start + run_end - ends[0], end + run_end - ends[-1]


def _is_an_earlier_line(sign: AnySign, rule: Rule[Any], fault: Group) -> bool:
    """What began before a fault cannot follow from it."""
    return sign.first < fault.signs[0].first - ONE_MOMENT and rule.vagueness([sign]) is Vagueness.UNFAMILIAR


def _stands(sign: AnySign, cause: Group | None) -> bool:
    if cause is None:
        return sign.standing is not Standing.ONLY_AS_SYMPTOM
    if sign.standing is Standing.NOT_FOR_A_JOBS_FAULT:
        return cause.root_scope is not Scope.JOB
    return sign.standing is not Standing.ONLY_AS_ROOT


def _asked_last(sign: AnySign, rule: Rule[Any]) -> Iterator[KnownFaultOn]:
    if sign.severity is Severity.ERROR and sign.host and rule.is_unexplained([sign]):
        yield KnownFaultOn(sign.host)


def _takes_in_errors(sign: AnySign, rule: Rule[Any]) -> bool:
    """A warning that is fully explained has no use for last words, and would only hide them."""
    if sign.severity is Severity.INFO or rule.scope([sign]) is Scope.JOB:
        return False
    return sign.severity is Severity.ERROR or rule.is_unexplained([sign])
