"""Follows folders on this machine by polling.

watchdog only makes a poll come sooner. It cannot replace polling, because it misses changes on network mounts.
"""

import os
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from condortui.model.files import daemon_of, log_of
from condortui.model.intake import Chunk, FetchOlder, HostReport, Link, Older
from condortui.sources.coverage import covered
from condortui.sources.folder import LocalFolder
from condortui.sources.follower import PACKED, Follower, is_log_name
from condortui.sources.hub import Hub
from condortui.sources.layout import HostFiles
from condortui.sources.members import Member, why
from condortui.sources.saved import read_hosts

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


class _Host:
    """One host's files. The logs in its main folder are followed, and the other files are read once."""

    def __init__(self, root: Path, files: HostFiles, backfill: float) -> None:
        members = files.members
        folders = [member.path.parent for member in members]
        main_folder = max(sorted(set(folders)), key=folders.count)
        self.path = root / main_folder
        self.report = HostReport(files.name, Link.LOADING, named=files.named, is_folder=True)
        self._files = files
        self._once = replace(files, logs={})
        self._skipped_logs: set[str] = set()

        over_budget = sum(map(_unpacked_size, members)) > backfill
        for log, chain in files.logs.items():
            for member in chain:
                if member.packed and over_budget:
                    self._skipped_logs.add(log)
                elif member.path.parent != main_folder or not _can_be_followed(log, member):
                    self._once.logs.setdefault(log, []).append(member)

        self._names_read_once = {member.path.name for member in self._once.members if member.path.parent == main_folder}
        self._known_logs = {member.log for member in members}
        self.follower = Follower(files.name, LocalFolder(self.path), backfill, self._should_follow)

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
            logs = [*self.follower.logs, *self._once.logs]
            unreadable = self._once.unreadable | self.follower.not_read
            report = covered(report, str(self.path), logs, unreadable, self._once.log_names)
            report = replace(report, partial=tuple(sorted(self.follower.partial | self._skipped_logs)))
        if report != self.report:
            self.report = report
            yield report

    def _should_follow(self, name: str) -> bool:
        if name in self._names_read_once or name.endswith(PACKED):
            return False
        base = log_of(name).log
        return is_log_name(name) or base in self._known_logs


def _unpacked_size(member: Member) -> int:
    return member.size * _USUAL_COMPRESSION_RATIO if member.packed else member.size


def _can_be_followed(log: str, member: Member) -> bool:
    was_renamed = log != member.log
    if member.packed or was_renamed:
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


def follow_folders(hub: Hub, root: Path, hosts: list[HostFiles], backfill: float) -> None:
    """Runs until the hub closes."""
    followed = {files.name: _Host(root, files, backfill) for files in hosts}
    inbox = _Inbox()
    for name in followed:
        hub.fetchers[name] = inbox.fetch_older
    _watch_for_changes(hub, root, inbox)
    hub.put_all(host.report for host in followed.values())
    for host in followed.values():
        hub.put_all(host.history())

    log_count = sum(len(files.logs) for files in hosts)
    full_poll_every = max(_FULL_POLL_EVERY, log_count / _MOST_LOGS_POLLED_PER_SECOND)
    full_poll_due = 0.0
    while True:
        hub.pause(_SHORTEST_PAUSE)
        changed_folders = inbox.wait(full_poll_due - time.monotonic())
        is_full_poll = time.monotonic() >= full_poll_due
        if is_full_poll:
            full_poll_due = time.monotonic() + full_poll_every
        for host in followed.values():
            if is_full_poll or str(host.path) in changed_folders:
                hub.put_all(host.poll())
        while not inbox.requests.empty():
            request = inbox.requests.get()
            with suppress(OSError):  # The next poll reports a folder that has gone.
                hub.put(Older(request.host, request.file, followed[request.host].follower.older(request.file)))


def _watch_for_changes(hub: Hub, root: Path, inbox: _Inbox) -> None:
    observer = Observer()
    with suppress(OSError):  # The system may have no inotify watches left. Polling still finds every change.
        observer.schedule(inbox, str(root), recursive=True, event_filter=_CHANGES)
        observer.start()
        hub.on_close(observer.stop)
