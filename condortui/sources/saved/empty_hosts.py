"""Hosts whose folder is there and holds nothing, as a failed rsync leaves it."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from condortui.model.intake import HostReport, Link
from condortui.model.logs.files import is_main_log
from condortui.model.words import one_line
from condortui.sources.coverage import covered
from condortui.sources.saved.layout import HostFiles, telling_name
from condortui.sources.saved.members import Member

Subfolders = Callable[[PurePosixPath], Iterable[str]]
"""Gives the names of the folders that are directly in a folder."""

_NOT_HOSTS = (".", "lost+found")


def empty_hosts(hosts: list[HostFiles], files: list[Member], subfolders: Subfolders, root: Path) -> list[HostReport]:
    """A folder counts only if it stands beside the folder of a host, so that a host's own `spool` is not one."""
    in_use = {folder for file in files for folder in file.path.parents}
    names = {host.name for host in hosts}
    reports = []
    for parent in sorted(set(_parents_of(hosts))):
        for folder in sorted(subfolders(parent)):
            name = telling_name([folder])
            if name and name not in names and not name.startswith(_NOT_HOSTS) and parent / folder not in in_use:
                where = one_line(str(root / parent / folder))
                reports.append(covered(HostReport(name, Link.FAILED), where, logs=(), unreadable={}))
    return reports


def subfolders_on_disk(root: Path) -> Subfolders:
    """Links are left out: one such as `latest` leads to files that are read under another name."""

    def subfolders(parent: PurePosixPath) -> list[str]:
        with os.scandir(root / parent) as entries:
            return [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]

    return subfolders


def subfolders_among(folders: Iterable[PurePosixPath]) -> Subfolders:
    return lambda parent: {folder.name for folder in folders if folder.parent == parent}


def _parents_of(hosts: list[HostFiles]) -> Iterator[PurePosixPath]:
    """The folders that hold a folder named after a host."""
    for host in hosts:
        main_log = next((chain[0] for log, chain in host.logs.items() if is_main_log(log)), None)
        if main_log:
            yield from (folder.parent for folder in main_log.path.parents if folder.name == host.name)
