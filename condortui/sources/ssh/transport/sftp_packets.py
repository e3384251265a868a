"""The packets of SFTP version 3, as far as reading needs them. The numbers are the protocol's own."""

import errno
import os
import stat
import struct
from enum import IntEnum
from typing import NamedTuple

from condortui.sources.follow.folder import Stat

VERSION = 3
LENGTH_SIZE = 4  # A packet, and a string in it, starts with its length in this many bytes.
NOT_SFTP = "the host sent something that is not SFTP"

_UINT32 = struct.Struct(">I")
_UINT64 = struct.Struct(">Q")
_KIND_AND_ID = struct.Struct(">BI")

_OPEN_FOR_READING = 0x1
_NO_ATTRIBUTES = 0x0

# A file's attributes start with flags that say which fields follow.
_HAS_SIZE = 0x1
_HAS_OWNER_AND_GROUP = 0x2
_HAS_MODE = 0x4
_HAS_TIMES = 0x8
_HAS_EXTENSIONS = 0x80000000


class PacketKind(IntEnum):
    INIT = 1
    VERSION = 2
    OPEN = 3
    CLOSE = 4
    READ = 5
    OPENDIR = 11
    READDIR = 12
    STAT = 17
    STATUS = 101
    HANDLE = 102
    DATA = 103
    NAME = 104
    ATTRS = 105


class StatusCode(IntEnum):
    END_OF_FILE = 1
    NO_SUCH_FILE = 2
    PERMISSION_DENIED = 3


_ERRNOS: dict[int, int] = {StatusCode.NO_SUCH_FILE: errno.ENOENT, StatusCode.PERMISSION_DENIED: errno.EACCES}


class Packet(NamedTuple):
    """A request or a reply, without its length and id. The body of a HANDLE reply is sent back as it is."""

    kind: int
    body: bytes

    @property
    def status(self) -> int:
        """For a STATUS reply."""
        return int.from_bytes(self.body[: _UINT32.size])

    @property
    def error(self) -> OSError:
        """For a STATUS reply."""
        code = _ERRNOS.get(self.status, errno.EIO)
        return OSError(code, os.strerror(code))

    @property
    def data(self) -> bytes:
        """For a DATA reply."""
        return self.body[LENGTH_SIZE:]


class Attributes(NamedTuple):
    mode: int
    stat: Stat


def encode(kind: int, request_id: int, body: bytes) -> bytes:
    return _string(_KIND_AND_ID.pack(kind, request_id) + body)


def decode(data: bytes) -> tuple[int, Packet]:
    """The id of the request that this answers, and the reply. `data` is without its length."""
    if len(data) < _KIND_AND_ID.size:
        raise ConnectionError(NOT_SFTP)
    kind, request_id = _KIND_AND_ID.unpack_from(data)
    return request_id, Packet(kind, data[_KIND_AND_ID.size :])


# In the first packet of each side, the version stands in the place of the id.
CLIENT_GREETING = _UINT32.pack(_KIND_AND_ID.size) + _KIND_AND_ID.pack(PacketKind.INIT, VERSION)
SERVER_GREETING_START = _KIND_AND_ID.pack(PacketKind.VERSION, VERSION)


def open_folder(path: bytes) -> Packet:
    return Packet(PacketKind.OPENDIR, _string(path))


def read_folder(handle: bytes) -> Packet:
    return Packet(PacketKind.READDIR, handle)


def open_file(path: bytes) -> Packet:
    return Packet(PacketKind.OPEN, _string(path) + _UINT32.pack(_OPEN_FOR_READING) + _UINT32.pack(_NO_ATTRIBUTES))


def read_file(handle: bytes, offset: int, length: int) -> Packet:
    return Packet(PacketKind.READ, handle + _UINT64.pack(offset) + _UINT32.pack(length))


def stat_file(path: bytes) -> Packet:
    return Packet(PacketKind.STAT, _string(path))


def close(handle: bytes) -> Packet:
    return Packet(PacketKind.CLOSE, handle)


def parse_names(body: bytes) -> dict[str, Attributes]:
    """The files in one NAME reply."""
    fields = _Fields(body)
    files = {}
    for _ in range(fields.number()):
        name = os.fsdecode(fields.string())
        fields.string()  # The line that `ls -l` would print.
        files[name] = fields.attributes()
    return files


def parse_attributes(body: bytes) -> Attributes:
    return _Fields(body).attributes()


def _string(data: bytes) -> bytes:
    return _UINT32.pack(len(data)) + data


class _Fields:
    """Takes the fields of a body one after another."""

    __slots__ = ("_body", "_position")

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._position = 0

    def number(self, layout: struct.Struct = _UINT32) -> int:
        try:
            (number,) = layout.unpack_from(self._body, self._position)
        except struct.error:
            raise ConnectionError(NOT_SFTP) from None
        self._position += layout.size
        return int(number)

    def string(self) -> bytes:
        length = self.number()
        start = self._position
        self._position += length
        return self._body[start : self._position]

    def attributes(self) -> Attributes:
        size = mtime = 0
        mode = stat.S_IFREG
        flags = self.number()
        if flags & _HAS_SIZE:
            size = self.number(_UINT64)
        if flags & _HAS_OWNER_AND_GROUP:
            self._position += 2 * _UINT32.size
        if flags & _HAS_MODE:
            mode = self.number()
        if flags & _HAS_TIMES:
            self._position += _UINT32.size  # The time of the last access comes first.
            mtime = self.number()
        if flags & _HAS_EXTENSIONS:
            for _ in range(self.number()):
                self.string()  # The name of the extension.
                self.string()  # Its value.
        return Attributes(mode, Stat(size, mtime))
