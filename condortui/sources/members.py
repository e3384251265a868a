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
from typing import IO, Any

from condortui.model.files import is_off_limits
from condortui.model.intake import InputError
from condortui.model.settings import MIB
from condortui.model.words import one_line
from condortui.sources import limits

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
"""What reading a damaged, clipped or encrypted file raises."""

_HEAD = 32 * 1024
_DEPTH = 6
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}

Opener = Callable[[], IO[bytes]]


@dataclass(slots=True, eq=False)
class Member:
    path: PurePosixPath
    mtime: float
    size: int
    open_raw: Opener
    head: bytes = b""
    packed: bool = False
    error: str | None = None

    def blocks(self) -> Iterator[bytes]:
        with self.open_raw() as raw:
            file = _unpacker(raw) if self.packed else raw
            while block := file.read(MIB):
                yield block


def why(error: BaseException) -> str:
    return one_line(getattr(error, "strerror", None) or str(error) or type(error).__name__)


def in_folder(root: Path) -> list[Member]:
    members = []

    def refuse(error: OSError) -> None:
        if Path(error.filename) == root:
            raise InputError(why(error))
        members.append(
            Member(
                PurePosixPath(Path(error.filename).relative_to(root), "MasterLog"), 0, 0, io.BytesIO, error=why(error)
            )
        )

    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder).relative_to(root)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and len(here.parts) < _DEPTH)
        for name in sorted(names):
            if not is_off_limits(name) and (path := Path(folder, name)).is_file():
                stat = path.stat()
                members.append(
                    _looked_at(Member(PurePosixPath(here, name), stat.st_mtime, stat.st_size, _opener(path)))
                )
        _check_count(len(members))
    return members


def of_file(path: Path) -> tuple[list[Member], bool]:
    """The file or, if it is an archive, what is in it."""
    if not path.is_file():  # A pipe, as from <(ssh host cat ...), can be read only once.
        with path.open("rb") as pipe:
            return of_stream(path.name, pipe)
    return _of(Member(PurePosixPath(path.name), path.stat().st_mtime, path.stat().st_size, _opener(path)))


def of_stream(name: str, stream: IO[bytes]) -> tuple[list[Member], bool]:
    data = bytearray()
    while block := stream.read(MIB):
        data += block
        if len(data) > limits.STREAM or (len(block) == MIB and b"\n" not in block):
            raise InputError(f"over the limits for a pipe: {limits.STREAM // MIB:,} MiB in all, 1 MiB in a line")
    return _of(Member(PurePosixPath(name), time.time(), len(data), partial(io.BytesIO, bytes(data))))


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _of(member: Member) -> tuple[list[Member], bool]:
    if _looked_at(member).error:
        raise InputError(member.error)
    if member.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _in_zip(member), True
    if member.head[257:262] == b"ustar":
        return _in_tar(member), True
    _Budget(member.size).spend(member)
    return [member], False


def _in_tar(archive: Member) -> list[Member]:
    tar = tarfile.open(fileobj=archive.open_raw())  # noqa: SIM115  It stays open while its members are read.
    members, budget = [], _Budget(archive.size)

    def opener(info: tarfile.TarInfo) -> IO[bytes]:
        return tar.extractfile(info) or io.BytesIO()

    for count, info in enumerate(tar, 1):
        _check_count(count)
        member = Member(PurePosixPath(info.name.lstrip("/")), info.mtime, info.size, partial(opener, info))
        budget.take(info.size)
        if info.isfile() and not is_off_limits(member.path.name):
            members.append(_looked_at(member))
            budget.spend(member)
    return members


def _in_zip(archive: Member) -> list[Member]:
    zipped = zipfile.ZipFile(archive.open_raw())
    _check_count(len(zipped.infolist()))
    members, budget = [], _Budget(archive.size)
    budget.take(sum(info.file_size for info in zipped.infolist()))
    for info in zipped.infolist():
        path = PurePosixPath(info.filename.replace("\\", "/").lstrip("/"))
        if not info.is_dir() and not is_off_limits(path.name):
            year, month, day = info.date_time[:3]
            mtime = datetime(year, 1, 1).timestamp() + ((month - 1) * 30.5 + day) * 86400
            members.append(_looked_at(Member(path, mtime, info.file_size, partial(zipped.open, info))))
            budget.spend(members[-1])
    return members


class _Budget:
    """Refuses a compression bomb before any of it is parsed."""

    def __init__(self, packed: int) -> None:
        self._limit = self._left = limits.unpacked_limit(packed)

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(f"unpacks to more than {self._limit // MIB:,} MiB, the limit for a file of its size")

    def spend(self, member: Member) -> None:
        if member.packed:
            with suppress(*DAMAGE):  # Reading it for real reports the damage, after the lines before it.
                for block in member.blocks():
                    self.take(len(block))


def check_size(member: Member) -> None:
    _Budget(member.size).spend(member)


def _check_count(count: int) -> None:
    if count > limits.MEMBERS:
        raise InputError(f"holds more than {limits.MEMBERS:,} files, the limit")


def _looked_at(member: Member) -> Member:
    try:
        with member.open_raw() as raw:
            member.head = raw.read(_HEAD)
            if member.head.startswith(tuple(_UNPACKERS)):
                raw.seek(0)
                member.packed, member.head = True, b""
                member.head = _unpacker(raw).read1(_HEAD)
    except DAMAGE as error:
        member.error = why(error)
    return member


def _unpacker(raw: IO[bytes]) -> Any:
    start = raw.read(6)
    raw.seek(0)
    return next(unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic))(raw)
