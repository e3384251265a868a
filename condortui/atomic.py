"""Replaces a file in one step."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_LONGEST_NAME = 100  # Of a temporary file, which must stay within the file system's limit.
_PERMISSIONS = 0o777
_NEW_FILE_MODE = 0o666
_PRIVATE_MODE = 0o600


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def make_private(stream: BinaryIO) -> None:
    """For a file that the shell has opened, as with `> pool.tar.gz`. A pipe or a device keeps its mode."""
    with suppress(OSError):  # It may have no descriptor, or be someone else's.
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            os.fchmod(stream.fileno(), _PRIVATE_MODE)


@contextmanager
def replacing(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """A reader, such as the textfile collector, sees the old file or the new, never half of one.

    Only its owner may read a private file, whatever the mode of the one that it replaces.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:  # /dev/stdout, or a pipe.
            yield stream
        return
    path = path.resolve()
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:_LONGEST_NAME]}.")
    try:
        with open(handle, "wb") as file:
            yield file
            file.flush()
            os.fchmod(handle, _PRIVATE_MODE if is_private else _mode_for(path))
            os.fsync(handle)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def _mode_for(path: Path) -> int:
    """The mode that a plain write would leave: the file's own, or the default for a new one."""
    if path.exists():
        return path.stat().st_mode & _PERMISSIONS
    umask = os.umask(0o022)  # The only way to read the umask is to set it.
    os.umask(umask)
    return _NEW_FILE_MODE & ~umask
