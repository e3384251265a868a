"""Saved files, wherever they sit: in a folder, in an archive, compressed, or on standard input."""

import io
import os
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from condortui.model.intake import InputError
from condortui.model.lengths import DAY
from condortui.model.logs.files import is_off_limits, log_of
from condortui.model.settings import MIB
from condortui.model.words import one_line
from condortui.sources.saved import limits
from condortui.sources.saved.mail import is_a_mail, text_of_mail
from condortui.sources.saved.tree import Found, tree_under
from condortui.sources.saved.unpacking import (
    DAMAGE,
    ArchiveStream,
    Budget,
    CheckedTarInfo,
    check_zip_entry,
    opened,
    refusing_damage,
)

_HEAD_SIZE = 32 * 1024
_TAR_READ_SIZE = 64 * 1024
_LATEST_FILE_TIME = 1e10  # A larger number of seconds would overflow the arithmetic on dates.
_NO_NAME = "unnamed"
_DAYS_PER_MONTH = 30.5

# Each kind of file is known by the bytes that it starts with, whatever its name is.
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
    is_a_mail: bool = False  # Then `head` and `blocks` give its decoded text.
    error: str | None = None  # Why it cannot be read, or cannot be read to its end.

    @property
    def log(self) -> str:
        """The name of the log that this file is part of: `StartLog` for `StartLog.old`."""
        return log_of(self.path.name).log

    def blocks(self) -> Iterator[bytes]:
        return iter([text_of_mail(b"".join(self._own_blocks()))]) if self.is_a_mail else self._own_blocks()

    def _own_blocks(self) -> Iterator[bytes]:
        with self.open_raw() as raw:
            if self.packed:
                yield from _blocks_up_to_damage(opened(raw)[0])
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
    try:
        tree = tree_under(root)
    except OSError as error:
        raise InputError(why(error)) from None
    # A subfolder is probably a host. Every host has a MasterLog, so an unreadable one shows it as failed.
    errors = tree.unreadable | {folder / "MasterLog": error for folder, error in tree.unlisted.items()}
    unreadable = [Member(path, 0, 0, io.BytesIO, error=why(error)) for path, error in errors.items()]
    return [*(of_found(root, file) for file in tree.files), *unreadable]


def of_found(root: Path, file: Found) -> Member:
    return _with_head(_on_disk(root / file.path, file.path, file.stat))


def of_file(path: Path) -> Contents:
    if not path.is_file():  # A pipe, as from <(ssh host cat ...), can be read only once.
        with path.open("rb") as pipe:
            return of_stream(path.name, pipe)
    return _contents(_on_disk(path, PurePosixPath(path.name), path.stat()))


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
    if member.packed:
        _with_head(member, Budget(member.size))


def mark_if_too_big(member: Member) -> None:
    """In a folder, a file that unpacks to too much is left out, and the others are read."""
    try:
        check_size(member)
    except InputError as error:
        member.error = str(error)


def _on_disk(path: Path, shown_as: PurePosixPath, stat: os.stat_result) -> Member:
    return Member(shown_as, _file_time(stat.st_mtime), stat.st_size, partial(_open_as_listed, path, stat))


def _open_as_listed(path: Path, stat: os.stat_result) -> IO[bytes]:
    """A log may rotate between being listed and being read. Its files then have older names, and the oldest is gone."""
    inode = stat.st_ino
    with suppress(FileNotFoundError):
        if file := _open_if_it_is(path, inode):
            return file
    listed = log_of(path.name)
    for other in path.parent.iterdir():
        part = log_of(other.name)
        if part.log == listed.log and part.order < listed.order:
            with suppress(OSError):
                if other.stat().st_ino == inode and (file := _open_if_it_is(other, inode)):
                    return file
    if listed.log == path.name or _is_unchanged(path.stat(), stat):
        return path.open("rb")  # It was replaced by a newer copy, or its file system has no lasting inode numbers.
    return io.BytesIO()  # Its name has passed to a file that is read in its own turn.


def _is_unchanged(now: os.stat_result, before: os.stat_result) -> bool:
    return (now.st_size, now.st_mtime) == (before.st_size, before.st_mtime)


def _open_if_it_is(path: Path, inode: int) -> IO[bytes] | None:
    file = path.open("rb")
    if os.fstat(file.fileno()).st_ino == inode:
        return file
    file.close()
    return None


def _file_time(seconds: float) -> float:
    return seconds if 0 <= seconds < _LATEST_FILE_TIME else time.time()


def _contents(file: Member) -> Contents:
    file = _with_head(file)
    if file.error:
        raise InputError(file.error)
    with refusing_damage():
        if file.head.startswith(_ZIP_STARTS):
            return _in_zip(file)
        if file.head.startswith(_TAR_MARK, _TAR_MARK_OFFSET):
            return _in_tar(file)
    check_size(file)
    return Contents([file], is_archive=False)


def _in_tar(archive: Member) -> Contents:
    """Goes through it once from start to end, to list and check it. Going back would mean unpacking it again."""
    budget = Budget(archive.size)
    kept_open = cache(lambda: tarfile.open(fileobj=archive.open_raw()))  # noqa: SIM115  The members are read later.
    members, folders = [], []
    with archive.open_raw() as raw:
        stream: Any = ArchiveStream(opened(raw)[0], budget)
        with tarfile.open(fileobj=stream, mode="r|", bufsize=_TAR_READ_SIZE, tarinfo=CheckedTarInfo) as tar:
            for count, entry in enumerate(tar, start=1):
                limits.check_count(count)
                budget.require_room_for(entry.size - _TAR_READ_SIZE)  # So much of it may be paid for already.
                if entry.issparse():  # Its holes are not in the stream.
                    budget.spend(entry.size)
                path = _path_of(entry.name)
                if entry.isdir():
                    folders.append(PurePosixPath(entry.name.lstrip("/")))
                elif entry.isfile() and not is_off_limits(path.name):
                    member = Member(path, _file_time(entry.mtime), entry.size, partial(_open_entry, lambda: tar, entry))
                    members.append(replace(_with_head(member, budget), open_raw=partial(_open_entry, kept_open, entry)))
        stream.read_to_the_end()
    return Contents(members, is_archive=True, folders=tuple(folders))


def _open_entry(tar: Callable[[], tarfile.TarFile], entry: tarfile.TarInfo) -> IO[bytes]:
    return tar().extractfile(entry) or io.BytesIO()


def _in_zip(archive: Member) -> Contents:
    zipped = zipfile.ZipFile(archive.open_raw())
    entries = zipped.infolist()
    limits.check_count(len(entries))
    budget = Budget(archive.size)
    budget.require_room_for(sum(entry.file_size for entry in entries))
    members, folders = [], []
    for entry in entries:
        check_zip_entry(entry)
        name = entry.filename.replace("\\", "/")
        with zipped.open(entry) as file:  # Opening compares the entry's name with its other copy, and reads no more.
            if name.endswith("/"):
                folders.append(PurePosixPath(name.lstrip("/")))
            elif not is_off_limits(_path_of(name).name):
                ArchiveStream(file, budget).read_to_the_end()
                member = Member(_path_of(name), _rough_time(entry), entry.file_size, partial(zipped.open, entry))
                members.append(_with_head(member, budget))
    return Contents(members, is_archive=True, folders=tuple(folders))


def _path_of(name_in_archive: str) -> PurePosixPath:
    path = PurePosixPath(name_in_archive.lstrip("/"))
    return path if path.name else PurePosixPath(_NO_NAME)


def _rough_time(entry: zipfile.ZipInfo) -> float:
    """A zip file may hold an impossible month or day, which `datetime` would refuse. A rough date is enough."""
    year, month, day, *_ = entry.date_time
    days_into_year = (month - 1) * _DAYS_PER_MONTH + day
    return datetime(year, 1, 1).timestamp() + days_into_year * DAY


def _with_head(member: Member, budget: Budget | None = None) -> Member:
    """Fills in `head` and `packed`, or else `error`. With a budget, a compressed file is charged to it in full."""
    try:
        with member.open_raw() as raw:
            file, member.packed = opened(raw)
            member.head = file.read1(_HEAD_SIZE) if member.packed else file.read(_HEAD_SIZE)
            if budget and member.packed:
                budget.spend_on(member.head)
                with suppress(*DAMAGE):  # Damage is reported later, after the lines before it have been read.
                    for block in _blocks_up_to_damage(file):
                        budget.spend_on(block)
            if not member.packed and is_a_mail(member.head):
                _open_mail(member, file)
    except DAMAGE as error:
        member.error = why_not_read(member, error)
    return member


def _open_mail(member: Member, rest: IO[bytes] | io.BufferedIOBase) -> None:
    try:
        limits.check_mail(member.size)
        member.is_a_mail, member.head = True, text_of_mail(member.head + rest.read())[:_HEAD_SIZE]
    except InputError as error:
        member.error = str(error)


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
