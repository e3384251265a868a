"""Turns what the user named into running sources."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

from condortui.model.logs.files import daemon_of
from condortui.model.settings import HostSettings, Settings
from condortui.model.words import one_line
from condortui.sources.follow.backfill import backfill_bytes
from condortui.sources.hub import Hub
from condortui.sources.saved.paths import HostNames, follow_folder, read_files, read_folder
from condortui.sources.saved.replay import recording, replay
from condortui.sources.targets import Target, parse_targets

_FILE_ENDINGS = (".log", ".txt", ".gz", ".tgz", ".tar", ".zip", ".xz", ".bz2", ".old", ".json", ".xml", ".eml")


@dataclass
class Plan:
    """Everything that is to be read."""

    label: str = ""
    demo: bool = False
    paths: list[Path] = field(default_factory=list)
    stdin: bool = False
    targets: list[Target] = field(default_factory=list)
    hosts: Mapping[str, HostSettings] = field(default_factory=dict)  # By pattern.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def add(self, source: str) -> None:
        """A name that exists on disk, or that looks like a file, is a path. Any other name is a host."""
        path = Path(source).expanduser() if source.startswith("~/") else Path(source)
        if source == "-":
            self.stdin = True
        elif source and (os.path.lexists(path) or _looks_like_a_file(source)):
            self.paths.append(path)
        else:
            self.targets += parse_targets(source)

    def discover(self, source: str) -> None:
        """Adds a central manager. It goes first, because a host that is named twice keeps its first entry."""
        managers = [replace(target, discover=True) for target in parse_targets(source)]
        self.targets = managers + self.targets

    @property
    def is_empty(self) -> bool:
        return not (self.demo or self.paths or self.stdin or self.targets)


def _looks_like_a_file(source: str) -> bool:
    before_colon, _, _ = source.partition(":")  # In `ep2:/scratch/log`, the path is on the other host.
    return "/" in before_colon or before_colon.endswith(_FILE_ENDINGS) or bool(daemon_of(source))


def start(plan: Plan, settings: Settings, follow: bool, interactive: bool = False) -> Hub:
    """With `follow`, folders and hosts are read until the hub closes. With `interactive`, a login may ask the user."""
    if plan.demo:
        return _start_demo(plan, follow)
    plan = replace(plan, paths=_each_once(plan.paths))
    folders = [path for path in plan.paths if os.path.isdir(path)]
    is_live = bool(plan.targets) or (follow and bool(folders))
    hub = Hub(plan.label, "live" if is_live else "saved")
    _start_paths(hub, plan, folders, settings, follow)
    if plan.targets:
        from condortui.sources.ssh.fleet import Fleet  # Imported late, because paramiko takes 0.1 s to import.

        Fleet(hub, plan, settings, follow, interactive).start()
    return hub


def _each_once(paths: list[Path]) -> list[Path]:
    """A glob such as `logs/*` may name one folder twice, through a link. Its real name is the one that is kept."""
    by_target: dict[str, Path] = {}
    for path in sorted(paths, key=os.path.islink):
        by_target.setdefault(os.path.realpath(path), path)
    kept = set(by_target.values())
    return [path for path in dict.fromkeys(paths) if path in kept]


def _start_demo(plan: Plan, follow: bool) -> Hub:
    hub = Hub(plan.label or "demo", "recording")
    if follow:
        hub.start("demo", partial(replay, hub, recording()))
    else:
        hub.start("demo", partial(hub.put_all, recording()))
    return hub


def _start_paths(hub: Hub, plan: Plan, folders: list[Path], settings: Settings, follow: bool) -> None:
    source_count = len(plan.paths) + len(plan.targets)
    if plan.stdin:
        source_count += 1
    names = HostNames(several_sources=source_count > 1)
    from_files = read_files([path for path in plan.paths if path not in folders], plan.stdin, names)
    if follow:
        backfill = backfill_bytes(settings.caps)
        for folder in folders:
            hub.start(one_line(str(folder)), partial(follow_folder, hub, folder, names, backfill))
        hub.start("files", partial(hub.put_all, from_files))
    else:
        from_folders = [read_folder(folder, names) for folder in folders]
        hub.fed = chain(*from_folders, from_files)
