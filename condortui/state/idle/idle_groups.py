"""Idle jobs in groups that wait for the same thing, each with HTCondor's analysis of one of them."""

from collections.abc import Iterator
from functools import cached_property

from condortui.model.answer import Answer
from condortui.model.condor.ads import JobAd, SlotAd
from condortui.model.condor.analysis import WITNESSES, Analysis, clauses_of_job
from condortui.model.condor.expressions import references_in
from condortui.model.jobs.job import Job, job_order
from condortui.pool.pool import Pool
from condortui.state.daemons.roster import is_unused
from condortui.state.idle.matchmaking import Matchmaking


class IdleGroup:
    """The facts from which the reason for its wait is worked out."""

    def __init__(self, jobs: list[Job], answers: list[Answer[Analysis]], matchmaking: Matchmaking) -> None:
        self.jobs = jobs  # In order. The negotiator logs only the first.
        self.matchmaking, self.pool = matchmaking, matchmaking.pool
        self.listing = next(job.listing for job in jobs if job.listing)
        self.ad, self.schedd = self.listing.ad, jobs[0].schedd
        self.answer = max((one for one in answers if _is_of(one, self.ad)), key=lambda one: one.at, default=None)
        self.analysis = self.answer.value if self.answer else None
        self.whole_analysis = self.analysis if self.analysis and self.analysis.is_conclusive else None

    def is_long_ago(self, instant: float) -> bool:
        """Whether the negotiator has had enough cycles since then."""
        return self.pool.now - instant >= self.matchmaking.patience

    @property
    def has_waited_long(self) -> bool:
        """Whoever pastes an analysis has waited long enough to ask for one."""
        return self.listing.is_pasted or self.is_long_ago(self.listing.since)

    @cached_property
    def could_start_since(self) -> float:
        """A restart or a new config may have been the repair, so the wait starts again with it."""
        repairs = map(self.matchmaking.last_new_config, (self.schedd, *self.matchmaking.managers))
        return max(self.listing.since, self.ad.starts_at or 0, self.ad.cools_until or 0, *repairs)

    @cached_property
    def slots(self) -> list[SlotAd]:
        """Those that would do. With no analysis, any slot might."""
        if self.whole_analysis is None:
            return self.matchmaking.slots
        machines = {slot.machine for slot in self.whole_analysis.suitable if slot.accepts}
        return [slot for slot in self.matchmaking.slots if slot.machine in machines]

    def suits(self, machine: str) -> bool:
        """Whether a slot there meets its Requirements. In a big pool, one is taken to if many others do."""
        return self.analysis is not None and (machine in self._suitable_machines or self.suits_many)

    @cached_property
    def suits_many(self) -> bool:
        """Whether more slots suit it than its analysis has."""
        return self.analysis is not None and not self.analysis.is_complete and len(self.analysis.suitable) >= WITNESSES

    @cached_property
    def _suitable_machines(self) -> set[str]:
        return {slot.machine for slot in self.analysis.suitable} if self.analysis else set()

    @cached_property
    def accepting_hosts(self) -> set[str]:
        """Those that are known to take the job when they have room."""
        return {self.pool.resolve(slot.machine) for slot in self.slots} if self.whole_analysis else set()

    @cached_property
    def slots_with_cores(self) -> list[SlotAd]:
        return [one for one in self.slots if one.state == "Unclaimed" and _is_enough(one.cpus, self.ad.request_cpus)]

    @cached_property
    def slots_with_memory(self) -> list[SlotAd]:
        """Of those with cores."""
        return [slot for slot in self.slots_with_cores if _is_enough(slot.memory_mb, self.ad.request_memory_mb)]

    @cached_property
    def has_a_free_slot(self) -> bool:
        return any(_is_enough(slot.gpus, self.ad.request_gpus) for slot in self.slots_with_memory)

    @cached_property
    def unused_slots(self) -> list[SlotAd]:
        """Those that HTCondor says would take the job, and that have long been empty or claimed for it in vain."""
        if self.whole_analysis is None:
            return []
        # A host's slots may differ, and the analysis does not name them, so only hosts whose slots all agree are taken.
        doubtful = {slot.machine for slot in self.whole_analysis.slots if slot.unmet or not slot.accepts}
        return [
            slot
            for slot in self.slots
            if slot.machine not in doubtful and self.matchmaking.has_long_been_so(slot) and _is_wasted_on(slot, self.ad)
        ]


def idle_groups(matchmaking: Matchmaking) -> Iterator[IdleGroup]:
    """Only of the jobs that their schedds listed."""
    analyses = _analyses(matchmaking.pool)
    return (
        IdleGroup(
            [members[job_id] for job_id in sorted(members, key=job_order)],
            [answer for job_id, answer in analyses.items() if job_id in members],
            matchmaking,
        )
        for members in matchmaking.pool.jobs.idle.by_kind.values()
    )


def _is_enough(free: int | None, asked: int | None) -> bool:
    return free is None or free >= (asked or 0)


def _is_wasted_on(slot: SlotAd, ad: JobAd) -> bool:
    if slot.state == "Claimed":
        return slot.activity == "Idle" and slot.user == ad.owner
    return is_unused(slot)


def _analyses(pool: Pool) -> dict[str, Answer[Analysis]]:
    by_job = {}
    for host in pool.visited.values():
        for answer in host.answers.analyses:
            schedd, _, number = answer.reply.subject.rpartition("#")
            by_job[f"{pool.resolve(schedd or host.name)}#{number}"] = answer
    return by_job


def _is_of(answer: Answer[Analysis], ad: JobAd) -> bool:
    """Not if the job has been edited since."""
    if answer.value is None or answer.value.is_pasted:
        return answer.value is not None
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
