"""Unpacks compressed files and archives, within the limits, and without passing over any damage."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

from condortui.model.intake import InputError
from condortui.model.settings import MIB
from condortui.model.words import brief, one_line
from condortui.sources.saved import limits

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
"""What reading a damaged, clipped or encrypted file raises."""

# Each kind of file is known by the bytes that it starts with, whatever its name is.
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP_ENTRY_MARK = b"PK\x01\x02"


def opened(raw: Any) -> tuple[io.BufferedIOBase, bool]:
    """The file's content, and whether it was compressed. It never seeks, because in an archive that is slow."""
    buffered = io.BufferedReader(raw)
    start = buffered.peek()
    for mark, unpacker in _UNPACKERS.items():
        if start.startswith(mark):
            return unpacker(buffered), True
    return buffered, False


class Budget:
    """Refuses a compression bomb before any of it is parsed. Lines count too, because each takes time to parse."""

    def __init__(self, packed_size: int) -> None:
        self._most_bytes = limits.unpacked_limit(packed_size)
        self._packed_size = packed_size
        self._bytes = 0
        self._lines = 0

    def require_room_for(self, size: int) -> None:
        if self._bytes + size > self._most_bytes:
            raise _too_much(f"{self._most_bytes // MIB:,} MiB")

    def spend(self, size: int, lines: int = 0) -> None:
        self.require_room_for(size)
        self._bytes += size
        self._lines += lines
        most_lines = limits.line_limit(self._packed_size, self._bytes)
        if self._lines > most_lines:
            raise _too_much(f"{most_lines:,} very short lines")

    def spend_on(self, block: bytes) -> None:
        self.spend(len(block), block.count(b"\n"))


def _too_much(limit: str) -> InputError:
    return InputError(f"it unpacks to more than {limit}, which is the limit for a file of its size")


class ArchiveStream:
    """An archive's own bytes, charged to a budget. Damage here is the archive's, and never that of a file in it."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase, budget: Budget) -> None:
        self._file = file
        self._budget = budget

    def read(self, size: int) -> bytes:
        with refusing_damage():
            block = self._file.read(size)
        self._budget.spend_on(block)
        return block

    def read_to_the_end(self) -> None:
        """A checksum comes after the data, and is compared only once it is reached."""
        while self.read(MIB):
            pass


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Nothing says which of a damaged archive's files are missing or wrong, so none of them is read."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            "this archive is damaged, or a file's name is not UTF-8. Unpack it, and name the folder"
        ) from None
    except RuntimeError as error:  # A zip file needs a password, or was packed in a way that Python does not know.
        raise InputError(f"cannot unpack this archive: {_in_brief(error)}. Unpack it, and name the folder") from None
    except (*DAMAGE, ValueError, OverflowError, IndexError) as error:  # A header with a wrong number gives these three.
        reason = "its end is missing" if isinstance(error, EOFError) else _in_brief(error)
        raise InputError(
            f"this archive is damaged: {reason}. Copy it again, or unpack what is left and name the folder"
        ) from None


def _in_brief(error: Exception) -> str:
    return one_line(brief(str(error), 160)).rstrip(".")


class CheckedTarInfo(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the end of the archive, and says nothing of the files after it."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
        try:
            entry = super().fromtarfile(tar)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]  # This is the true end.
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(error) from None
        if entry.size < 0:
            raise tarfile.ReadError("a file has a negative size")
        return entry


def check_zip_entry(entry: zipfile.ZipInfo) -> None:
    """A zip file's index has no checksum. With one wrong length in it, an entry swallows those that follow."""
    if _ZIP_ENTRY_MARK in entry.comment or _ZIP_ENTRY_MARK in entry.extra:
        raise zipfile.BadZipFile("its list of files is broken")
