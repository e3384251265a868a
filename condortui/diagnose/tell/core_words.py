"""Words for cores that do no work, and for the jobs that wait meanwhile."""

from collections.abc import Sequence

from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.who import Who
from condortui.model.words import counted
from condortui.state.measured import Measured


def cores_on_hosts(found: Sequence[Measured], who: Who, one: str, many: str) -> str:
    """As in "4 cores on ep2 are", with the form of the verb that fits."""
    cores = sum(measured.cores for measured in found)
    return f"{counted(cores, 'core')} on {who.hosts()} {one if cores == 1 else many}"


def jobs_that_wait(who: Who) -> str:
    if not who.job_count:
        return "No job waits for them now."
    return f"{sentence(who.jobs)} of {who.owners} could run there, and {who.by_jobs('waits', 'wait')}."
