"""Follows folders on this machine. watchdog only wakes the poll early, as it misses events on network mounts."""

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

_SLOW_POLL = 2.0
_REST = 0.05
_STILL = 2.0  # Seconds after which a file that ends mid-line is taken to be finished.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent, events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent,
]  # fmt: skip


class _Host:
    def __init__(self, root: Path, files: HostFiles, backfill: float) -> None:
        members = [member for chain in files.logs.values() for member in chain]
        folders = [member.path.parent for member in members]
        home = max(sorted(set(folders)), key=folders.count)
        self.files, self.path = files, root / home
        self.report = HostReport(files.name, Link.LOADING, named=files.named)
        # What cannot be followed is read once: compressed history, excerpts under other names, and other folders.
        big = sum(member.size * (10 if member.packed else 1) for member in members) > backfill
        self.once = replace(files, logs={})
        self.skipped = set[str]()
        for log, chain in files.logs.items():
            for member in chain:
                if member.packed and big:
                    self.skipped.add(log)
                elif member.packed or member.path.parent != home or not self._grows(log, member):
                    self.once.logs.setdefault(log, []).append(member)
        done = {member.path.name for chain in self.once.logs.values() for member in chain if member.path.parent == home}
        known = {log_of(member.path.name)[0] for member in members}

        def wanted(name: str) -> bool:
            return name not in done and not name.endswith(PACKED) and (is_log_name(name) or log_of(name)[0] in known)

        self.follower = Follower(files.name, LocalFolder(self.path), backfill, wanted)

    def _grows(self, log: str, member: Member) -> bool:
        clipped = member.size == len(member.head) and not member.head.endswith(b"\n") and member.size > 0
        return log == log_of(member.path.name)[0] and not (
            clipped and not daemon_of(log) and time.time() - member.mtime > _STILL
        )

    def poll(self, first: bool) -> Iterator[Chunk | HostReport]:
        report = replace(self.report, link=Link.LIVE, error=None, seen=None)
        try:
            for chunk in self.follower.poll():
                dated = self.files.dated
                yield chunk._replace(saved=first, written=dated + 180 * 86400 if dated and first else chunk.written)
            report = covered(report, str(self.path), [*self.follower.logs, *self.once.logs], self.follower.unreadable)
            report = replace(report, partial=tuple(sorted(self.follower.partial | self.skipped)))
        except OSError as error:
            report = replace(
                report, link=Link.LOST, error=f"{self.path}: {why(error)}", seen=self.report.seen or time.time()
            )
        if report != self.report:
            self.report = report
            yield report


def follow_folders(hub: Hub, root: Path, hosts: list[HostFiles], backfill: float) -> None:
    followed = {files.name: _Host(root, files, backfill) for files in hosts}
    requests: queue.SimpleQueue[FetchOlder] = queue.SimpleQueue()
    changed: set[str] = set()
    wake = threading.Event()

    class Waker(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            changed.add(str(event.src_path).rpartition("/")[0])
            wake.set()

    def fetch(request: FetchOlder) -> None:
        requests.put(request)
        wake.set()

    hub.fetchers |= dict.fromkeys(followed, fetch)
    observer = Observer()
    with suppress(OSError):  # Out of inotify watches: the poll does it alone.
        observer.schedule(Waker(), str(root), recursive=True, event_filter=_CHANGES)
        observer.start()
        hub.on_close(observer.stop)
    for host in followed.values():
        hub.put(host.report)
    for host in followed.values():
        order = [member for chain in host.once.logs.values() for member in chain]
        for delivery in read_hosts([host.once], order, str(host.path)):
            if isinstance(delivery, Chunk):
                hub.put(delivery)
        for delivery in host.poll(first=True):
            hub.put(delivery)
    due, slow_poll = 0.0, max(_SLOW_POLL, sum(len(files.logs) for files in hosts) / 2000)
    while True:
        hub.pause(_REST)
        wake.wait(max(0, due - time.monotonic()))
        wake.clear()
        stirred = {changed.pop() for _ in range(len(changed))}
        if everyone := time.monotonic() >= due:
            due = time.monotonic() + slow_poll
        for host in followed.values():
            for delivery in host.poll(first=False) if everyone or str(host.path) in stirred else ():
                hub.put(delivery)
        while not requests.empty():
            name, file = requests.get()
            with suppress(OSError):
                hub.put(Older(name, file, followed[name].follower.older(file)))
