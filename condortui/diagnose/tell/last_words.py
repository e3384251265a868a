"""The lines that were logged near a fault, and which of them are tied to it."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign
from condortui.diagnose.link.groups import Group
from condortui.diagnose.link.topics import DaemonDown
from condortui.diagnose.tell.ties import did_its_work
from condortui.model.condor.codes import Errno
from condortui.model.finding import Scope
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.logs.notice import Notice
from condortui.model.logs.templates import tells_why, template_of

_SIGNS_SEARCHED = 10
_LINES_SEARCHED = 100
_NEAR = 4000  # Characters of log, which is a screenful.
_BEFORE, _AFTER = 90, 5  # Seconds.


class Nearby(NamedTuple):
    line: Event
    is_tied: bool
    is_just_above: bool  # One of the fault's own lines follows it at once, in the same log.


def lines_near(root: Group, scene: Scene) -> list[Nearby]:
    """Errors, hints and notices. The likeliest to tell the cause comes first."""
    searched = (*root.signs[:_SIGNS_SEARCHED], root.signs[-1])
    runs = [sign.run for sign in searched if sign.run]
    own = [line for sign in searched for line in sign.evidence]
    own += [line for run in runs for line in run.events(Kind.STARTER_FAILED)]
    faulty, failing = {sign.host for sign in root.signs}, _failing_daemons(root, scene)
    unfamiliar = list(_unfamiliar(root))[:_LINES_SEARCHED]
    in_runs = {_place(line) for run in runs for line in run.events(Kind.UNFAMILIAR_ERROR)}
    of_its_jobs = in_runs | {_place(sign.evidence[0]) for sign in unfamiliar if sign.run}
    lines = [sign.evidence[0] for sign in unfamiliar]
    if root.rule.is_unexplained(root.signs):
        logs = {line.log for line in own}
        hints = (line for line in _first_lines({log.host for log in logs}, Kind.HINT, scene) if line.log in logs)
        lines += [hint for hint in hints if any(_is_just_above(hint, line) for line in own)]
        lines += _notices_at(root.signs, scene)

    def weighed(line: Event) -> Nearby:
        is_just_above = any(_is_just_above(line, one) for one in own)
        is_of_the_failing = line.log.host in faulty and (not failing or line.log.daemon in failing)
        is_its_own = is_just_above or (is_of_the_failing and _is_a_last_word(line, root.signs, scene))
        is_tied = _place(line) in of_its_jobs or (
            is_its_own and not _was_logged_all_along(line, scene.time(line), scene)
        )
        return Nearby(line, is_tied, is_just_above)

    def how_late_and_vague(one: Nearby) -> tuple[bool, bool, bool, bool, float, int]:
        line = one.line
        # Either end of a run may be at fault, and the end that met a system error is the likelier.
        has_errno = _place(line) in in_runs and bool(Errno.worded_in(line.body))
        is_elsewhere = line.log.host not in faulty
        return not one.is_tied, not has_errno, is_elsewhere, not tells_why(line.body), scene.time(line), line.seq

    began = root.signs[0].first
    near = (one for one in map(weighed, lines) if one.is_tied or not _was_logged_all_along(one.line, began, scene))
    return sorted(near, key=how_late_and_vague)


def _failing_daemons(root: Group, scene: Scene) -> set[str]:
    """Empty if any may be: a job passes through them all, and an answer may not say which is at fault."""
    signs = root.signs[:_SIGNS_SEARCHED]
    if any(sign.job for sign in signs):
        return set()
    topics = (topic for sign in signs for topic in root.rule.explains(sign, scene))
    daemons = {topic.daemon for topic in topics if isinstance(topic, DaemonDown)}
    daemons |= {line.log.daemon for sign in signs for line in sign.evidence if line.log.host == sign.host}
    return daemons and daemons | {"master", "shared_port"}  # Every daemon depends on these.


def _unfamiliar(root: Group) -> Iterator[AnySign]:
    for group in (root, *root.descendants()):
        yield from group.earlier_lines
        if group is not root and group.is_unfamiliar:
            yield from group.signs


def _notices_at(signs: list[AnySign], scene: Scene) -> Iterator[Event]:
    """Known warnings that the faulty host began to log as the trouble began. They are findings of their own too."""
    began = signs[0].first
    for line in _first_lines({sign.host for sign in signs if sign.host}, Kind.NOTICE, scene):
        notice = line.message
        if not isinstance(notice, Notice) or notice.is_common or notice.is_a_guard:
            continue
        if notice.scope is Scope.POOL and -_AFTER <= began - scene.time(line) <= _BEFORE:
            yield line


def _first_lines(hosts: set[str], kind: Kind, scene: Scene) -> Iterator[Event]:
    return (burst.first for host in sorted(hosts) for burst in scene.faults.on(host, kind))


def _is_a_last_word(line: Event, signs: list[AnySign], scene: Scene) -> bool:
    """Whether it came with a failure, or nothing went well on its host between it and the first."""
    at, began = scene.time(line), signs[0].first
    if any(abs(at - time) <= 1 for sign in signs[:_LINES_SEARCHED] for time in (sign.first, sign.last)):
        return True
    if at > began:
        return at <= began + _AFTER or (at <= signs[-1].last and not did_its_work(line.log.host, began, at, scene))
    return not did_its_work(line.log.host, at - _AFTER, began, scene)


def _was_logged_all_along(line: Event, at: float, scene: Scene) -> bool:
    """Whether its daemon had said the same well before that time, and its host went on working."""
    template = template_of(line.body)
    firsts = (burst.first for burst in scene.faults.on(line.log.host, line.kind) if burst.first.log is line.log)
    earliest = min((scene.time(first) for first in firsts if template_of(first.body) == template), default=at)
    return earliest < at - _BEFORE and did_its_work(line.log.host, earliest, at, scene)


def _is_just_above(one: Event, other: Event) -> bool:
    return one.log is other.log and 0 < other.seq - one.seq <= _NEAR and other.stamp - one.stamp <= 1


def _place(line: Event) -> tuple[object, int]:
    return line.log, line.seq
