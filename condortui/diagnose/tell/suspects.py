"""Config as a suspect: what changed just before a fault, and where its host is unlike those that work."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import groupby, islice
from math import inf
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.groups import Group
from condortui.diagnose.tell import ties
from condortui.diagnose.tell.phrases import clock_time, opening, quoted
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.model.advice import Advice
from condortui.model.condor.host_config import HostConfig, HostSetting, Setting
from condortui.model.finding import Scope
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.model.words import brief, length_of_time, listed
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.peers import Difference
from condortui.state.config.changes import ConfigChange, change_before, differences_at, not_yet_read, replaced_before

_ROLES = frozenset({"startd", "schedd"})
_KNOBS_NAMED = 3
_HOSTS_SEARCHED = 3
_LONGEST_COMPLAINT = 250
_LONGEST_VALUE = 120
_AT_ONCE = 120  # Seconds from a change to the first sign of what it broke.


class Tie(IntEnum):
    """What ties a knob to a fault. The stronger is the greater."""

    NONE = 0
    NOTHING_WORKED_SINCE = 1
    SHARED_BY_THE_FAILING = 2
    SAME_SUBJECT = 3
    NAMED = 4
    GOVERNS = 5


class Suspect(NamedTuple):
    """With no change, difference or time of replacement, it is an edit that no daemon has logged reading."""

    host: Host
    setting: Setting  # With no file, if what is odd is that the host lacks it.
    change: ConfigChange | None = None
    difference: Difference | None = None
    replaced: float | None = None  # When the file that it names was changed.


class Inquiry:
    """The suspects for one problem. `last_words` is the line nearby that has joined its story."""

    def __init__(self, root: Group, story: Story, last_words: Event | None, scope: Scope, scene: Scene) -> None:
        self._signs, self._kind, self._story, self._scene = root.signs, root.rule.kind, story, scene
        evidence = (one.body for sign in (root.signs[0], root.signs[-1]) for one in sign.evidence)
        self._own_lines, self._last_words = "\n".join([root.signs[-1].detail, *evidence]), last_words
        self.lines = f"{self._own_lines}\n{last_words.body if last_words else ''}"  # HTCondor's own words about it.
        self._began = root.signs[0].first
        self._onset = "was first seen" if root.signs[0].may_be_older else "began"
        self._is_the_pools = scope is Scope.POOL
        self._is_everyones = self._is_the_pools and root.rule.scope(root.signs) is Scope.JOB
        self._is_unexplained = self._is_the_pools and root.rule.is_unexplained(root.signs)
        self._failing = list(dict.fromkeys(sign.host for sign in root.signs if sign.host))
        self._faulty = _with_config(self._failing, scene)
        self._peers = _with_config([peer for sign in root.signs for peer in sign.peers], scene)
        self._suspects = sorted(self._find(), key=self._shared_words, reverse=True)

    def culprits(self, is_explained_by_a_line: bool) -> list[Suspect]:
        """Those with the strongest tie to the fault. Where the story says why, a knob has to govern what failed.

        Of a mistake that several users seem to have made, it is enough that the lines have its value.
        """
        return self._latest(self._most_tied(is_explained_by_a_line))

    def _latest(self, suspects: list[Suspect]) -> list[Suspect]:
        """Of a host's changes, the last before the fault."""
        changed = [(one, self._in_force_since(one)) for one in suspects if one.change]
        older = [one for one, at in changed if any(other.host is one.host and then > at for other, then in changed)]
        return [one for one in suspects if one not in older]

    def _most_tied(self, is_explained_by_a_line: bool) -> list[Suspect]:
        tied = self._ties
        if not self._is_unexplained:
            enough = Tie.NAMED if self._is_everyones else Tie.GOVERNS
            return [one for tie, one in tied if tie >= enough][:_KNOBS_NAMED]
        strongest = max((tie for tie, _ in tied), default=Tie.NONE)
        if strongest < (Tie.SAME_SUBJECT if is_explained_by_a_line else Tie.NOTHING_WORKED_SINCE):
            return []
        found = [one for tie, one in tied if tie >= min(strongest, Tie.NAMED)]
        if strongest >= Tie.SAME_SUBJECT:
            return found[:_KNOBS_NAMED]
        # Circumstance does not pick out one knob among many.
        found = [one for one in found if one.difference] or found
        return found if len(found) <= _KNOBS_NAMED else []

    def mentioned(self) -> list[HostSetting]:
        """What the lines are about. A hook that fails is worth pointing to, though its knob is right."""
        found = (one for tie, one in self._ties if tie >= Tie.SAME_SUBJECT and one.setting.file)
        return [HostSetting(one.host.name, one.setting) for one in found]

    def cause(self, culprits: list[Suspect]) -> list[str]:
        return [self._sentence(alike, is_tied=True) for alike in _alike(culprits)]

    def advice(self, culprits: list[Suspect]) -> Advice:
        cites = tuple(HostSetting(one.host.name, one.setting) for one in culprits if one.setting.file)
        if replaced := [one for one in culprits if one.replaced]:
            files = listed(
                f"{_file_of(one.setting)} on {self._scene.name(one.host.name, 'that host')}" for one in replaced
            )
            return Advice(f"Correct that change of {files}, or undo it.", cites=cites)
        knobs: dict[str, list[str]] = {}
        for one in culprits:
            knobs.setdefault(self._scene.name(one.host.name, "that host"), []).append(one.setting.knob)
        came_with_a_restart = any(one.change and one.change.by_restart for one in culprits)
        return Advice(
            f"Correct {', and '.join(f'{listed(names)} on {host}' for host, names in knobs.items())}, then ",
            Advice("run ", RECONFIG, " there."),
            " Some knobs need a restart of their daemon." if came_with_a_restart else "",
            cites=cites,
        )

    def clues(self, culprits: list[Suspect]) -> list[str]:
        """Where the story says why, only a change on the faulty host is worth a mention, and only if it is untried."""
        rest = [
            one for one in self._suspects if not (one in culprits or one.replaced or self._is_a_cleared_bystander(one))
        ]
        if not self._is_unexplained:
            rest = [one for one in rest if one.change and one.host in self._faulty[:1] and not self._was_tried(one)]
        return [self._sentence(alike[:_KNOBS_NAMED], is_tied=False) for alike in _alike(rest)]

    @cached_property
    def _ties(self) -> list[tuple[Tie, Suspect]]:
        """None are needed if the story has one of the suspects already, or has found the knob by itself."""
        has_the_knob = not self._is_unexplained and bool(Advice(self._story.advice).cites)
        is_told = has_the_knob or any(map(self._is_in_the_story, self._suspects))
        return [] if is_told else [(self._tie(one), one) for one in self._suspects]

    def _find(self) -> Iterator[Suspect]:
        scene = self._scene
        centre = _with_config(scene.collectors, scene) if self._is_unexplained else []  # A change there shows anywhere.
        for host in dict.fromkeys([*self._faulty, *self._peers, *centre]):
            change = change_before(host, self._began, scene.pool)
            found = {setting: Suspect(host, setting, change) for setting in (change.settings if change else ())}
            if host in self._faulty[:1]:
                # No line dates the end of a daemon that vanished, and an edit may be what keeps it from starting.
                until = scene.now if self._kind == "daemon-down" and self._signs[-1].is_current else self._began
                for setting in not_yet_read(host, until, scene.pool):
                    found.setdefault(setting, Suspect(host, setting))
                failing = set(self._failing)
                working = [other for other in scene.watched() if other.name not in failing]
                for odd in differences_at(host, working, self._began):
                    setting = odd.own or Setting(odd.knob, "", "")
                    if self._all_failing_hosts_have(odd):
                        found[setting] = found.get(setting, Suspect(host, setting))._replace(difference=odd)
            for setting, at in replaced_before(host, self._began).items():
                if at > (change.applied if change and setting in change.settings else 0):
                    found[setting] = Suspect(host, setting, replaced=at)
            yield from found.values()

    def _all_failing_hosts_have(self, odd: Difference) -> bool:
        settings = (config.by_reader().get(odd.knob) for config in filter(None, map(self._scene.config, self._failing)))
        return len({setting.raw if setting else None for setting in settings}) == 1

    def _is_in_the_story(self, suspect: Suspect) -> bool:
        if suspect.replaced:
            return False
        knob = suspect.setting.knob.rpartition(".")[2].upper()
        is_named = suspect.host in self._faulty and knob in map(str.upper, self._story.knobs)
        is_cited = HostSetting(suspect.host.name, suspect.setting) in Advice(self._story.advice).cites
        return is_cited or (is_named and not self._is_unexplained)

    def _tie(self, suspect: Suspect) -> Tie:
        host, setting, change, difference, replaced = suspect
        governs = ties.governs(setting, self._kind, self.lines)
        if not self._is_the_pools:
            # A job's own fault stays its owner's, unless it comes only on hosts that are unlike the rest.
            return Tie.GOVERNS if governs and difference else Tie.NONE
        if self._is_cleared(suspect):
            return Tie.NONE
        is_involved = self._is_involved(host)
        if replaced and not (is_involved and (governs or ties.has_value_in(setting, self.lines))):
            return Tie.NONE
        if governs and (change or replaced or self._is_unexplained):
            return Tie.GOVERNS
        if is_involved and ties.is_named_in(setting, self.lines):
            return Tie.NAMED
        if is_involved and self._shared_words(suspect):
            return Tie.SAME_SUBJECT
        return self._tie_by_circumstance(suspect) if self._is_unexplained else Tie.NONE

    def _shared_words(self, suspect: Suspect) -> int:
        """A word that a knob shares with a nearby line of another host is a coincidence upon a coincidence."""
        is_its_hosts = self._last_words is not None and self._last_words.log.host == suspect.host.name
        return ties.shared_words(suspect.setting, self.lines if is_its_hosts else self._own_lines)

    def _is_involved(self, host: Host) -> bool:
        return host in self._faulty or host in self._peers

    def _is_cleared(self, suspect: Suspect) -> bool:
        """It can break nothing, or work has been done with it in force."""
        if not ties.can_break_things(suspect.setting, suspect.host):
            return True
        if self._was_tried(suspect) or self._is_a_cleared_bystander(suspect):
            return True
        is_named = ties.is_named_in(suspect.setting, self.lines)
        return suspect.change is not None and not is_named and self._works_elsewhere(suspect)

    def _was_tried(self, suspect: Suspect) -> bool:
        return ties.ran_a_job(suspect.host.name, self._in_force_since(suspect), self._began, self._scene)

    def _is_a_cleared_bystander(self, suspect: Suspect) -> bool:
        host, since = suspect.host, self._in_force_since(suspect)
        return not self._is_involved(host) and ties.did_its_work(host.name, since, self._began, self._scene)

    def _works_elsewhere(self, suspect: Suspect) -> bool:
        """Whether a host that has no part in the fault, and plays the same role, has worked with the same value."""
        scene, since = self._scene, self._in_force_since(suspect)
        return any(
            same not in not_yet_read(host, scene.now, scene.pool) and ties.did_its_work(host.name, since, inf, scene)
            for host, same in islice(self._hosts_with_the_same(suspect), _HOSTS_SEARCHED)
        )

    def _hosts_with_the_same(self, suspect: Suspect) -> Iterator[tuple[Host, Setting]]:
        roles, setting = _ROLES.intersection(suspect.host.expected_daemons()), suspect.setting
        for host in self._scene.watched():
            same = host.answers.config.get(setting.knob) if host.answers.config else None
            is_apart = host.name not in self._failing and host not in self._peers
            if same and same.value == setting.value and is_apart and roles.intersection(host.expected_daemons()):
                yield host, same

    def _tie_by_circumstance(self, suspect: Suspect) -> Tie:
        since = self._in_force_since(suspect)
        if self._kind not in ties.ANY_KNOB_CAN_CAUSE or self._story.errno:
            return Tie.NONE
        if suspect.difference and len(self._faulty) > 1:
            return Tie.SHARED_BY_THE_FAILING
        is_news = suspect.change or not suspect.difference or self._signs[-1].is_current
        stops_work = self._signs[-1].is_current or any(sign.severity is Severity.ERROR for sign in self._signs)
        if not (is_news and stops_work and suspect.setting.file) or self._began - since > _AT_ONCE:
            return Tie.NONE
        has_worked = ties.did_its_work(suspect.host.name, since, self._signs[-1].last, self._scene)
        return Tie.NONE if has_worked else Tie.NOTHING_WORKED_SINCE

    def _in_force_since(self, suspect: Suspect) -> float:
        """Failing that, when it was written. For a knob that is missing, when any file last was."""
        if suspect.replaced:
            return suspect.replaced
        if change := suspect.change:
            return change.first_read[change.settings.index(suspect.setting)]
        changed = (suspect.host.answers.config or HostConfig()).changed
        return changed.get(suspect.setting.file or "", max(changed.values(), default=0)) - suspect.host.clock.skew

    def _sentence(self, alike: list[Suspect], *, is_tied: bool) -> str:
        host, setting, change, difference, replaced = alike[0]
        name, settings = self._scene.name(host.name, "the host"), [one.setting for one in alike]
        if replaced:
            delay = length_of_time(max(0, self._began - replaced))
            changed = f"On {name}, {_file_of(setting)} was changed {delay} before this {self._onset}."
            return f"{changed} {setting.knob} names it."
        if change:
            if is_tied:
                delay = length_of_time(max(0, self._began - self._in_force_since(alike[0])))
                unlike = ", and the hosts that work differ" if all(one.difference for one in alike) else ""
                return f"{opening(name)} took in {_assignments(settings)} {delay} before this {self._onset}{unlike}."
            delay = length_of_time(max(0, self._began - change.applied))
            event = f"{'restart' if change.by_restart else 'reconfig'} of {name} at {clock_time(change.applied)}"
            return f"This {self._onset} {delay} after the {event}, which took in {_assignments(settings)}."
        if difference:
            odd = "; ".join(_difference(one.difference) for one in alike if one.difference)
            return f"Unlike the hosts that work, {name} has {odd}."
        return _unread(name, settings)


def complaint_of(host: str | None, scene: Scene) -> list[str]:
    """What HTCondor's tools say of a config that they can parse, if anything."""
    config = scene.config(host)
    if not config or not config.complaint:
        return []
    words = quoted(config.complaint, _LONGEST_COMPLAINT)
    return [f"HTCondor's tools on {scene.name(host, 'the host')} say of its config: {words}"]


def why_it_may_not_start(host: str | None, scene: Scene) -> list[str]:
    """For a host whose daemons were stopped in good order, and are not back. Its master may log nothing."""
    doubts = complaint_of(host, scene)
    for known in _with_config([host], scene):
        if edits := not_yet_read(known, scene.now, scene.pool):
            complaint = (known.answers.config or HostConfig()).complaint
            edits.sort(key=lambda setting: -ties.shared_words(setting, complaint))
            doubts.append(_unread(scene.name(host, "the host"), edits[:_KNOBS_NAMED]))
    processes = scene.pool.hosts[host].answers.processes if host in scene.pool.hosts else None
    if processes and processes.value and processes.value.root_owns_the_logs:
        doubts.append(
            "Its LOG folder belongs to root. A master that cannot write there as condor exits and logs nothing."
        )
        if setting := (scene.config(host) or HostConfig()).source_of("LOG"):
            doubts.append(f"It has {_assignments([setting])}.")
    return doubts


def _with_config(names: Sequence[str | None], scene: Scene) -> list[Host]:
    return [scene.pool.hosts[name] for name in dict.fromkeys(names) if name and scene.config(name)][:_HOSTS_SEARCHED]


def _alike(suspects: list[Suspect]) -> list[list[Suspect]]:
    """Those that one sentence can tell of."""

    def sort_of(one: Suspect) -> tuple[float, bool, bool, str]:
        return -(one.replaced or 0), not one.change, not (one.change or one.difference), one.host.name

    return [list(alike) for _, alike in groupby(sorted(suspects, key=sort_of), sort_of)]


def _unread(host: str, settings: list[Setting]) -> str:
    return f"No daemon on {host} has logged reading its latest edit, which has {_assignments(settings)}."


def _difference(one: Difference) -> str:
    own = _assignments([one.own]) if one.own else f"no {one.knob}"
    if one.usual is None:
        return own
    usual = "another value" if one.own else "one"
    return f"{own}, where they have {usual if one.usual.is_withheld else brief(one.usual.shown, _LONGEST_VALUE)}"


def _file_of(setting: Setting) -> str:
    return brief(setting.shown.partition(" ")[0], _LONGEST_VALUE)


def _assignments(settings: list[Setting]) -> str:
    return listed(f"{one.assignment(_LONGEST_VALUE)} ({one.place})" for one in settings)
