"""The questions that rules ask of the pool. Answers are kept for one pass."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise
from math import inf

from condortui.diagnose.detect.expectations.patience import Patience
from condortui.diagnose.detect.job_scene import JobScene
from condortui.model.answer import Question
from condortui.model.condor.slot_name import without_startd
from condortui.model.intake import Link
from condortui.model.jobs.job import Job, Status
from condortui.model.logs.event import Event
from condortui.model.logs.files import file_of
from condortui.model.logs.log_type import Role
from condortui.model.logs.registry import log_type_of
from condortui.model.words import listed, natural
from condortui.pool.contacts import by_pair
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.state.config.changes import readings_of_new_config
from condortui.state.cores.census import Census, census_of
from condortui.state.cores.idle_cores import CoresWithoutWork
from condortui.state.daemons.lives import STARTS, Lives, Reading
from condortui.state.daemons.roster import Roster
from condortui.state.idle.matchmaking import Matchmaking
from condortui.state.idle.waits import Wait
from condortui.state.jobs.progress import RunningJobs

_SEEN = (Link.LIVE, Link.SAVED)


class Scene(JobScene):
    def __init__(self, pool: Pool, roster: Roster, patience: Patience) -> None:
        super().__init__(pool)
        self.pool, self.config = pool, pool.config
        self.faults = pool.ledger.faults
        self.troubled: list[Job] = []  # The jobs that had any trouble. Filled in before any `of_pool` is called.
        self.failed: list[Job] = []  # Those of them that ran to their end, and exited with an error.
        self.waits: list[Wait] = []  # Why the listed idle jobs wait, in groups that are alike. Filled in likewise.
        self.roster, self.patience = roster, patience  # The diagnosis keeps these from pass to pass.
        self._last_good: dict[str, float] = {}
        self._job_good: dict[str | None, float] = {}
        self._lives: dict[str, Lives] = {}
        self._listed: dict[frozenset[str | None], str] = {}

    def name(self, host: str | None, otherwise: str) -> str:
        """A host, for a sentence. The name of a pasted file or a bare folder is no host's name."""
        known = self.pool.hosts.get(host or "")
        if not host or (known and not known.report.named):
            return otherwise
        return self.pool.names.host(host)

    def names(self, hosts: Iterable[str | None], otherwise: str) -> str:
        """Several hosts, for a sentence."""
        distinct = frozenset(hosts)
        if distinct not in self._listed:  # Many findings may name the same thousands of working hosts.
            self._listed[distinct] = listed(sorted({self.name(host, "") for host in distinct} - {""}, key=natural))
        return self._listed[distinct] or otherwise

    def role(self, daemon: str) -> str:
        """What to call a daemon's host when its name is not known."""
        role = log_type_of(daemon).role
        return "this host" if role is Role.ANY else f"the {role}"

    def version(self, host: str | None) -> tuple[int, ...] | None:
        """The host's own version if its logs say, else its pool's newest."""
        known = self.pool.hosts.get(host or "")
        texts = [known.version] if known and known.version else [other.version for other in self.pool.hosts.values()]
        return max((tuple(int(part) for part in text.split(".") if part) for text in texts if text), default=None)

    def look_in(self, host: str | None, daemon: str, slot: str | None = None) -> str:
        """Names a log, and says so if we lack it."""
        file = f"{file_of(daemon)}.{without_startd(slot)}" if slot and daemon == "starter" else file_of(daemon)
        where = f"{file} on {self.name(host, self.role(daemon))}"
        return where if self.has_log(host, daemon) else f"{where} (not read)"

    def talks(self, one: str | None, other: str | None, what: str = "") -> list[float]:
        """When the two hosts are known to have done business: one sort of `Contact`, or any."""
        contacts = self._pairs.get(frozenset((one or "", other or "")), ())
        logged = [self.time(event) for did, events in contacts if what in ("", did) for event in events]
        return logged + self.roster.updates(one, other, what) + self.roster.updates(other, one, what)

    def talked_since(self, one: str | None, other: str | None, since: float, what: str = "") -> bool:
        """Whether the two hosts have had that sort of `Contact`, or any, since then."""
        return any(time > since for time in self.talks(one, other, what))

    def talked_to_anyone(self, host: str, since: float) -> bool:
        """Whether the host has had any `Contact` since then."""
        contacts = (events for pair, dealings in self._pairs.items() if host in pair for _, events in dealings)
        return any(self.time(events[-1]) >= since for events in contacts) or self.roster.last_heard(host) >= since

    def ran_well(self, host: str | None, since: float) -> bool:
        """Whether a run that began on the host since then went well."""
        if host is None:
            return False
        if host not in self._last_good:
            runs = [run for runs in self.pool.jobs.runs_on.get(host, {}).values() for run in runs]
            runs.sort(key=lambda run: run.start, reverse=True)
            self._last_good[host] = next((run.start for run in runs if self.went_well(run)), 0.0)
        return self._last_good[host] > since

    def ran_well_from(self, schedd: str | None, since: float) -> bool:
        """Whether a run of one of that schedd's jobs began since then, and went well."""
        return self._last_good_from.get(schedd, 0.0) > since

    def job_recovered(self, job: Job, since: float) -> bool:
        """Whether it has since run well, or waits no more."""
        if job.id not in self._job_good:
            self._job_good[job.id] = next((run.start for run in reversed(job.runs) if self.went_well(run)), 0.0)
        return job.is_finished or self._job_good[job.id] > since

    def next_start(self, host: str | None, daemon: str | None, since: float) -> float:
        """When the daemon next started; infinity if it has not."""
        starts = (self.time(mark) for mark in self._life(host, daemon) if mark.kind in STARTS)
        return next((start for start in starts if start > since), inf)

    def stayed_up(self, host: str | None, daemon: str | None, since: float) -> bool:
        """Whether it has started since then, and is up."""
        started = self.next_start(host, daemon, since) < inf
        return started and not self.pool.hosts[host or ""].is_down(daemon or "")

    def was_stable(self, host: str | None, daemon: str, since: float) -> bool:
        """Whether, since then, it has once stayed up for long enough to count as recovered."""
        marks: list[tuple[float, Event | None]] = [(self.time(mark), mark) for mark in self._life(host, daemon)]
        if host in self.pool.hosts and not self.pool.hosts[host].is_down(daemon):
            marks.append((self.now, None))
        return any(
            mark.kind in STARTS and start > since and end - start >= self.thresholds.stable_seconds
            for (start, mark), (end, _) in pairwise(marks)
            if mark
        )

    def has_lapsed(self, host: str | None, since: float) -> bool:
        """Whether an hour has passed since then, or the host's master has been restarted in good order."""
        return self.now - since > self.thresholds.linger_seconds or self.was_restarted(host, since)

    def was_restarted(self, host: str | None, since: float) -> bool:
        """Whether the host's master has been stopped in good order and started again since then."""
        return host in self.pool.hosts and self.lives(host).last_clean_start > since

    def next_reading_of_config(self, line: Event) -> float:
        """When the daemon that logged a line next started or was reconfigured; infinity if it has not."""
        return min(self._readings_after(line), default=inf)

    def next_new_config(self, line: Event) -> float:
        """As `next_reading_of_config`, leaving out each reconfig that is known to have changed nothing."""
        daemon = _reader_for(line)
        new = {one.at for one in self.readings_of_new_config(line.log.host) if one.daemon == daemon}
        return min(new.intersection(self._readings_after(line)), default=inf)

    def next_start_after(self, line: Event) -> float:
        """When the daemon that logged a line next started; infinity if it has not."""
        return self.next_start(line.log.host, _reader_for(line), self.time(line) + 1)

    def readings_of_new_config(self, host: str) -> list[Reading]:
        """Each start of a daemon there, and each reconfig that may have taken in a change."""
        return readings_of_new_config(self.pool.hosts[host], self.lives(host))

    def lives(self, host: str) -> Lives:
        """When a watched host's daemons stopped and started, and which are down now."""
        if host not in self._lives:
            self._lives[host] = Lives(self.pool.hosts[host], self.now)
        return self._lives[host]

    def is_transient(self, host: str) -> bool:
        """Whether the host comes and goes by design."""
        is_marked = host in self.pool.hosts and self.pool.hosts[host].report.transient
        return is_marked or self.pool.settings.is_transient(host) or host in self.roster.transient

    def watched(self) -> Collection[Host]:
        """The hosts that should stay in the pool, and that we can see now."""
        return self._watched

    @cached_property
    def _watched(self) -> dict[Host, None]:
        hosts = self.pool.hosts.values()
        return dict.fromkeys(host for host in hosts if host.report.link in _SEEN and not self.is_transient(host.name))

    @cached_property
    def census(self) -> Census:
        return census_of(self.pool)

    @cached_property
    def can_measure(self) -> bool:
        """Whether any schedd has listed its queue."""
        return any(host.answers.to(Question.QUEUE) for host in self.pool.visited.values())

    @cached_property
    def queued_at(self) -> dict[str | None, list[Job]]:
        """The jobs that wait or run, by the host of their schedd."""
        jobs = defaultdict(list)
        for job in self.pool.jobs.by_id.values():
            if not job.is_finished and job.status is not Status.HELD:
                jobs[job.schedd].append(job)
        return dict(jobs)

    @cached_property
    def sampled_at(self) -> float | None:
        """It moves on once for each round of answers, so a snapshot has only one."""
        return min((answer.at for answer in self.roster.answers), default=None)

    @cached_property
    def idle_cores(self) -> CoresWithoutWork:
        return CoresWithoutWork(self.pool, self.waits)

    @cached_property
    def running(self) -> RunningJobs:
        return RunningJobs(self.pool)

    @cached_property
    def matchmaking(self) -> Matchmaking:
        return Matchmaking(self.pool)

    @cached_property
    def wait_of(self) -> dict[str | None, Wait]:
        """By job id."""
        return {job.id: wait for wait in self.waits for job in wait.group.jobs}

    @cached_property
    def owners(self) -> set[str]:
        return {job.owner for job in self.pool.jobs.by_id.values() if job.owner}

    @cached_property
    def queued_in_cluster(self) -> Counter[str]:
        """How many jobs each cluster, such as ap1#2, has in its queue."""
        jobs = self.pool.jobs.by_id.items()
        return Counter(job_id.rpartition(".")[0] for job_id, job in jobs if not job.has_left)

    @cached_property
    def collectors(self) -> list[str]:
        return self.pool.collectors()

    @cached_property
    def _last_good_from(self) -> dict[str | None, float]:
        starts: dict[str | None, float] = {}
        for job in self.pool.jobs.started.values():
            if job.runs and job.runs[-1].start > starts.get(job.schedd, 0.0) and self.went_well(job.runs[-1]):
                starts[job.schedd] = job.runs[-1].start
        return starts

    @cached_property
    def _pairs(self) -> dict[frozenset[str], list[tuple[str, deque[Event]]]]:
        return by_pair(self.pool.ledger.contacts, self.pool.resolve)

    def _readings_after(self, line: Event) -> list[float]:
        host, daemon = line.log.host, _reader_for(line)
        # Stamps are whole seconds, so only the order of one log's lines shows what came first within a second or two.
        below = [
            self.time(one) for one in self.pool.hosts[host].reconfigs if one.log is line.log and one.seq > line.seq
        ]
        readings = self.lives(host).config_readings
        return below + [one.at for one in readings if one.daemon == daemon and one.at > self.time(line) + 1]

    def _life(self, host: str | None, daemon: str | None) -> list[Event]:
        return self.pool.hosts[host].life(daemon or "") if host in self.pool.hosts else []


def _reader_for(line: Event) -> str:
    """Starters and shadows come and go, so their parent's start or reconfig stands for theirs."""
    return {"starter": "startd", "shadow": "schedd"}.get(line.log.daemon, line.log.daemon)
