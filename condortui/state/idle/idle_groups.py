"""Idle jobs in groups that wait for the same thing, each with HTCondor's analysis of one of them."""

from typing import NamedTuple

from condortui.model.answer import Answer
from condortui.model.condor.ads import JobAd
from condortui.model.condor.analysis import Analysis, clauses_of_job
from condortui.model.condor.expressions import references_in
from condortui.model.condor.job import Job, Listing, job_order
from condortui.pool.pool import Pool
from condortui.state.idle.misfits import Misfit, misfit_of


class IdleGroup(NamedTuple):
    jobs: list[Job]  # In order. The negotiator logs only the first.
    listing: Listing  # Of the first job.
    answer: Answer[Analysis] | None
    misfit: Misfit | None

    @property
    def analysis(self) -> Analysis | None:
        return self.answer.value if self.answer else None


def idle_groups(pool: Pool) -> list[IdleGroup]:
    """Only of the jobs that their schedds listed."""
    analyses = _analyses(pool)
    groups = []
    for members in pool.jobs.idle.by_kind.values():
        jobs = [members[job_id] for job_id in sorted(members, key=job_order)]
        listing = next(job.listing for job in jobs if job.listing)
        answers = [answer for job_id, answer in analyses.items() if job_id in members and _is_of(answer, listing.ad)]
        answer = max(answers, key=lambda one: one.at, default=None)
        # A job's own start time is a clause of its Requirements, which no slot meets until then.
        is_due = (listing.ad.starts_at or 0) <= pool.now
        misfit = misfit_of(answer.value) if answer and answer.value and is_due else None
        groups.append(IdleGroup(jobs, listing, answer, misfit))
    return groups


def _analyses(pool: Pool) -> dict[str, Answer[Analysis]]:
    by_job = {}
    for host in pool.visited.values():
        for answer in host.answers.analyses:
            schedd, _, number = answer.reply.subject.rpartition("#")
            by_job[f"{pool.resolve(schedd)}#{number}"] = answer
    return by_job


def _is_of(answer: Answer[Analysis], ad: JobAd) -> bool:
    """Not if the job has been edited since."""
    if answer.value is None:
        return False
    analysed_text = " && ".join(f"({clause})" for clause in answer.value.clauses)
    then, now = (" && ".join(clauses_of_job(text)) for text in (analysed_text, ad.requirements or ""))
    requests = {
        "requestcpus": ad.request_cpus,
        "requestmemory": ad.request_memory_mb,
        "requestdisk": ad.request_disk_kb,
        "requestgpus": ad.request_gpus,
    }
    for name, asked in requests.items():
        analysed = answer.value.job_values.get(name)
        if isinstance(analysed, float) and asked is not None and int(analysed) != asked:
            return False
    return references_in(then) == references_in(now)
