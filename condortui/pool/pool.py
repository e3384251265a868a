"""Everything that the logs have said, in one place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from condortui.model.answer import Answer, Question
from condortui.model.condor.ads import PoolAds
from condortui.model.condor.host_config import HostConfig
from condortui.model.finding import Finding
from condortui.model.intake import HostReport, Link
from condortui.model.jobs.idle import Waiting
from condortui.model.jobs.job import Entry
from condortui.model.logs.address import Address
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import BOOKKEEPING
from condortui.model.settings import Settings
from condortui.pool.folds import FOLDS, Fold
from condortui.pool.hosts.departed import SLACK, peers_in_use, quiet_logs
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.listing import CollectorListing
from condortui.pool.hosts.names import Names
from condortui.pool.hosts.sightings import sight_slots
from condortui.pool.jobs.jobs import Jobs
from condortui.pool.jobs.match_log import MatchLog
from condortui.pool.jobs.queue import Ads
from condortui.pool.ledger import Ledger
from condortui.pool.raw import RawLogs
from condortui.pool.store import Store, TimesOnly
from condortui.pool.time.clock import ZoneSource
from condortui.pool.time.handshakes import Handshakes
from condortui.pool.time.order import Timed, ordered
from condortui.pool.time.zones import set_clocks, stated_zone


class Pool:
    """`add` is cheap and may be called in any order across logs. `settle` brings the rest up to date."""

    def __init__(
        self, settings: Settings, raw_cap: float = 0, everything: bool = False, browsable: bool = True
    ) -> None:
        self.settings = settings
        self.hosts: dict[str, Host] = {}
        self.visited: dict[str, Host] = {}  # All but the hosts that were only ever known through the collector.
        self.is_big = False  # Some hosts are known only through the collector, or were.
        self.ledger = Ledger()
        self.resolve = self.ledger.directory.resolve
        self.listing = CollectorListing(self.resolve)
        self.names = Names(self.ledger.directory, self.hosts)
        self.jobs = Jobs(self.ledger, self.hosts, self.time)
        self.store = Store(settings.caps.events) if browsable else TimesOnly()
        self.raw = RawLogs(raw_cap)
        self.findings: list[Finding] = []
        self.silence_fault: str | None = None  # Why the file of silences cannot be used. The engine sets it.
        self.waits: dict[str | None, Waiting] = {}  # By job id. The diagnosis sets it with the findings.
        self.own_faults: dict[str, int] = {}  # By host, runs that failed through the job's own fault. Set likewise.
        self.latest = 0.0  # The newest event's time, as of the last settling.
        self.now = 0.0  # The present, for rules: the newest event or answer, or later if a live pool is silent.
        self.not_before = 0.0  # The engine moves this along with the clock.
        self.version = 0
        self.reading_version = 0  # Goes up when old events must be read differently: a new zone or name.
        self._logs_kept = self._peers_kept = 0  # How many were left after each was last searched.
        self._unshown = frozenset() if everything else BOOKKEEPING
        self._folds: dict[Log, Fold] = {}
        self._match_logs: defaultdict[str, MatchLog] = defaultdict(MatchLog)  # By host.
        # By host: the version of the clock that its jobs were built with, and that its events may be shown with.
        self._clock_versions: dict[str, int] = {}
        self._shown_versions: dict[str, int] = {}
        # Answers that may be big wait here to be taken in small steps. Each is filed under the host that gave it.
        self._unsighted: dict[str, Answer[PoolAds]] = {}
        self._new_queues: dict[tuple[str, str], Ads] = {}  # And under the schedd's name.

    def host(self, name: str) -> Host:
        if (host := self.hosts.get(name)) is None:
            host = self.hosts[name] = self.visited[name] = Host(name)
            self.ledger.directory.watch(name)
        return host

    def config(self, host: str | None) -> HostConfig | None:
        """The host's config, if it was asked."""
        return self.hosts[host].answers.config if host in self.hosts else None

    def why_idle(self, job_id: str | None) -> str:
        return self.waits[job_id].why if job_id in self.waits else ""

    def collectors(self) -> list[str]:
        return sorted(name for name, host in self.hosts.items() if "collector" in host.daemons())

    def report(self, report: HostReport) -> None:
        host = self.host(report.host)
        host.report = report
        if host.is_followed:
            self.visited[host.name] = host
        else:
            self._stop_following(host)
        host.board_version += 1
        stated = stated_zone(host, self.settings.zones)
        if stated and stated.source is not ZoneSource.EPOCH:
            host.clock.source = stated.source
            host.clock.set(stated.zone, host.clock.skew if report.skew is None else round(report.skew))
        self.version += 1

    def _stop_following(self, host: Host) -> None:
        self.is_big = True
        host.answers.forget()
        if not host.has_lines:
            self.visited.pop(host.name, None)

    def show_listed_hosts(self) -> None:
        """Their reports come after the answer that has their slots."""
        for host in self.visited.values():
            if answer := host.answers.collector:
                self._unsighted[host.name] = answer
        self._update_listing()

    def _update_listing(self) -> None:
        if self.is_big and self.listing.update(self.hosts, self.visited.values()):
            self.version += 1

    def add(self, events: list[Event]) -> None:
        """Events of one log, in its order."""
        if not events:
            return
        log = events[0].log
        if log.daemon == "negotiator":
            events = self._match_logs[self.host(log.host).name].admit(events)
        self._fold(events)
        self.version += 1

    def _fold(self, events: list[Event]) -> None:
        if not events:
            return
        log = events[0].log
        if (fold := self._folds.get(log)) is None:
            fold = self._folds[log] = FOLDS.get(log.daemon, Fold)(log, self.host(log.host), self.ledger)
            self._shown_versions.setdefault(log.host, fold.host.clock.version)
        self.store.add(fold.host, fold.take(events, self._unshown))

    def take_answer(self, answer: Answer[Any]) -> None:
        host, question = self.host(answer.host), answer.reply.question
        host.answers.take(answer)
        if answer.value is not None:
            if question is Question.QUEUE:
                self._new_queues[host.name, answer.reply.subject] = answer
            elif question is Question.HISTORY:
                self.jobs.take_history(host.name, answer)
            elif question is Question.PASTED_JOBS:
                self.jobs.take_pasted(host.name, answer)
            elif question is Question.PASTED_SLOTS:
                for slot in answer.value.slots:
                    self.host(self.resolve(slot.machine))
                self._unsighted[host.name] = answer
            elif question is Question.STARTD:
                self._unsighted[host.name] = answer
            elif question in (Question.COLLECTOR, Question.START) and host.answers.collector:
                self._unsighted[host.name] = host.answers.collector
            elif question is Question.PROCESSES:
                host.board_version += 1
                self.jobs.touch_running_on(host.name)
            elif question is Question.CONFIG and (name := answer.value.value("FULL_HOSTNAME")):
                self.ledger.directory.own(host.name, Address(name, None, (), False))
        self.version += 1

    def time(self, event: Event) -> float:
        return self.hosts[event.log.host].clock.utc(event)

    def job_id(self, entry: Entry) -> str | None:
        event, account = entry
        return self.jobs.id_of(account) or event.job

    def ordered(self, entries: Iterable[Entry]) -> list[Timed]:
        return ordered(entries, self.time, self.job_id)

    def settle(self, clocks: bool = True) -> Iterator[None]:
        """Yields between small steps, so that the caller can keep to a time budget."""
        for name, match_log in self._match_logs.items():
            if self.hosts[name].report.link is not Link.LOADING:  # Until then, its NegotiatorLog may be still to come.
                self._fold(match_log.release())
        for host in self.visited.values():
            if host.writes("schedd") or host.answers.was_asked(Question.QUEUE):
                self.jobs.find_other_schedds(host)
        if self.ledger.directory.refresh():
            self._reread()
        yield from self.jobs.regroup()
        if clocks:
            yield from set_clocks(self.visited, Handshakes(self.visited, self.ledger, self.jobs), self.settings.zones)
        versions = {name: host.clock.version for name, host in self.hosts.items() if host.last}
        if any(self._clock_versions.get(name, version) != version for name, version in versions.items()):
            self._reread()
            yield from self.jobs.regroup()
        elif versions != self._shown_versions:
            self.reading_version += 1  # A new host has no jobs to build again, but its events may be on the screen.
        self._clock_versions, self._shown_versions = versions, dict(versions)
        while self._new_queues:
            (name, _), queue = self._new_queues.popitem()
            yield from self.jobs.take_queue(name, queue)
        yield from self.jobs.rebuild()
        yield from self._sight_slots()
        self._update_listing()
        self.names.refresh()
        self.latest = max((host.latest or 0.0 for host in self.visited.values()), default=0.0)
        self.now = max(self.latest, self.not_before, *(host.answers.latest_time for host in self.visited.values()))

    def evict_events(self) -> Iterator[None]:
        if not self.store.is_over:
            return
        hosts = list(self.hosts.values())
        cutoff = self.store.cutoff(hosts)
        for host in hosts:
            self.store.evict(host, cutoff)
            yield
        if self.store.is_over:  # So many events share one second that no cutoff in time drops enough.
            share = self.store.cap / self.store.size
            for host in hosts:
                self.store.drop_oldest(host, int(len(host.entries) * (1 - share)))

    def trim_runs(self) -> Iterator[None]:
        return self.jobs.trim_runs(self.settings.caps.runs_per_job)

    def trim(self) -> Iterator[None]:
        """Keeps memory flat while following."""
        caps = self.settings.caps
        yield from self.evict_events()
        yield from self.jobs.trim(caps.finished_jobs)
        self._forget_departed_peers()
        for host in list(self.hosts.values()):
            self.store.of(host)  # This sorts one host's events now, so that the screen need not sort them all at once.
            for slot in host.slots.values():
                if len(slot.history) > caps.slot_history:
                    del slot.history[: -caps.slot_history]
                    slot.trimmed = True
            yield

    def forget_quiet_logs(self) -> list[Log]:
        """Returns them, so that their parsers can go too. Their events and jobs stay."""
        cap = self.settings.caps.quiet_logs
        if len(self._folds) <= max(cap, self._logs_kept) * SLACK:
            return []
        logs = quiet_logs(self._folds, self.jobs, self.time, cap)
        for log in logs:
            self._folds.pop(log).host.forget(log)
            self.ledger.faults.forget(log)
            self.raw.forget(log.host, log.file)
        self._logs_kept = len(self._folds)
        return logs

    def _forget_departed_peers(self) -> None:
        if self.ledger.peer_count > max(self.settings.caps.peers, self._peers_kept) * SLACK:
            # A contact can be what resolves a finding, so it must stay until that finding has lapsed.
            since = self.now - self.settings.thresholds.linger_seconds
            self.ledger.keep_only(peers_in_use(self.hosts, self.ledger, self.jobs, self.time, since))
            self._peers_kept = self.ledger.peer_count

    def _sight_slots(self) -> Iterator[None]:
        while self._unsighted:
            _, answer = self._unsighted.popitem()
            sight_slots(answer, self.hosts, self.resolve)
            yield

    def _reread(self) -> None:
        for host in self.hosts.values():
            if answer := host.answers.collector or host.answers.to(Question.STARTD):
                self._unsighted[host.name] = answer
        self.jobs.touch_all()
        self.reading_version += 1
