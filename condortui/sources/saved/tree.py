"""Finds the files under a folder. Links are followed, but each real file and folder is found only once."""

import os
from collections import deque
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from condortui.model.logs.files import daemon_of, is_off_limits, log_of
from condortui.sources.saved import limits

_DEEPEST_SUBFOLDER = 6

_Identity = tuple[int, int]


class Found(NamedTuple):
    """A file or a folder, under one of its names."""

    path: PurePosixPath  # From the root.
    stat: os.stat_result
    through_link: bool


class Tree(NamedTuple):
    files: list[Found]  # In the order of their paths.
    unreadable: dict[PurePosixPath, OSError]  # Links that lead nowhere, and files that we may not look at.
    unlisted: dict[PurePosixPath, OSError]  # Subfolders.


def tree_under(root: Path) -> Tree:
    """Raises OSError if the root itself cannot be listed."""
    tree = Tree([], {}, {})
    # A link to a folder above the root would bring in all its neighbours.
    entered = {_identity(folder.stat()) for folder in root.resolve().parents}
    top = Found(PurePosixPath(), root.stat(), through_link=False)
    real, linked = deque([top]), deque[Found]()
    while real or linked:
        folder = (real or linked).popleft()  # Real folders go first, so that a host keeps its own name.
        if _identity(folder.stat) in entered and folder is not top:
            continue
        entered.add(_identity(folder.stat))
        try:
            entries = _entries(root, folder, tree.unreadable)
        except OSError as error:
            if folder is top:
                raise
            tree.unlisted[folder.path] = error
            continue
        for entry in entries:
            if S_ISREG(entry.stat.st_mode) and not is_off_limits(entry.path.name):
                tree.files.append(entry)
            elif S_ISDIR(entry.stat.st_mode) and len(entry.path.parts) <= _DEEPEST_SUBFOLDER:
                (linked if entry.through_link else real).append(entry)
        limits.check_count(len(tree.files))
        limits.check_count(len(entered))
    return tree._replace(files=sorted(each_once(tree.files), key=lambda file: (file.path.parent, file.path.name)))


def each_once(files: Iterable[Found]) -> list[Found]:
    """Of several names for one file, it keeps the one that says most: a daemon log's, and then the real one."""
    best: dict[_Identity, Found] = {}
    for file in files:
        rival = best.setdefault(_identity(file.stat), file)
        if rival is not file:
            best[_identity(file.stat)] = min(rival, file, key=_preference)
    return list(best.values())


def _preference(file: Found) -> tuple[bool, bool, PurePosixPath]:
    return daemon_of(log_of(file.path.name).log) is None, file.through_link, file.path


def _entries(root: Path, folder: Found, unreadable: dict[PurePosixPath, OSError]) -> list[Found]:
    found = []
    with os.scandir(root / folder.path) as listing:
        entries = sorted((entry for entry in listing if not entry.name.startswith(".")), key=lambda entry: entry.name)
    for entry in entries:
        path = folder.path / entry.name
        try:
            found.append(Found(path, entry.stat(), folder.through_link or entry.is_symlink()))
        except OSError as error:
            was_rotated_away = isinstance(error, FileNotFoundError) and not entry.is_symlink()
            if not was_rotated_away and not is_off_limits(entry.name):
                unreadable[path] = error
    return found


def _identity(stat: os.stat_result) -> _Identity:
    return stat.st_dev, stat.st_ino
