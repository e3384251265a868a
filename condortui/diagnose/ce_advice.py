"""Turns advice that is about an HTCondor-CE into the CE's commands, so that no rule needs to know of CEs."""

from collections.abc import Sequence

from condortui.diagnose.sign import AnySign, jobs_by_id
from condortui.model.advice import Advice, Command, Part, parts_of
from condortui.model.ce import for_ce, is_ce
from condortui.model.job import job_order

_JOB_TOOLS = ("condor_q", "condor_qedit", "condor_history", "condor_hold", "condor_release", "condor_rm")


def with_ce_commands(advice: str, signs: Sequence[AnySign]) -> str:
    """A command about jobs follows their schedd, and any other follows the faulty host."""
    hosts = {sign.host for sign in signs if sign.host}
    schedds = {job_id: job.schedd for job_id, job in jobs_by_id(signs).items()}
    involved = hosts.union(filter(None, schedds.values()))
    if not any(map(is_ce, involved)):
        return advice
    host_is_ce = all(map(is_ce, hosts or involved))
    # `Who` puts only the jobs of the first job's schedd into a command.
    queue_is_ce = is_ce(schedds[min(schedds, key=job_order)]) if schedds else host_is_ce

    parts: list[Part] = []
    also_for_a_ce = False
    for part in parts_of(advice):
        if isinstance(part, Command):
            is_about_jobs = part.program in _JOB_TOOLS
            is_for_a_ce = queue_is_ce if is_about_jobs else host_is_ce
            if is_for_a_ce:
                part = for_ce(part)
            elif any(map(is_ce, schedds.values() if is_about_jobs else hosts)):
                also_for_a_ce = True
        parts.append(part)
    if also_for_a_ce:
        parts.append(" For a CE, use the condor_ce_ form of each command.")
    return Advice(*parts)
