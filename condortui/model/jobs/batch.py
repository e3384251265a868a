"""Jobs that belong together, as `condor_q` groups them."""

from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.jobs.job import Job
from condortui.model.words import brief

_UNNAMED = "ID: "


class Batch(NamedTuple):
    schedd: str | None
    owner: str | None
    name: str

    @property
    def words(self) -> str:
        """As in "alice's batch sweep", or "alice's cluster 12"."""
        cluster = self.name.removeprefix(_UNNAMED)
        which = (
            f"cluster {cluster}" if cluster != self.name and cluster.isdecimal() else f"batch {brief(self.name, 60)}"
        )
        return f"{brief(self.owner, 40)}'s {which}" if self.owner else which


def batch_name(ad: JobAd) -> str:
    return ad.batch or _unnamed(str(ad.dag_cluster or ad.number))


def batch_of(job: Job) -> Batch:
    """Logs do not tell a batch's name, so a job that no schedd listed goes with its cluster."""
    name = batch_name(job.listing.ad) if job.listing else _unnamed((job.id or "").rpartition("#")[2])
    return Batch(job.schedd_id, job.owner, name)


def _unnamed(number: str) -> str:
    return _UNNAMED + number.partition(".")[0]
