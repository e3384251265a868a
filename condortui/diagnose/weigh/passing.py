"""Tells a fault that lasts from the noise of a healthy pool: a lost race, one lost run, a line that costs nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule
from condortui.diagnose.link.groups import Group
from condortui.diagnose.weigh.harm import suffers
from condortui.model.jobs.job import Job, Status
from condortui.model.logs.kinds import Severity
from condortui.state.idle.obstacles import is_overdue
from condortui.state.idle.reasons import FitsNoSlot, HostsAreDown, Obstacle, UnknownObstacle

_AGAIN_AND_AGAIN = 3


def is_passing(group: Group, signs: Sequence[AnySign], scene: Scene) -> bool:
    """Of some of the group's signs."""
    signs = [sign for sign in signs if sign.severity is not Severity.INFO]
    if group.is_unfamiliar or group.rule.is_only_a_line:
        signs = [sign for sign in signs if sign.job]  # The line itself is no problem, however often it comes.
    if not all(_may_pass(sign, group.rule) for sign in signs):
        return False
    if any(sign.job and _has_not_got_over(sign.job, sign, scene) for sign in signs):
        return False
    if _leaves_a_host_unused(signs, scene):
        return False
    strikes = Counter(sign.job.id for sign in group.signs if sign.job)
    if any(sign.job and strikes[sign.job.id] >= _AGAIN_AND_AGAIN for sign in signs):
        return False
    return group.rule.is_a_policy(group.signs) or not _keeps_coming(signs, scene)


def _may_pass(sign: AnySign, rule: Rule[Any]) -> bool:
    if sign.is_current:
        return False
    is_slight = sign.job is not None or sign.severity is Severity.WARNING
    return sign.run is not None or (is_slight and rule.can_be_a_race(sign))


def _has_not_got_over(job: Job, sign: AnySign, scene: Scene) -> bool:
    """A job that is back in the queue of a busy pool only waits its turn. A later run has signs of its own."""
    if not suffers(job, sign, scene) or any(run.began and run.start > sign.last for run in job.runs):
        return False
    if job.is_finished or job.status is Status.HELD:
        return True
    if scene.now - sign.first < scene.matchmaking.patience:
        return False
    if job.status is not Status.IDLE:
        return sign.run is not None and sign.run.end is None
    wait = scene.wait_of.get(job.id)
    return wait is not None and isinstance(wait.why, FitsNoSlot | HostsAreDown | Obstacle)


def _leaves_a_host_unused(signs: Sequence[AnySign], scene: Scene) -> bool:
    """A host with an error has long had empty slots, while jobs that they would take wait for no other reason."""
    hosts = {sign.host for sign in signs if sign.severity is Severity.ERROR}
    groups = (group for group, why, _ in scene.waits if why is None or isinstance(why, UnknownObstacle))
    unused = (slot for group in groups if is_overdue(group) for slot in group.unused_slots)
    return bool(hosts) and any(scene.resolve(slot.machine) in hosts for slot in unused)


def _keeps_coming(signs: Sequence[AnySign], scene: Scene) -> bool:
    """On one host, and not all at one moment, as when a glidein ends."""
    by_host: defaultdict[str | None, list[AnySign]] = defaultdict(list)
    for sign in signs:
        if sign.host and not scene.is_transient(sign.host):
            by_host[sign.host].append(sign)
    return any(
        sum(1 if sign.job else sign.count for sign in own) >= _AGAIN_AND_AGAIN
        and max(sign.last for sign in own) - min(sign.first for sign in own) >= scene.matchmaking.patience
        for own in by_host.values()
    )
