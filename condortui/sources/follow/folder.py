"""A folder of logs, here or on another host."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from condortui.sources.saved.tree import Found, each_once


class Stat(NamedTuple):
    size: int
    mtime: float


class Span(NamedTuple):
    name: str
    offset: int
    length: int


class Folder(Protocol):
    def listing(self) -> dict[str, Stat]:
        """The regular files, by name."""
        ...

    def read(self, spans: list[Span]) -> list[bytes | OSError]:
        """One reply for each span: its bytes, or the file's error. It raises only if the whole folder is lost."""
        ...


class LocalFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def listing(self) -> dict[str, Stat]:
        files = []
        with os.scandir(self.path) as entries:
            for entry in entries:
                try:
                    if entry.is_file():
                        files.append((entry, entry.stat()))
                except OSError as error:
                    # The file was rotated away while the folder was being listed, or it is a link that leads nowhere.
                    if not isinstance(error, FileNotFoundError) and not entry.is_symlink():
                        raise
        if any(entry.is_symlink() or stat.st_nlink > 1 for entry, stat in files):  # Rare, and slow to sort out.
            found = (Found(PurePosixPath(entry.name), stat, entry.is_symlink()) for entry, stat in files)
            kept = {file.path.name for file in each_once(found)}
            files = [(entry, stat) for entry, stat in files if entry.name in kept]
        return {entry.name: Stat(stat.st_size, stat.st_mtime) for entry, stat in files}

    def read(self, spans: list[Span]) -> list[bytes | OSError]:
        return [self._read(span) for span in spans]

    def _read(self, span: Span) -> bytes | OSError:
        try:
            with (self.path / span.name).open("rb") as file:
                file.seek(span.offset)
                return file.read(span.length)
        except OSError as error:
            return error
