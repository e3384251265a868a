"""Who must act. A user's mistake is that user's, as is a job that a site's policy stops, until it is everyone's."""

from collections.abc import Iterable

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, jobs_by_id
from condortui.diagnose.link.groups import Group
from condortui.diagnose.weigh.one_host import only_on_one_host
from condortui.model.finding import Scope
from condortui.model.jobs.job import Job
from condortui.model.logs.kinds import Severity

_FEWEST_JOBS = 3
_MOST = 1 / 2
_A_GOOD_PART = 1 / 4  # At a big site, a few users make the same slip in any hour.


def scope_of(root: Group, scene: Scene) -> Scope:
    own_scope, is_a_policy = root.rule.scope(root.signs), root.rule.is_a_policy(root.signs)
    if own_scope is Scope.POOL and not is_a_policy:
        return Scope.POOL
    since = scene.now - scene.thresholds.linger_seconds
    recent = [sign for sign in root.signs if sign.last > since and sign.job and sign.severity is not Severity.INFO]
    struck = jobs_by_id(recent)
    if len(struck) < _FEWEST_JOBS:
        return Scope.JOB
    if not is_a_policy and only_on_one_host(root, scene):
        return Scope.POOL
    share = len(struck) / len(struck.keys() | {job.id for job in _tried_meanwhile(recent, scene)})
    strikes_several_users = len({job.owner for job in struck.values()}) > 1 and share >= _A_GOOD_PART
    is_the_admins = (is_a_policy and share > _MOST) or strikes_several_users
    return Scope.POOL if is_the_admins else Scope.JOB


def _tried_meanwhile(signs: list[AnySign], scene: Scene) -> Iterable[Job]:
    """The jobs of the same access points that have run since the first of these did."""
    since = min(sign.run.start if sign.run else sign.first for sign in signs)
    schedds = {sign.job.schedd for sign in signs if sign.job}
    return (job for job in scene.matchmaking.started_since(since) if job.schedd in schedds)
