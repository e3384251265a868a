"""The cores and jobs that a fault costs now."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule, Topic
from condortui.diagnose.link import topics
from condortui.model.finding import Harm, Scope
from condortui.model.jobs.job import Job, Status
from condortui.model.logs.kinds import Severity
from condortui.model.moments import ONE_RUN
from condortui.state.cores.host_size import cores_without_work

_THE_POOL_NEEDS = ("collector", "negotiator", "schedd")
_SIGNS_PER_STEP = 2000
_EVERY_FREE_CORE = ""  # In place of a host's name.


@dataclass
class Losses:
    jobs: dict[str, Job] = field(default_factory=dict)  # By id.
    cores: dict[str, int] = field(default_factory=dict)  # By host. A cause and its symptom cost the same cores.
    stops_a_service: bool = False  # A collector, negotiator or schedd does not work.
    has_unknown_cores: bool = False  # An execute host is out, and we never saw its size.

    def add(self, other: "Losses") -> None:
        self.jobs |= other.jobs
        self.cores |= {host: max(cores, self.cores.get(host, 0)) for host, cores in other.cores.items()}
        self.stops_a_service |= other.stops_a_service
        self.has_unknown_cores |= other.has_unknown_cores

    def harm(self, scene: Scene) -> Harm:
        cores = max(self.cores.get(_EVERY_FREE_CORE, 0), sum(cores for host, cores in self.cores.items() if host))
        users = {job.owner for job in self.jobs.values()}
        are_known = cores or (scene.census.answer and not self.has_unknown_cores)
        return Harm(cores if are_known else None, len(self.jobs), len(users))


def losses_of(signs: Iterable[AnySign], rule: Rule[Any], scene: Scene) -> Generator[None, None, Losses]:
    """Of signs that still stand."""
    losses = Losses()
    for count, sign in enumerate(signs, 1):
        if count % _SIGNS_PER_STEP == 0:
            yield
        if sign.cores:
            _add_measured_cores(losses, sign, scene)
        if sign.severity is Severity.INFO:
            continue
        losses.jobs |= {job.id: job for job in sign.all_jobs if job.id and suffers(job, sign, scene)}
        if not sign.cores and (sign.is_current or sign.severity is Severity.ERROR) and rule.scope([sign]) is Scope.POOL:
            for topic in rule.explains(sign, scene):
                _add_what_is_out(losses, topic, sign, scene)
            if sign.run and sign.host and sign.host == sign.run.host:
                _add_host(losses, sign.host, sign, scene)
    return losses


def _add_measured_cores(losses: Losses, sign: AnySign, scene: Scene) -> None:
    """Those of a sign on the central manager or an access point are free cores, which several signs may count."""
    host, most = sign.host or "", scene.census.cores.get(sign.host or "")
    if not most:
        host, most = _EVERY_FREE_CORE, max(sign.cores, scene.census.free_cores)
    losses.cores[host] = min(losses.cores.get(host, 0) + sign.cores, most)


def suffers(job: Job, sign: AnySign, scene: Scene) -> bool:
    """Whether it still waits, is held or is stuck because of the sign, or has ended badly."""
    if job.is_finished:
        return job.has_failed or (job.status is Status.REMOVED and not _was_removed_by_a_person(job))
    if sign.is_current and job.status in (Status.IDLE, Status.HELD):
        return True
    return not scene.job_recovered(job, sign.run.start if sign.run else sign.first + ONE_RUN)


def _was_removed_by_a_person(job: Job) -> bool:
    return job.listing is not None and "(by user " in (job.listing.ad.remove_reason or "")


def _add_what_is_out(losses: Losses, topic: Topic, sign: AnySign, scene: Scene) -> None:
    match topic:
        case topics.NoMatchmaking() | topics.StartsNoJobs():
            losses.cores[_EVERY_FREE_CORE] = scene.census.free_cores
            losses.stops_a_service |= sign.severity is Severity.ERROR
        case topics.RefusesSubmits():
            losses.stops_a_service |= sign.severity is Severity.ERROR
        case topics.DaemonDown(daemon=daemon) if daemon in _THE_POOL_NEEDS:
            losses.stops_a_service = True
        case topics.HostDown(str(host)) | topics.CannotUpdate(str(host)) | topics.ShutOut(str(host)):
            _add_host(losses, host, sign, scene)
            if _is_an_access_point(host, scene) and not scene.ran_well_from(host, sign.last):
                losses.stops_a_service = True
                losses.jobs |= {job.id: job for job in scene.queued_at.get(host, ()) if job.id}
        case topics.ClaimsFail(str(host)) | topics.KnownFaultOn(str(host)):
            _add_host(losses, host, sign, scene)
        case topics.TooFewSlots(str(host)) if not scene.census.cores.get(host):
            _add_host(losses, host, sign, scene)


def _add_host(losses: Losses, host: str, sign: AnySign, scene: Scene) -> None:
    if host not in losses.cores and not scene.ran_well(host, sign.last):
        cores = cores_without_work(host, scene.pool, scene.census)
        losses.cores[host] = cores or 0
        losses.has_unknown_cores |= cores is None


def _is_an_access_point(host: str, scene: Scene) -> bool:
    """And no execute host too, on which it may be the startd that is down."""
    return host in scene.pool.hosts and "schedd" in scene.lives(host).should_run and not scene.has_log(host, "startd")
