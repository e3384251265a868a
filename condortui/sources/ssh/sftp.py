"""A read-only SFTP client that sends its requests in batches.

paramiko's own takes four round trips for each file, four times the CPU, and fails on a login banner.
"""

import errno
import os
import stat
import struct
from collections.abc import Iterable
from itertools import count

from condortui.sources.folder import Span, Stat
from condortui.sources.ssh.connection import Pipe

_INIT, _VERSION, _OPEN, _CLOSE, _READ, _OPENDIR, _READDIR, _STAT = 1, 2, 3, 4, 5, 11, 12, 17
_STATUS, _HANDLE, _DATA, _NAME, _ATTRS = 101, 102, 103, 104, 105
_EOF = 1
_ERRNOS = {2: errno.ENOENT, 3: errno.EACCES}
_PIECE = 32 * 1024  # Every server grants this much in one read.
_OPEN_AT_ONCE = 64
_LONGEST_PACKET = 1 << 20
_LONGEST_LISTING = 64 << 20

Reply = tuple[int, bytes]


class FolderError(Exception):
    """The connection is fine, but the folder cannot be listed."""


class Sftp:
    def __init__(self, pipe: Pipe, timeout: float) -> None:
        self._pipe = pipe
        self._buffer = bytearray()
        self._ids = count(1)
        pipe.settimeout(timeout)
        pipe.sendall(struct.pack(">IBI", 5, _INIT, 3))
        # A shell's start-up files may print a banner first.
        while (at := self._buffer.find(struct.pack(">BI", _VERSION, 3), 4)) < 0:
            if len(self._buffer) > _LONGEST_PACKET:
                raise ConnectionError("the host does not speak SFTP")
            self._receive()
        del self._buffer[: at - 4]
        self._packet()

    def ask(self, requests: Iterable[tuple[int, bytes]]) -> list[Reply]:
        """One round trip."""
        numbered = {next(self._ids) & 0xFFFFFFFF: request for request in requests}
        if not numbered:
            return []
        self._pipe.sendall(
            b"".join(struct.pack(">IBI", len(body) + 5, kind, id_) + body for id_, (kind, body) in numbered.items())
        )
        replies: dict[int, Reply] = {}
        while len(replies) < len(numbered):
            packet = self._packet()
            if (id_ := int.from_bytes(packet[1:5])) in numbered:
                replies[id_] = packet[0], packet[5:]
        return [replies[id_] for id_ in numbered]

    def _packet(self) -> bytes:
        while len(self._buffer) < 4 or len(self._buffer) < 4 + int.from_bytes(self._buffer[:4]):
            if int.from_bytes(self._buffer[:4].ljust(4, b"\0")) > _LONGEST_PACKET:
                raise ConnectionError("the host sent something that is not SFTP")
            self._receive()
        end = 4 + int.from_bytes(self._buffer[:4])
        packet = bytes(self._buffer[4:end])
        del self._buffer[:end]
        return packet

    def _receive(self) -> None:
        if not (data := self._pipe.recv(1 << 18)):
            raise ConnectionError("the connection closed")
        self._buffer += data


class SftpFolder:
    """Holds no file open between calls: on Windows that would block rotation."""

    def __init__(self, sftp: Sftp, path: str) -> None:
        self._sftp = sftp
        self._path = os.fsencode(path.removeprefix("~/"))
        self._pages: list[bytes] = []
        self._files: dict[str, Stat] = {}
        self._links: list[str] = []

    def listing(self) -> dict[str, Stat]:
        ((kind, handle),) = self._sftp.ask([(_OPENDIR, _string(self._path))])
        if kind != _HANDLE:
            raise FolderError(_error(handle).strerror)
        # As many pages as last time, and the close, go in one round trip. More pages mean starting again.
        wanted = len(self._pages) + 1 if self._pages else 4
        while (replies := self._sftp.ask([*[(_READDIR, handle)] * wanted, (_CLOSE, handle)]))[-2][0] == _NAME:
            ((kind, handle),) = self._sftp.ask([(_OPENDIR, _string(self._path))])
            if kind != _HANDLE or sum(len(body) for _, body in replies) > _LONGEST_LISTING or wanted > 4000:
                raise FolderError("it holds too many files")
            wanted *= 4
        if (pages := [body for kind, body in replies if kind == _NAME]) != self._pages:
            self._pages = pages
            self._parse(pages)
        if not self._links:
            return self._files
        stats = self._sftp.ask((_STAT, self._name(link)) for link in self._links)
        targets = {
            link: _attributes(body, 0) for link, (kind, body) in zip(self._links, stats, strict=True) if kind == _ATTRS
        }
        return self._files | {link: info for link, (mode, info, _) in targets.items() if stat.S_ISREG(mode)}

    def read(self, spans: list[Span]) -> list[bytes | OSError]:
        return [
            reply for at in range(0, len(spans), _OPEN_AT_ONCE) for reply in self._read(spans[at : at + _OPEN_AT_ONCE])
        ]

    def _read(self, spans: list[Span]) -> list[bytes | OSError]:
        wanted = [span for span in spans if span.length]
        opened = self._sftp.ask((_OPEN, self._name(span.name) + struct.pack(">II", 1, 0)) for span in wanted)
        requests = []
        for span, (kind, handle) in zip(wanted, opened, strict=True):
            if kind == _HANDLE:
                requests += [(_READ, handle + struct.pack(">QI", at, size)) for at, size in _pieces(span)]
                requests.append((_CLOSE, handle))
        replies, handles = iter(self._sftp.ask(requests)), iter(opened)
        results: list[bytes | OSError] = []
        for span in spans:
            kind, body = next(handles) if span.length else (0, b"")
            if kind == _HANDLE:
                results.append(_joined([(size, next(replies)) for _, size in _pieces(span)]))
                next(replies)
            else:
                results.append(_error(body) if span.length else b"")
        return results

    def _name(self, name: str) -> bytes:
        return _string(self._path + b"/" + os.fsencode(name))

    def _parse(self, pages: list[bytes]) -> None:
        self._files, self._links = {}, []
        try:
            for page in pages:
                at = 4
                for _ in range(int.from_bytes(page[:4])):
                    end = at + 4 + struct.unpack_from(">I", page, at)[0]
                    name = os.fsdecode(page[at + 4 : end])
                    mode, info, at = _attributes(page, end + 4 + struct.unpack_from(">I", page, end)[0])
                    if stat.S_ISLNK(mode):
                        self._links.append(name)
                    elif stat.S_ISREG(mode) and "/" not in name:
                        self._files[name] = info
        except struct.error:
            raise ConnectionError("the host sent something that is not SFTP") from None


def _string(data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + data


def _pieces(span: Span) -> list[tuple[int, int]]:
    end = span.offset + span.length
    return [(at, min(_PIECE, end - at)) for at in range(span.offset, end, _PIECE)]


def _joined(pieces: list[tuple[int, Reply]]) -> bytes | OSError:
    """Stops at the first short piece: the file may have grown before the next was read."""
    parts = []
    for size, (kind, body) in pieces:
        if kind != _DATA:
            if int.from_bytes(body[:4]) != _EOF:
                return _error(body)
            break
        parts.append(body[4:])
        if len(body) - 4 < size:
            break
    return b"".join(parts)


def _error(status: bytes) -> OSError:
    code = _ERRNOS.get(int.from_bytes(status[:4]), errno.EIO)
    return OSError(code, os.strerror(code))


def _attributes(data: bytes, at: int) -> tuple[int, Stat, int]:
    """The mode, the size and time, and where the next entry starts."""
    (flags,), at = struct.unpack_from(">I", data, at), at + 4
    size = mtime = 0
    mode = stat.S_IFREG
    if flags & 1:
        (size,), at = struct.unpack_from(">Q", data, at), at + 8
    at += 8 * bool(flags & 2)
    if flags & 4:
        (mode,), at = struct.unpack_from(">I", data, at), at + 4
    if flags & 8:
        (mtime,), at = struct.unpack_from(">I", data, at + 4), at + 8
    if flags & 0x80000000:
        (pairs,), at = struct.unpack_from(">I", data, at), at + 4
        for _ in range(2 * pairs):
            at += 4 + struct.unpack_from(">I", data, at)[0]
    return mode, Stat(size, mtime), at
