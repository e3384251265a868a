"""Notices the folders of logs that appear in a folder while it is followed."""

import time
from collections.abc import Callable
from pathlib import Path

from condortui.sources.saved.layout import HostFiles, is_log
from condortui.sources.saved.members import Member, mark_if_too_big, of_found
from condortui.sources.saved.tree import Found, tree_under

_REST_FOR_EACH_SECOND_OF_LOOKING = 20


class NewFolders:
    def __init__(
        self,
        root: Path,
        hosts: list[HostFiles],
        lay_out: Callable[[list[Member]], list[HostFiles]],
        take_name: Callable[[str], str],
    ) -> None:
        self._root = root
        self._lay_out = lay_out
        self._take_name = take_name
        # A host's name depends on the folders beside its own, so one file from each is laid out with the new ones.
        self._samples = {member.path.parent: (member, host.name) for host in hosts for member in host.members}
        self._names_given: dict[str, str] = {}  # The name of each new host, by the one that its folder suggests.
        self._folders = set(self._samples)
        self._not_logs: set[tuple[object, ...]] = set()
        self._due = 0.0

    def look(self) -> list[HostFiles]:
        """The files of the folders that have their first logs. A host that is known already comes under its name.

        It raises InputError if the root has grown past the limit.
        """
        began = time.monotonic()
        if began < self._due:
            return []
        logs = self._new_logs()
        ended = time.monotonic()
        self._due = ended + (ended - began) * _REST_FOR_EACH_SECOND_OF_LOOKING
        if not logs:
            return []
        self._folders.update(member.path.parent for member in logs)
        for member in logs:
            mark_if_too_big(member)
        return self._hosts_of(logs)

    def _new_logs(self) -> list[Member]:
        try:
            files = [file for file in tree_under(self._root).files if file.path.parent not in self._folders]
        except OSError:
            return []  # Each host's own poll reports a root that has gone.
        changed = {file: of_found(self._root, file) for file in files if _version(file) not in self._not_logs}
        logs = {file: member for file, member in changed.items() if is_log(member)}
        self._not_logs = {_version(file) for file in files if file not in logs}
        if not logs:
            return []
        followed = {(self._root / folder).resolve() for folder in self._folders}
        return [member for member in logs.values() if (self._root / member.path.parent).resolve() not in followed]

    def _hosts_of(self, logs: list[Member]) -> list[HostFiles]:
        owners = dict(self._samples.values())
        hosts = []
        for host in self._lay_out([*owners, *logs]):
            known_as = next((owners[member] for member in host.members if member in owners), None)
            chains = {log: [member for member in chain if member not in owners] for log, chain in host.logs.items()}
            host.logs = {log: chain for log, chain in chains.items() if chain}
            if host.logs:
                host.name = known_as or self._name_for(host.name)
                hosts.append(host)
        return hosts

    def _name_for(self, suggested: str) -> str:
        if suggested not in self._names_given:
            self._names_given[suggested] = self._take_name(suggested)
        return self._names_given[suggested]


def _version(file: Found) -> tuple[object, ...]:
    return file.path, file.stat.st_size, file.stat.st_mtime
