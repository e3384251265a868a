"""Whether what looks like a job's own fault strikes only on one host, and so is that host's."""

from typing import NamedTuple

from condortui.diagnose.detect.chance import chance_of_so_many
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import jobs_by_id
from condortui.diagnose.link.groups import Group
from condortui.model.condor.codes import Errno
from condortui.model.jobs.job import Ending

_MOST_CHANCE = 0.01


class OnlyThere(NamedTuple):
    host: str
    succeeded: int  # Jobs of the same clusters, on other hosts.
    other_hosts: set[str]


def only_on_one_host(root: Group, scene: Scene) -> OnlyThere | None:
    """It takes an error of the system's, since a policy or a limit may rightly differ between hosts."""
    hosts = {sign.run.host if sign.run else None for sign in root.signs}
    if len(hosts) > 1 or not (host := hosts.pop()) or not Errno.worded_in(root.signs[-1].detail):
        return None
    struck = jobs_by_id(root.signs)
    clusters = {job.cluster for job in struck.values()}
    kin = (job for job in scene.pool.jobs.started.values() if job.cluster in clusters and job.id not in struck)
    ends = (run for job in kin for run in job.runs[-1:] if run.ending is Ending.COMPLETED and not run.exit_failed)
    good = [run.host for run in ends if run.host]
    if host in good or chance_of_so_many(len(struck), len(struck), 0, len(good)) >= _MOST_CHANCE:
        return None
    return OnlyThere(host, len(good), set(good))
