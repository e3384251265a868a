"""The questions that rules ask of the pool. Answers are kept for one pass."""

from collections import deque
from functools import cached_property
from math import inf

from condortui.model.address import is_loopback, peer_name
from condortui.model.event import Event
from condortui.model.files import file_of
from condortui.model.job import Ending, Job, Run, Status
from condortui.model.kinds import Kind
from condortui.pool.contacts import by_pair
from condortui.pool.pool import Pool

_SETTLED = 60  # A run this old with no trouble counts as a success.


class Scene:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.faults = pool.ledger.faults
        self.thresholds = pool.settings.thresholds
        self.time = pool.time
        self.troubled: list[Job] = []
        self._last_good: dict[str, float] = {}
        self._job_good: dict[str | None, float] = {}

    def peer(self, event: Event, *fields: str) -> str | None:
        """The host that one of these fields names."""
        text = next(filter(None, map(event.fields.get, fields)), None)
        name = text and peer_name(text)
        return name and (event.log.host if is_loopback(name) else self.pool.resolve(name))

    def version(self, host: str | None) -> tuple[int, ...] | None:
        """The host's own version if its logs say, else its pool's newest."""
        known = self.pool.hosts.get(host or "")
        texts = [known.version] if known and known.version else [other.version for other in self.pool.hosts.values()]
        return max((tuple(int(part) for part in text.split(".") if part) for text in texts if text), default=None)

    def has_log(self, host: str | None, daemon: str) -> bool:
        return host in self.pool.hosts and self.pool.hosts[host].writes(daemon)

    def look_in(self, host: str | None, daemon: str, slot: str | None = None) -> str:
        """Names a log, and says so if we lack it."""
        file = file_of(daemon) + (f".{slot}" if slot and daemon == "starter" else "")
        role = "the execute host" if daemon in ("startd", "starter") else f"the {daemon}'s host"
        return f"{file} on {host or role}" + ("" if self.has_log(host, daemon) else " (not read)")

    def talks(self, one: str | None, other: str | None, what: str = "") -> list[float]:
        """When the two hosts are known to have done business."""
        contacts = self._pairs.get(frozenset((one or "", other or "")), ())
        return [self.time(event) for did, events in contacts if what in ("", did) for event in events]

    def talked_since(self, one: str | None, other: str | None, since: float, what: str = "") -> bool:
        return any(time > since for time in self.talks(one, other, what))

    def talked_to_anyone(self, host: str, since: float) -> bool:
        contacts = (events for pair, dealings in self._pairs.items() if host in pair for _, events in dealings)
        return any(self.time(events[-1]) >= since for events in contacts)

    def went_well(self, run: Run) -> bool:
        if run.ending is not None:
            return run.ending is Ending.COMPLETED
        running = any(event.log.daemon == "starter" for event in run.events(Kind.JOB_EXECUTING))
        return not run.troubled and (running or self.pool.latest - run.start > _SETTLED)

    def ran_well(self, host: str | None, since: float) -> bool:
        """Whether a run that began on the host since then went well."""
        if host is None:
            return False
        if host not in self._last_good:
            runs = [run for runs in self.pool.jobs.runs_on.get(host, {}).values() for run in runs]
            runs.sort(key=lambda run: -run.start)
            self._last_good[host] = next((run.start for run in runs if self.went_well(run)), 0.0)
        return self._last_good[host] > since

    def job_recovered(self, job: Job, since: float) -> bool:
        """Whether it has since run well, or waits no more."""
        if job.id not in self._job_good:
            self._job_good[job.id] = next((run.start for run in reversed(job.runs) if self.went_well(run)), 0.0)
        return job.status in (Status.COMPLETED, Status.REMOVED) or self._job_good[job.id] > since

    def restarted_near(self, host: str | None, daemon: str, first: float, last: float) -> bool:
        """Whether the trouble fits inside an orderly restart of that daemon."""
        marks = self.pool.hosts[host].life(daemon) if host in self.pool.hosts else []
        stops = [self.time(mark) for mark in marks if mark.kind in (Kind.DAEMON_REAPED, Kind.DAEMON_EXITED)]
        starts = [self.time(mark) for mark in marks if mark.kind in (Kind.DAEMON_STARTED, Kind.DAEMON_SPAWNED)]
        return any(
            stop - 10 <= first and stop <= start <= stop + 120 and last <= start + 120
            for stop in stops
            for start in starts
        )

    def next_start(self, host: str | None, daemon: str | None, since: float) -> float:
        """When the daemon next started; infinity if it has not."""
        marks = self.pool.hosts[host].life(daemon or "") if host in self.pool.hosts else []
        starts = (self.time(mark) for mark in marks if mark.kind in (Kind.DAEMON_STARTED, Kind.DAEMON_SPAWNED))
        return next((start for start in starts if start > since), inf)

    def stayed_up(self, host: str | None, daemon: str | None, since: float) -> bool:
        """Whether it has started since then, and is up."""
        started = self.next_start(host, daemon, since) < inf
        return started and self.pool.hosts[host or ""].ended(daemon or "") is None

    @cached_property
    def collectors(self) -> list[str]:
        return sorted(name for name, host in self.pool.hosts.items() if "collector" in host.daemons())

    @cached_property
    def _pairs(self) -> dict[frozenset[str], list[tuple[str, deque[Event]]]]:
        return by_pair(self.pool.ledger.contacts, self.pool.resolve)
