"""Turns advice that is about an HTCondor-CE into the CE's commands, so that no rule needs to know of CEs."""

from collections.abc import Sequence
from typing import TypeGuard

from condortui.diagnose.detect.sign import AnySign, jobs_by_id
from condortui.diagnose.tell.job_commands import QueueCommand
from condortui.model.advice import Advice, Command, Part, parts_of
from condortui.model.condor.ce import for_ce, is_ce


def with_ce_commands(advice: str, signs: Sequence[AnySign]) -> str:
    """A command follows the faulty host. One about jobs already follows their schedd."""
    hosts = {sign.host for sign in signs if sign.host}
    hosts = hosts or {job.schedd for job in jobs_by_id(signs).values() if job.schedd}
    parts = parts_of(advice)
    if not any(map(is_ce, hosts)) or not any(map(_follows_the_host, parts)):
        return advice
    if not all(map(is_ce, hosts)):
        return Advice(advice, " For a CE, use the condor_ce_ form of each command.")
    return Advice(*(for_ce(part) if _follows_the_host(part) else part for part in parts))


def _follows_the_host(part: Part) -> TypeGuard[Command]:
    return isinstance(part, Command) and not isinstance(part, QueueCommand)
