"""Reads the folders, files, archives and standard input that the user named."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from condortui.model.condor.ce import CE_FOLDER
from condortui.model.intake import Chunk, HostReport, InputError
from condortui.model.logs.files import daemon_of
from condortui.model.words import one_line
from condortui.sources.follow.new_folders import NewFolders
from condortui.sources.hub import Hub
from condortui.sources.saved.bundle import Recorded, is_bundle, read_bundle
from condortui.sources.saved.empty_hosts import empty_hosts, subfolders_among, subfolders_on_disk
from condortui.sources.saved.layout import HostFiles, lay_out, logs_among, telling_name
from condortui.sources.saved.members import Contents, Member, in_folder, mark_if_too_big, of_file, of_stream
from condortui.sources.saved.saved import read_hosts, refuse
from condortui.sources.saved.unpacking import DAMAGE

_STDIN = Path("stdin")
_UNUSABLE = (InputError, *DAMAGE)


@dataclass
class HostNames:
    """Gives each host a name of its own, so that two folders with the same name are not taken for one host."""

    several_sources: bool
    taken: set[str] = field(default_factory=set)

    def hosts_in_folder(self, members: list[Member], folder: Path) -> list[HostFiles]:
        return self._made_unique(self.suggested_in_folder(members, folder))

    def suggested_in_folder(self, members: list[Member], folder: Path) -> list[HostFiles]:
        """The folder, or else its parent, may be named after the host. With several sources, we assume that it is."""
        last_two_parts = folder.absolute().parts[-2:]
        name = telling_name(reversed(last_two_parts))
        if folder.absolute().name == CE_FOLDER:
            return lay_out(members, name or CE_FOLDER, named=name is not None, in_ce_folder=True)
        if name is None:
            return lay_out(members, _label_of(folder), named=False)
        return lay_out(members, name, named=self.several_sources)

    def hosts_in_file(self, members: list[Member], file: Path) -> list[HostFiles]:
        return self._made_unique(lay_out(members, _label_of(file), named=False))

    def take(self, name: str) -> str:
        """This name, or one like it that no host has."""
        while name in self.taken:
            name += "+"
        self.taken.add(name)
        return name

    def unread(self, reports: list[HostReport]) -> list[HostReport]:
        """Leaves out the hosts that another source has given. The names stay free, for logs that come later."""
        return [report for report in reports if report.host not in self.taken]

    def _made_unique(self, hosts: list[HostFiles]) -> list[HostFiles]:
        for host in hosts:
            host.name = self.take(host.name)
        return hosts


def _label_of(path: Path) -> str:
    """A file's name is only a label, for when the logs do not name their host."""
    return one_line(path.absolute().name) or "logs"


def read_folder(folder: Path, names: HostNames) -> Iterator[Chunk | HostReport]:
    try:
        files = in_folder(folder)
        logs = _readable_logs(files)
        hosts = names.hosts_in_folder(logs, folder)
        yield from names.unread(empty_hosts(hosts, files, subfolders_on_disk(folder), folder))
        yield from read_hosts(hosts, logs, str(folder))
    except _UNUSABLE as error:
        yield _refusal(folder, error)


def follow_folder(hub: Hub, folder: Path, names: HostNames, backfill: float) -> None:
    from condortui.sources.follow.local import follow_folders  # Imported late, because only following needs watchdog.

    try:
        files = in_folder(folder)
        logs = _readable_logs(files)
    except InputError as error:
        hub.put(_refusal(folder, error))
    else:
        hosts = names.hosts_in_folder(logs, folder)
        hub.put_all(names.unread(empty_hosts(hosts, files, subfolders_on_disk(folder), folder)))
        new = NewFolders(folder.absolute(), hosts, partial(names.suggested_in_folder, folder=folder), names.take)
        follow_folders(hub, folder.absolute(), hosts, backfill, new.look)


def read_files(paths: list[Path], stdin: bool, names: HostNames) -> Iterator[Recorded]:
    """Reads each archive by itself. Plain files that are in the same folder belong to one host."""
    by_folder: dict[Path, list[Member]] = {}
    sources = [*paths, _STDIN] if stdin else paths
    for index, path in enumerate(sources):
        is_stdin = index == len(paths)
        try:
            contents = of_stream(_STDIN.name, sys.stdin.buffer) if is_stdin else _open(path)
            if contents.is_archive:
                yield from _read_archive(path, contents, names)
            else:
                folder = _STDIN if is_stdin else path.absolute().parent
                by_folder.setdefault(folder, []).extend(contents.members)
        except _UNUSABLE as error:
            yield _refusal(path, error)
    names.several_sources = len(by_folder) > 1 or bool(names.taken)
    for folder, members in by_folder.items():
        yield from _read_plain_files(folder, members, names)


def _readable_logs(files: list[Member]) -> list[Member]:
    logs = logs_among(files)
    if not logs:
        raise InputError("no HTCondor logs in this folder")
    for member in logs:
        mark_if_too_big(member)
    return logs


def _open(path: Path) -> Contents:
    if "claim_id" in path.name:
        raise InputError("this file holds secret claim ids, so condortui never reads it")
    return of_file(path)


def _read_plain_files(folder: Path, members: list[Member], names: HostNames) -> Iterator[Chunk | HostReport]:
    """A single file is labelled with its own name, except in a list such as `ep1/StartLog ep2/StartLog`."""
    first = members[0]
    if len(members) > 1 or folder.name == CE_FOLDER or (names.several_sources and daemon_of(first.log)):
        return read_hosts(names.hosts_in_folder(members, folder), members, str(folder))
    return read_hosts(names.hosts_in_file(members, Path(first.path)), members, str(first.path))


def _read_archive(path: Path, contents: Contents, names: HostNames) -> Iterator[Recorded]:
    members = contents.members
    if is_bundle(members):
        yield from read_bundle(members)
        return
    logs = logs_among(members)
    if not logs:
        raise InputError("no HTCondor logs in this archive")
    name_without_endings, _, _ = path.name.partition(".")
    hosts = names.hosts_in_file(logs, Path(name_without_endings))
    yield from names.unread(empty_hosts(hosts, members, subfolders_among(contents.folders), path))
    yield from read_hosts(hosts, logs, str(path))


def _refusal(path: Path, error: BaseException) -> HostReport:
    return refuse(one_line(str(path)), error)
