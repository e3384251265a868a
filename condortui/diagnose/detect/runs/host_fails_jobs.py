from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, filterfalse
from math import inf
from operator import attrgetter
from typing import NamedTuple

from condortui.diagnose.detect.chance import chance_of_so_many
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.remedies import KEEP_JOBS_AWAY
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.jobs.exits import Exit, exit_of_ad
from condortui.model.jobs.job import Job, Run, Status
from condortui.model.logs.kinds import Kind
from condortui.model.words import listed, natural

_RUNS = attrgetter("runs")
_LEAD = 600  # Seconds. A fault of a host may begin this long before the cluster that shows it.
_MOST_CHANCE = 0.01
_MOST_FAILING_ELSEWHERE = 0.2


class _Result(NamedTuple):
    """How one job last exited on one host."""

    job: Job
    run: Run | None  # None if only the history tells of it.
    host: str
    exit: Exit
    start: float


@dataclass(frozen=True, slots=True, eq=False)
class Contrast:
    """One cluster on one host, and on the hosts that are not in doubt."""

    cluster: str
    failed_here: int
    ran_here: int
    failed_elsewhere: int
    ran_elsewhere: int
    other_hosts: tuple[str, ...]


@dataclass(kw_only=True, slots=True, eq=False)
class FailedExit(Sign[None]):
    exit: Exit
    contrast: Contrast
    has_passed_since: bool


class HostFailsJobs(Rule[FailedExit]):
    """One cluster's jobs exit with an error or on a signal on one host, and succeed on the others.

    At least 3 jobs, and more than half, failed on that host, and at most a fifth failed elsewhere. Fisher's exact test,
    times the number of hosts, must put the chance of that below 1 in 100. A cluster that fails on most of its hosts is
    its owner's business, and no problem.
    """

    kind = "host-fails-jobs"
    symptom = "job failed on one host only", "jobs failed on one host only"

    def of_pool(self, scene: Scene) -> Iterator[FailedExit]:
        odd: defaultdict[str, list[tuple[_Result, Contrast]]] = defaultdict(list)
        for cluster, jobs in _clusters_in_doubt(scene).items():
            by_host: defaultdict[str, list[_Result]] = defaultdict(list)
            for result in _results(jobs, scene):
                by_host[result.host].append(result)
            for host, contrast in _odd_hosts(cluster, by_host, scene):
                odd[host] += [(result, contrast) for result in by_host[host] if result.exit.failed]
        on_hosts = _results_on(odd, scene)
        for host, failures in odd.items():
            passes = [result.start for result in on_hosts[host] if not result.exit.failed]  # Any job will do.
            last_pass = max(passes, default=0.0)
            for result, contrast in (*failures, *_failed_alike(failures, on_hosts[host], passes)):
                yield _sign(result, contrast, last_pass)

    def is_unexplained(self, signs: list[FailedExit]) -> bool:
        return True

    def story(self, signs: list[FailedExit], scene: Scene) -> Story:
        who = Who(signs, scene)
        exits = Counter(sign.exit for sign in signs)
        [(usual, _)] = exits.most_common(1)
        how = f"with {usual.words}" if len(exits) == 1 else f"with {usual.words} and others"
        contrasts = list(dict.fromkeys(sign.contrast for sign in signs))
        contrast = max(contrasts, key=lambda one: one.failed_here)
        example = next(sign for sign in signs if sign.job and sign.job.cluster == contrast.cluster)
        owner = f" of {example.job.owner}" if example.job and example.job.owner else ""
        clusters = sorted({one.cluster for one in contrasts} - {contrast.cluster}, key=natural)
        return Story(
            f"{sentence(who.jobs)} failed on {who.hosts()} {how}; others like them succeed elsewhere",
            sentences(
                f"In cluster {scene.pool.names.job(contrast.cluster)}{owner}, {contrast.failed_here:,} of "
                f"{contrast.ran_here:,} jobs failed on {scene.name(example.host, 'that host')}, and "
                f"{contrast.failed_elsewhere:,} of {contrast.ran_elsewhere:,} on "
                f"{scene.names(contrast.other_hosts, 'other hosts')}.",
                f"It is the same with {listed(map(scene.pool.names.job, clusters))}." if clusters else "",
                usual.meaning,
            ),
            Advice(
                "Read a failed job's own error output; to find it, ",
                who.run_for_one_job("condor_history", "-long"),
                f" and see Err. Compare what it needs on {who.hosts()} with a host where it works. Meanwhile ",
                KEEP_JOBS_AWAY,
            ),
        )

    def verdict(self, signs: list[FailedExit], scene: Scene) -> str:
        return f"its cluster fails on {Who(signs, scene).hosts()}, and succeeds elsewhere"

    def mended(self, sign: FailedExit, scene: Scene) -> bool:
        return sign.has_passed_since


def _results(jobs: Iterable[Job], scene: Scene) -> Iterator[_Result]:
    """A job counts once on each host, because its repeats there are no new evidence."""
    for job in jobs:
        by_host = {}
        for run in job.runs:
            if run.host and len(run.nodes) <= 1 and (how := run.exit):
                by_host[run.host] = _Result(job, run, run.host, how, run.start)
        yield from by_host.values()
        listing = job.listing
        if not by_host and listing and listing.ad.slot and job.status is Status.COMPLETED:
            host = scene.resolve(listing.ad.slot.rpartition("@")[2])
            if how := exit_of_ad(listing.ad):
                yield _Result(job, None, host, how, job.runs[-1].start if job.runs else listing.since)


def _clusters_in_doubt(scene: Scene) -> dict[str, list[Job]]:
    """All the jobs of each cluster that has enough failures on some host. Most passes find none, and end here."""
    failures = Counter(
        (result.job.cluster, result.host)
        for result in _results(chain(filter(_RUNS, scene.troubled), filterfalse(_RUNS, scene.failed)), scene)
        if result.job.id and result.exit.failed
    )
    clusters: dict[str, list[Job]] = {
        cluster: [] for (cluster, _), count in failures.items() if count >= scene.thresholds.black_hole_jobs
    }
    if clusters:
        for job in scene.pool.jobs.by_id.values():
            if (jobs := clusters.get(job.cluster)) is not None:
                jobs.append(job)
    return clusters


def _odd_hosts(cluster: str, by_host: dict[str, list[_Result]], scene: Scene) -> Iterator[tuple[str, Contrast]]:
    failed = Counter(host for host, results in by_host.items() for result in results if result.exit.failed)
    suspects = {
        host
        for host, count in failed.items()
        if count >= scene.thresholds.black_hole_jobs and count > len(by_host[host]) / 2
    }
    others = tuple(sorted(by_host.keys() - suspects))
    failed_elsewhere = sum(failed[host] for host in others)
    ran_elsewhere = sum(len(by_host[host]) for host in others)
    if len(suspects) > len(others) or failed_elsewhere > ran_elsewhere * _MOST_FAILING_ELSEWHERE:
        return
    for host in sorted(suspects):
        ran_here = len(by_host[host])
        chance = chance_of_so_many(failed[host], ran_here, failed_elsewhere, ran_elsewhere)
        if chance * len(by_host) < _MOST_CHANCE:
            yield host, Contrast(cluster, failed[host], ran_here, failed_elsewhere, ran_elsewhere, others)


def _results_on(hosts: Collection[str], scene: Scene) -> dict[str, list[_Result]]:
    by_host: dict[str, list[_Result]] = {host: [] for host in hosts}
    for result in _results(scene.pool.jobs.by_id.values(), scene) if hosts else ():
        if result.host in by_host:
            by_host[result.host].append(result)
    return by_host


def _failed_alike(
    failures: list[tuple[_Result, Contrast]], here: list[_Result], passes: list[float]
) -> Iterator[tuple[_Result, Contrast]]:
    """Other clusters' jobs that ended on that host in the same way, while nothing succeeded there."""
    latest, contrast = max(failures, key=lambda failure: failure[0].start)
    since = max((start for start in passes if start < latest.start), default=-inf)
    until = min((start for start in passes if start >= latest.start), default=inf)
    first, told = min(result.start for result, _ in failures), {result.job.id for result, _ in failures}
    for result in here:
        is_meanwhile = max(since, first - _LEAD) < result.start < until
        if is_meanwhile and result.exit == latest.exit and result.job.id not in told:
            yield result, contrast


def _sign(result: _Result, contrast: Contrast, last_pass: float) -> FailedExit:
    run, listing = result.run, result.job.listing
    lines = run.events(Kind.JOB_TERMINATED, Kind.JOB_REQUEUED, Kind.PROCESS_EXITED)[:1] if run else []
    at = listing.since if listing and not lines else 0.0
    return FailedExit(
        key=None,
        incident=result.host,
        evidence=lines,
        answers=[listing.excerpt] if listing and not lines else [],
        host=result.host,
        job=result.job,
        run=run,
        inferred=True,
        first=at,
        last=at,
        exit=result.exit,
        contrast=contrast,
        has_passed_since=last_pass > result.start,
    )
