"""Which findings still stand, and which are resolved."""

from collections.abc import Generator
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule, jobs_by_id
from condortui.diagnose.link.groups import Group
from condortui.model.finding import Scope
from condortui.model.jobs.job import Ending, Status
from condortui.model.logs.kinds import Severity


def active_groups(group: Group, scene: Scene) -> Generator[None, None, set[Group]]:
    """Of the group and all beneath it. It yields between its passes over the signs, of which there may be 100,000."""
    active: set[Group] = set()
    for child in group.children:
        active |= yield from active_groups(child, scene)
    if group.is_planned:
        active.clear()  # What follows from something planned is excused.
    is_a_jobs = group.rule.scope(group.signs) is Scope.JOB
    # A job's own fault goes with its jobs, whatever it made a host look like.
    jobs = jobs_by_id(group.signs).values() if is_a_jobs else ()
    has_gone = bool(jobs) and all(job.is_finished for job in jobs)
    yield
    blocks_work = not has_gone and any(one.severity is Severity.ERROR for one in active)
    # The job has left the queue, but its owner still has to correct it before the work can go on.
    awaits_its_owner = is_a_jobs and any(one.rule.needs_a_new_submit for one in active)
    if blocks_work or awaits_its_owner or any(stands(sign, group.rule, scene) for sign in reversed(group.signs)):
        return active | {group}
    # Lines that belong to an incident are resolved with it.
    return set() if has_gone else {one for one in active if not one.rule.is_only_a_line}


def stands(sign: AnySign, rule: Rule[Any], scene: Scene) -> bool:
    """Silence or a restart resolves nothing while the harm can still be seen."""
    if rule.mended(sign, scene):
        return False
    return sign.is_current or not scene.has_lapsed(sign.host, sign.last) or _still_costs_its_run(sign)


def _still_costs_its_run(sign: AnySign) -> bool:
    """The schedd lists the job as held, and it has not run since."""
    job, run = sign.job, sign.run
    if not (job and job.listing and run and run.ending is Ending.HELD):
        return False
    return job.status is Status.HELD and not job.has_left and run.start == job.runs[-1].start
