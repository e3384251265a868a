"""Follows folders on this machine by polling.

watchdog only makes a poll come sooner. It cannot replace polling, because it misses changes on network mounts.
"""

import os
import queue
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from condortui.model.intake import Chunk, FetchOlder, HostReport, InputError, Link, Older
from condortui.model.logs.files import daemon_of, log_of
from condortui.model.words import listed, one_line
from condortui.sources.coverage import covered
from condortui.sources.follow.folder import LocalFolder
from condortui.sources.follow.follower import Follower, is_log_name
from condortui.sources.hub import Hub
from condortui.sources.saved.layout import HostFiles
from condortui.sources.saved.members import Member, why
from condortui.sources.saved.saved import read_hosts, refuse

_FULL_POLL_EVERY = 2.0  # Seconds between polls of every host, whatever watchdog says.
_MOST_LOGS_POLLED_PER_SECOND = 2000  # A bigger pool gets its full polls less often.
_SHORTEST_PAUSE = 0.05  # Seconds between two polls, so that a burst of writes is read in one.
_FINISHED_AFTER = 2.0  # Seconds after which a file that ends in the middle of a line is taken to be finished.
_USUAL_COMPRESSION_RATIO = 10
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class _Part:
    """Files of a host that were found together. The logs in their main folder are followed, and the rest read once."""

    def __init__(self, root: Path, files: HostFiles, backfill: float, logs_elsewhere: Collection[str]) -> None:
        members = files.members
        folders = [member.path.parent for member in members]
        main_folder = max(sorted(set(folders)), key=folders.count)
        self.path = root / main_folder
        self.report = HostReport(files.name, Link.LOADING, named=files.named, is_folder=True)
        self._files = files
        self._logs_elsewhere = logs_elsewhere
        self._once = replace(files, logs={})
        self._skipped_logs: set[str] = set()

        over_budget = sum(map(_unpacked_size, members)) > backfill
        for log, chain in files.logs.items():
            for member in chain:
                if member.packed and over_budget:
                    self._skipped_logs.add(log)
                elif member.path.parent != main_folder or not _can_be_followed(root, log, member):
                    self._once.logs.setdefault(log, []).append(member)

        self._names_read_once = {member.path.name for member in self._once.members if member.path.parent == main_folder}
        self._second_names = _links_within(root, self.path) - {member.path.name for member in members}
        self._known_logs = {member.log for member in members}
        self.follower = Follower(files.name, LocalFolder(self.path), backfill, self._should_follow)

    @property
    def logs(self) -> list[str]:
        return [*self.follower.logs, *self._once.logs]

    def history(self) -> Iterator[Chunk | HostReport]:
        """Everything that the files hold at the start."""
        for delivery in read_hosts([self._once], self._once.members, str(self.path)):
            if isinstance(delivery, Chunk):
                yield delivery
        for delivery in self.poll():
            if isinstance(delivery, Chunk):
                # These lines may be a copy that a person has edited, unlike those that are written later.
                yield delivery._replace(saved=True, written=self._files.written_or(delivery.written))
            else:
                yield delivery

    def poll(self) -> Iterator[Chunk | HostReport]:
        """The new lines, and then a report if that has changed."""
        report = replace(self.report, link=Link.LIVE, error=None, seen=None)
        try:
            yield from self.follower.poll()
        except OSError as error:
            seen = self.report.seen or time.time()
            report = replace(report, link=Link.LOST, error=f"{self.path}: {why(error)}", seen=seen)
        else:
            unreadable = self._once.unreadable | self.follower.not_read
            report = covered(report, str(self.path), self.logs, unreadable, self._once.log_names)
            report = replace(report, partial=tuple(sorted(self.follower.partial | self._skipped_logs)))
        if report != self.report:
            self.report = report
            yield report

    def _should_follow(self, name: str) -> bool:
        base = log_of(name).log
        is_read_otherwise = name in self._names_read_once or name in self._second_names or base in self._logs_elsewhere
        if is_read_otherwise:
            return False
        return is_log_name(name) or base in self._known_logs


class _Host:
    """A host has one part from the start, and gets another whenever more of its folders appear."""

    def __init__(self, root: Path, backfill: float) -> None:
        self.parts: list[_Part] = []
        self._root = root
        self._backfill = backfill
        self._notes: list[str] = []

    @property
    def report(self) -> HostReport:
        reports = [part.report for part in self.parts]
        return replace(
            next((report for report in reports if report.error), reports[0]),
            unreadable={name: reason for report in reports for name, reason in report.unreadable.items()},
            partial=tuple(log for report in reports for log in report.partial),
            notes=tuple(self._notes),
        )

    def add(self, files: HostFiles) -> _Part | None:
        """A second file for a log that is being read is left out, because the lines of the two would be mixed."""
        known = {log for part in self.parts for log in part.logs}
        if left_out := [str(member.path) for log in files.logs if log in known for member in files.logs[log]]:
            self._notes.append(one_line(f"start again to read {listed(left_out)}, which came later"))
        files = replace(files, logs={log: chain for log, chain in files.logs.items() if log not in known})
        if not files.logs:
            return None
        self.parts.append(_Part(self._root, files, self._backfill, known))
        return self.parts[-1]

    def as_one(self, deliveries: Iterator[Chunk | HostReport]) -> Iterator[Chunk | HostReport]:
        """Puts the whole host's report in the place of a part's."""
        return (delivery if isinstance(delivery, Chunk) else self.report for delivery in deliveries)

    def older(self, log: str) -> str:
        return next((part.follower.older(log) for part in self.parts if log in part.follower.logs), "")


def _links_within(root: Path, folder: Path) -> set[str]:
    """The links in this folder to files that are under the root anyway."""
    try:
        links = [path for path in folder.iterdir() if path.is_symlink() and path.is_file()]
        return {link.name for link in links if link.resolve().is_relative_to(root.resolve())}
    except OSError:
        return set()  # The first poll reports it.


def _leads_nowhere(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def _unpacked_size(member: Member) -> int:
    return member.size * _USUAL_COMPRESSION_RATIO if member.packed else member.size


def _can_be_followed(root: Path, log: str, member: Member) -> bool:
    was_renamed = log != member.log
    if member.packed or was_renamed or _leads_nowhere(root / member.path):
        return False
    # The follower waits for the end of each line, so it would never give the last line of a short pasted excerpt.
    head_is_whole_file = 0 < member.size == len(member.head)
    ends_mid_line = head_is_whole_file and not member.head.endswith(b"\n")
    is_finished_excerpt = ends_mid_line and not daemon_of(log) and time.time() - member.mtime > _FINISHED_AFTER
    return not is_finished_excerpt


class _Inbox(events.FileSystemEventHandler):
    """Collects what other threads want from the polling thread, and wakes it."""

    def __init__(self) -> None:
        self.requests: queue.SimpleQueue[FetchOlder] = queue.SimpleQueue()
        self._changed_folders: set[str] = set()
        self._wake = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._changed_folders.add(os.path.dirname(str(event.src_path)))
        self._wake.set()

    def fetch_older(self, request: FetchOlder) -> None:
        self.requests.put(request)
        self._wake.set()

    def wait(self, seconds: float) -> set[str]:
        """Returns the folders that have changed."""
        self._wake.wait(max(0, seconds))
        self._wake.clear()
        # They are taken one by one, because watchdog's thread may add more meanwhile.
        return {self._changed_folders.pop() for _ in range(len(self._changed_folders))}


def follow_folders(
    hub: Hub, root: Path, hosts: list[HostFiles], backfill: float, look_for_more: Callable[[], list[HostFiles]]
) -> None:
    """Runs until the hub closes."""
    followed: dict[str, _Host] = {}
    inbox = _Inbox()

    def begin(found: list[HostFiles]) -> None:
        added = []
        for files in found:
            host = followed.setdefault(files.name, _Host(root, backfill))
            hub.fetchers[files.name] = inbox.fetch_older
            if part := host.add(files):
                added.append((host, part))
            hub.put(host.report)
        for host, part in added:
            hub.put_all(host.as_one(part.history()))

    _watch_for_changes(hub, root, inbox)
    begin(hosts)
    full_poll_due = 0.0
    while True:
        hub.pause(_SHORTEST_PAUSE)
        changed_folders = inbox.wait(full_poll_due - time.monotonic())
        is_full_poll = time.monotonic() >= full_poll_due
        if is_full_poll:
            full_poll_due = time.monotonic() + _time_between_full_polls(followed.values())
            try:
                begin(look_for_more())
            except InputError as error:
                hub.put(refuse(f"new folders in {one_line(str(root))}", error))
                look_for_more = list
        for host in followed.values():
            for part in host.parts:
                if is_full_poll or str(part.path) in changed_folders:
                    hub.put_all(host.as_one(part.poll()))
        while not inbox.requests.empty():
            request = inbox.requests.get()
            with suppress(OSError):  # The next poll reports a folder that has gone.
                hub.put(Older(request.host, request.file, followed[request.host].older(request.file)))


def _time_between_full_polls(hosts: Collection[_Host]) -> float:
    log_count = sum(len(part.logs) for host in hosts for part in host.parts)
    return max(_FULL_POLL_EVERY, log_count / _MOST_LOGS_POLLED_PER_SECOND)


def _watch_for_changes(hub: Hub, root: Path, inbox: _Inbox) -> None:
    observer = Observer()
    with suppress(OSError):  # The system may have no inotify watches left. Polling still finds every change.
        observer.schedule(inbox, str(root), recursive=True, event_filter=_CHANGES)
        observer.start()
        hub.on_close(observer.stop)
