"""Turns what the user named into running sources."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from math import inf
from pathlib import Path

from condortui.model.files import daemon_of, log_of
from condortui.model.intake import Chunk, HostReport, InputError
from condortui.model.settings import MIB, HostSettings, Settings
from condortui.model.words import one_line
from condortui.sources import members as files
from condortui.sources.bundle import is_bundle, read_bundle
from condortui.sources.hub import Hub
from condortui.sources.layout import HostFiles, is_log, lay_out, telling_name
from condortui.sources.members import DAMAGE, Member
from condortui.sources.replay import recording, replay
from condortui.sources.saved import read_hosts, refuse
from condortui.sources.targets import Target, parse_targets

_FILE_ENDINGS = (".log", ".txt", ".gz", ".tgz", ".tar", ".zip", ".xz", ".bz2", ".old", ".json", ".xml", ".eml")


@dataclass
class Plan:
    label: str = ""
    demo: bool = False
    paths: list[Path] = field(default_factory=list)
    stdin: bool = False
    targets: list[Target] = field(default_factory=list)
    hosts: Mapping[str, HostSettings] = field(default_factory=dict)  # By pattern.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def add(self, source: str) -> None:
        """What exists is a path. What does not is a host, unless it could only be a path."""
        path = Path(source).expanduser() if source.startswith("~/") else Path(source)
        before_colon = source.partition(":")[0]
        if source == "-":
            self.stdin = True
        elif source and (
            os.path.lexists(path) or "/" in before_colon or before_colon.endswith(_FILE_ENDINGS) or daemon_of(source)
        ):
            self.paths.append(path)
        else:
            self.targets += parse_targets(source)

    def discover(self, source: str) -> None:
        self.targets = [*(replace(target, discover=True) for target in parse_targets(source)), *self.targets]

    @property
    def is_empty(self) -> bool:
        return not (self.demo or self.paths or self.stdin or self.targets)


def start(plan: Plan, settings: Settings, follow: bool, interactive: bool = False) -> Hub:
    if plan.demo:
        hub = Hub(plan.label or "demo", "recording")
        hub.start("demo", partial(replay, hub, recording()) if follow else partial(_put_all, hub, recording()))
        return hub
    folders = [path for path in plan.paths if os.path.isdir(path)]
    hub = Hub(plan.label, "live" if plan.targets or (follow and folders) else "saved")
    backfill = settings.caps.backfill_mib * MIB or inf
    names = _Names(len(plan.paths) + len(plan.targets) + plan.stdin > 1)
    once: list[Iterable[Chunk | HostReport]] = []
    for folder in folders:
        if follow:
            hub.start(one_line(str(folder)), partial(_follow, hub, folder, names, backfill))
        else:
            once.append(_guarded(str(folder), _folder(folder, names)))
    once.append(_files([path for path in plan.paths if path not in folders], plan.stdin, names))
    if follow:
        hub.start("files", partial(_put_all, hub, chain(*once)))
    else:
        hub.fed = chain(*once)
    if plan.targets:
        from condortui.sources.ssh.fleet import Fleet  # paramiko takes a tenth of a second to import.

        Fleet(hub, plan, settings, follow, interactive).start()
    return hub


@dataclass
class _Names:
    """Two sources must not be taken for one host because their folders share a name."""

    several: bool
    taken: set[str] = field(default_factory=set)

    def lay_out(self, members: list[Member], path: Path, named: bool) -> list[HostFiles]:
        name = telling_name(path.absolute().parts[:-3:-1]) if named else None
        hosts = lay_out(
            members, name or one_line(path.absolute().name) or "logs", named and self.several and bool(name)
        )
        for host in hosts:
            while host.name in self.taken:
                host.name += "+"
            self.taken.add(host.name)
        return hosts


def _put_all(hub: Hub, deliveries: Iterable[Chunk | HostReport]) -> None:
    for delivery in deliveries:
        hub.put(delivery)


def _guarded(name: str, deliveries: Iterator[Chunk | HostReport]) -> Iterator[Chunk | HostReport]:
    try:
        yield from deliveries
    except (InputError, *DAMAGE) as error:
        yield refuse(one_line(name), error)


def _logs_in(folder: Path, names: _Names) -> tuple[list[HostFiles], list[Member]]:
    logs = list(filter(is_log, files.in_folder(folder)))
    if not logs:
        raise InputError("no HTCondor logs in this folder")
    for member in logs:
        try:
            files.check_size(member)
        except InputError as error:
            member.error = str(error)
    return names.lay_out(logs, folder, named=True), logs


def _folder(folder: Path, names: _Names) -> Iterator[Chunk | HostReport]:
    yield from read_hosts(*_logs_in(folder, names), str(folder))


def _follow(hub: Hub, folder: Path, names: _Names, backfill: float) -> None:
    from condortui.sources.local import follow_folders  # Only following needs watchdog.

    try:
        hosts, _ = _logs_in(folder, names)
    except InputError as error:
        hub.put(refuse(one_line(str(folder)), error))
    else:
        follow_folders(hub, folder.absolute(), hosts, backfill)


def _files(paths: list[Path], stdin: bool, names: _Names) -> Iterator[Chunk | HostReport]:
    """Plain files that sit in one folder are one host's."""
    by_folder: dict[Path, list[Member]] = {}
    for path in [*paths, *[Path("stdin")] * stdin]:
        try:
            if "claim_id" in path.name:
                raise InputError("holds live secrets, and is never read")
            piped = path not in paths
            members, is_archive = files.of_stream("stdin", sys.stdin.buffer) if piped else files.of_file(path)
        except (InputError, *DAMAGE) as error:
            yield refuse(one_line(str(path)), error)
            continue
        if is_archive:
            yield from _guarded(str(path), _archive(path, members, names))
        else:
            by_folder.setdefault(Path("stdin") if piped else path.absolute().parent, []).extend(members)
    names.several = len(by_folder) > 1 or bool(names.taken)
    for folder, members in by_folder.items():
        alone = len(members) == 1 and not (names.several and daemon_of(log_of(members[0].path.name)[0]))
        hosts = names.lay_out(members, Path(members[0].path) if alone else folder, named=not alone)
        yield from read_hosts(hosts, members, str(members[0].path if alone else folder))


def _archive(path: Path, members: list[Member], names: _Names) -> Iterator[Chunk | HostReport]:
    if is_bundle(members):
        yield from read_bundle(members)
    elif logs := list(filter(is_log, members)):
        yield from read_hosts(names.lay_out(logs, Path(path.name.partition(".")[0]), named=False), logs, str(path))
    else:
        raise InputError("no HTCondor logs in this archive")
