"""Measures of running jobs that may be getting nowhere: in a transfer, between checkpoints, or in a DAG's script."""

from collections.abc import Iterator
from dataclasses import dataclass

from condortui.model.answer import Answer, Question
from condortui.model.condor.local_daemons import schedd_id
from condortui.model.jobs.batch import batch_of
from condortui.model.jobs.job import Job, Status
from condortui.model.jobs.progress import DagProgress, Progress
from condortui.pool.pool import Pool
from condortui.state.measured import Measured


@dataclass(frozen=True, kw_only=True)
class Underway(Measured):
    """Of one job."""

    progress: Progress
    seconds: float  # For which it had been so, when its schedd was asked.


class RunningJobs:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._reported = [
            (job, progress, answer)
            for host in pool.visited.values()
            for answer in host.answers.each_to(Question.PROGRESS)
            if host.answers_now(Question.PROGRESS, answer.reply.subject)
            for number, progress in (answer.value or {}).items()
            if progress.transfer or progress.checkpoints or progress.dag
            if (job := pool.jobs.by_id.get(f"{schedd_id(host.name, answer.reply.subject)}#{number}"))
            if job.status is Status.RUNNING
        ]

    def transferring(self) -> Iterator[Underway]:
        """Not those that only wait for their turn."""
        for job, progress, answer in self._reported:
            if (transfer := progress.transfer) and transfer.since and not transfer.is_queued:
                since = self._by_our_clock(transfer.since, answer)
                yield _underway(job, progress, answer, since, f"is transferring its {transfer.direction}")

    def checkpointing(self) -> Iterator[Underway]:
        for job, progress, answer in self._reported:
            if progress.checkpoints and progress.started:
                since = self._by_our_clock(progress.started, answer)
                yield _underway(job, progress, answer, since, f"has CheckpointNumber {progress.checkpoints - 1}")

    def dags(self) -> Iterator[tuple[Job, DagProgress]]:
        return ((job, progress.dag) for job, progress, _ in self._reported if progress.dag)

    def dags_without_jobs(self) -> Iterator[Underway]:
        """Each since its last job left the queue. DAGMan's own counts may be 5 minutes old, so the queue decides."""
        dags = {
            job.id: (job, progress, answer)
            for job, progress, answer in self._reported
            if progress.dag and not progress.dag.queued
        }
        last_moved = {
            job_id: job.listing.since if job.listing else answer.at for job_id, (job, _, answer) in dags.items()
        }
        for node in self._pool.jobs.of_dags.values() if dags else ():
            if (dag := node.dagman_id) in dags:
                last_moved[dag] = max(last_moved[dag], node.last_seen if node.is_finished else self._pool.now)
        for job_id, (job, progress, answer) in dags.items():
            yield _underway(job, progress, answer, last_moved[job_id], "is a DAG with no job in the queue")

    def _by_our_clock(self, instant: float, answer: Answer[object]) -> float:
        return instant - self._pool.hosts[answer.host].clock.skew


def _underway(job: Job, progress: Progress, answer: Answer[object], since: float, said: str) -> Underway:
    return Underway(
        host=None,
        excerpt=answer.excerpt(f"{progress.number} {said}"),
        subject=tuple(map(str, batch_of(job))),
        part=job.id or "",
        since=since,
        jobs=[job],
        cores=job.listing.ad.request_cpus or 0 if job.listing and not progress.dag else 0,
        progress=progress,
        seconds=answer.at - since,
    )
