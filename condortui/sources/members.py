"""Saved files, wherever they sit: in a folder, in an archive, compressed, or on standard input."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from condortui.model.files import is_off_limits, log_of
from condortui.model.intake import InputError
from condortui.model.settings import MIB
from condortui.model.words import one_line
from condortui.sources import limits

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
"""What reading a damaged, clipped or encrypted file raises."""

_HEAD_SIZE = 32 * 1024
_DEEPEST_SUBFOLDER = 6
_SECONDS_PER_DAY = 86400
_DAYS_PER_MONTH = 30.5

# Each kind of file is known by the bytes that it starts with, whatever its name is.
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_MARK = b"ustar"
_TAR_MARK_OFFSET = 257

Opener = Callable[[], IO[bytes]]


@dataclass(slots=True, eq=False)
class Member:
    """One saved file."""

    path: PurePosixPath
    mtime: float
    size: int  # As stored, so before unpacking.
    open_raw: Opener
    head: bytes = b""  # The first bytes, after unpacking.
    packed: bool = False
    error: str | None = None  # Why it cannot be read, or cannot be read to its end.

    @property
    def log(self) -> str:
        """The name of the log that this file is part of: `StartLog` for `StartLog.old`."""
        return log_of(self.path.name).log

    def blocks(self) -> Iterator[bytes]:
        with self.open_raw() as raw:
            if self.packed:
                yield from _blocks_up_to_damage(_unpacked(raw))
            else:
                yield from iter(partial(raw.read, MIB), b"")


class Contents(NamedTuple):
    """The files in an archive, or else the one file itself."""

    members: list[Member]
    is_archive: bool
    folders: tuple[PurePosixPath, ...] = ()  # Those that the archive lists, which may be empty.


def why(error: BaseException) -> str:
    """The error in one line, without the error number and file name that Python adds."""
    return one_line(getattr(error, "strerror", None) or str(error) or type(error).__name__)


def why_not_read(member: Member, error: BaseException) -> str:
    """An error with no number comes from unpacking the file, and not from the system."""
    if not member.packed or getattr(error, "errno", None):
        return why(error)
    return "it is damaged: its end is missing" if isinstance(error, EOFError) else f"it is damaged: {why(error)}"


def in_folder(root: Path) -> list[Member]:
    members = []

    def note_unreadable_folder(error: OSError) -> None:
        folder = Path(error.filename)
        if folder == root:
            raise InputError(why(error))
        # The subfolder is probably a host. Every host has a MasterLog, so an unreadable one shows it as failed.
        path = PurePosixPath(folder.relative_to(root), "MasterLog")
        members.append(Member(path, mtime=0, size=0, open_raw=io.BytesIO, error=why(error)))

    for folder, subfolders, names in os.walk(root, onerror=note_unreadable_folder, followlinks=True):
        here = Path(folder).relative_to(root)
        # os.walk enters only the subfolders that are left in this list.
        if len(here.parts) < _DEEPEST_SUBFOLDER:
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        else:
            subfolders.clear()
        for name in sorted(names):
            path = Path(folder, name)
            if not is_off_limits(name) and path.is_file():
                members.append(_with_head(_on_disk(path, PurePosixPath(here, name))))
        _check_count(len(members))
    return members


def of_file(path: Path) -> Contents:
    if not path.is_file():  # A pipe, as from <(ssh host cat ...), can be read only once.
        with path.open("rb") as pipe:
            return of_stream(path.name, pipe)
    return _contents(_on_disk(path, PurePosixPath(path.name)))


def of_stream(name: str, stream: IO[bytes]) -> Contents:
    data = bytearray()
    while block := stream.read(MIB):
        data += block
        has_endless_line = len(block) == MIB and b"\n" not in block
        if len(data) > limits.STREAM or has_endless_line:
            raise InputError(
                f"this is too much for a pipe. The limits are {limits.STREAM // MIB:,} MiB in all, and 1 MiB in a line"
            )
    return _contents(Member(PurePosixPath(name), time.time(), len(data), partial(io.BytesIO, bytes(data))))


def check_size(member: Member) -> None:
    """Raises if the file is compressed, and unpacks to too much."""
    _UnpackingBudget(member.size).spend_on_unpacking(member)


def _on_disk(path: Path, shown_as: PurePosixPath) -> Member:
    stat = path.stat()
    return Member(shown_as, stat.st_mtime, stat.st_size, lambda: path.open("rb"))


def _contents(file: Member) -> Contents:
    file = _with_head(file)
    if file.error:
        raise InputError(file.error)
    if file.head.startswith(_ZIP_STARTS):
        return _in_zip(file)
    if file.head.startswith(_TAR_MARK, _TAR_MARK_OFFSET):
        return _in_tar(file)
    check_size(file)
    return Contents([file], is_archive=False)


def _in_tar(archive: Member) -> Contents:
    tar = tarfile.open(fileobj=archive.open_raw())  # noqa: SIM115  It stays open while its members are read.
    budget = _UnpackingBudget(archive.size)

    def open_entry(entry: tarfile.TarInfo) -> IO[bytes]:
        return tar.extractfile(entry) or io.BytesIO()

    members = []
    for count, entry in enumerate(tar, start=1):
        _check_count(count)
        budget.spend(entry.size)
        path = PurePosixPath(entry.name.lstrip("/"))
        if entry.isfile() and not is_off_limits(path.name):
            member = _with_head(Member(path, entry.mtime, entry.size, partial(open_entry, entry)))
            budget.spend_on_unpacking(member)
            members.append(member)
    folders = tuple(PurePosixPath(entry.name.lstrip("/")) for entry in tar if entry.isdir())
    return Contents(members, is_archive=True, folders=folders)


def _in_zip(archive: Member) -> Contents:
    zipped = zipfile.ZipFile(archive.open_raw())
    entries = zipped.infolist()
    _check_count(len(entries))
    budget = _UnpackingBudget(archive.size)
    budget.spend(sum(entry.file_size for entry in entries))
    members = []
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
        if not entry.is_dir() and not is_off_limits(path.name):
            member = _with_head(Member(path, _rough_time(entry), entry.file_size, partial(zipped.open, entry)))
            budget.spend_on_unpacking(member)
            members.append(member)
    folders = tuple(PurePosixPath(entry.filename.lstrip("/")) for entry in entries if entry.filename.endswith("/"))
    return Contents(members, is_archive=True, folders=folders)


def _rough_time(entry: zipfile.ZipInfo) -> float:
    """A zip file may hold an impossible month or day, which `datetime` would refuse. A rough date is enough."""
    year, month, day, *_ = entry.date_time
    days_into_year = (month - 1) * _DAYS_PER_MONTH + day
    return datetime(year, 1, 1).timestamp() + days_into_year * _SECONDS_PER_DAY


class _UnpackingBudget:
    """Refuses a compression bomb before any of it is parsed."""

    def __init__(self, packed_size: int) -> None:
        self._limit = limits.unpacked_limit(packed_size)
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self._limit:
            raise InputError(
                f"it unpacks to more than {self._limit // MIB:,} MiB, which is the limit for a file of its size"
            )

    def spend_on_unpacking(self, member: Member) -> None:
        if member.packed:
            with suppress(*DAMAGE):  # Damage is reported later, after the lines before it have been read.
                for block in member.blocks():
                    self.spend(len(block))


def _check_count(count: int) -> None:
    if count > limits.MEMBERS:
        raise InputError(f"it holds more than {limits.MEMBERS:,} files, which is the limit")


def _with_head(member: Member) -> Member:
    """Fills in `head` and `packed`, or else `error`."""
    try:
        with member.open_raw() as raw:
            start = raw.read(_HEAD_SIZE)
            member.packed = start.startswith(tuple(_UNPACKERS))
            if member.packed:
                raw.seek(0)
                member.head = _unpacked(raw).read1(_HEAD_SIZE)
            else:
                member.head = start
    except DAMAGE as error:
        member.error = why_not_read(member, error)
    return member


def _blocks_up_to_damage(file: io.BufferedIOBase) -> Iterator[bytes]:
    """`read` drops all that it has unpacked when it meets damage, so a block is put together from small reads."""
    block = bytearray()
    try:
        while piece := file.read1(MIB - len(block)):
            block += piece
            if len(block) == MIB:
                yield bytes(block)
                block.clear()
    except DAMAGE:
        yield bytes(block)
        raise
    yield bytes(block)


def _unpacked(raw: IO[bytes]) -> Any:
    start = raw.read(max(map(len, _UNPACKERS)))
    raw.seek(0)
    unpacker = next(unpacker for mark, unpacker in _UNPACKERS.items() if start.startswith(mark))
    return unpacker(raw)
