"""A read-only SFTP client that sends its requests in batches.

paramiko's own client takes four round trips for each file, uses four times the CPU, and fails on a login banner.
"""

import os
import stat
from collections.abc import Iterable
from itertools import count, islice

from condortui.model.settings import MIB
from condortui.sources.follow.folder import Span, Stat
from condortui.sources.ssh.transport import sftp_packets as packets
from condortui.sources.ssh.transport.connection import Pipe
from condortui.sources.ssh.transport.sftp_packets import LENGTH_SIZE, Packet, PacketKind, StatusCode

_PIECE_SIZE = 32 * 1024  # Every server gives this much in one read.
_RECEIVE_SIZE = 256 * 1024
_FILES_OPEN_AT_ONCE = 64
_LONGEST_PACKET = MIB
_REQUEST_IDS = 2**32

# A listing comes in pages, each of which must be asked for. OpenSSH puts up to 100 files on a page.
_PAGES_AT_FIRST = 4
_MORE_PAGES_FACTOR = 4
_MOST_PAGES = 4000
_LONGEST_LISTING = 64 * MIB


class FolderError(Exception):
    """The connection is fine, but the folder cannot be listed."""


class NoSuchFolder(FolderError):
    pass


class Sftp:
    def __init__(self, pipe: Pipe, timeout: float) -> None:
        self._pipe = pipe
        self._buffer = bytearray()
        self._ids = count(1)
        pipe.settimeout(timeout)
        pipe.sendall(packets.CLIENT_GREETING)
        self._skip_banner()
        self._next_packet()  # The server's greeting holds nothing that we need.

    def ask(self, requests: Iterable[tuple[int, bytes]]) -> list[Packet]:
        """Sends all the requests in one round trip. The replies are returned in the order of the requests."""
        by_id = {next(self._ids) % _REQUEST_IDS: request for request in requests}
        if not by_id:
            return []
        encoded = [packets.encode(kind, request_id, body) for request_id, (kind, body) in by_id.items()]
        self._pipe.sendall(b"".join(encoded))
        replies: dict[int, Packet] = {}
        while len(replies) < len(by_id):
            request_id, reply = packets.decode(self._next_packet())
            if request_id in by_id:
                replies[request_id] = reply
        return [replies[request_id] for request_id in by_id]

    def _skip_banner(self) -> None:
        """A shell's start-up files may print text before the server's greeting."""
        while (greeting := self._buffer.find(packets.SERVER_GREETING_START, LENGTH_SIZE)) < 0:
            if len(self._buffer) > _LONGEST_PACKET:
                raise ConnectionError(packets.NOT_SFTP)
            self._receive()
        del self._buffer[: greeting - LENGTH_SIZE]

    def _next_packet(self) -> bytes:
        while len(self._buffer) < LENGTH_SIZE:
            self._receive()
        length = int.from_bytes(self._buffer[:LENGTH_SIZE])
        if length > _LONGEST_PACKET:
            raise ConnectionError(packets.NOT_SFTP)
        end = LENGTH_SIZE + length
        while len(self._buffer) < end:
            self._receive()
        packet = bytes(self._buffer[LENGTH_SIZE:end])
        del self._buffer[:end]
        return packet

    def _receive(self) -> None:
        data = self._pipe.recv(_RECEIVE_SIZE)
        if not data:
            raise ConnectionError("the connection closed")
        self._buffer += data


class SftpFolder:
    """Keeps no file open between calls, because on Windows an open file cannot be rotated."""

    def __init__(self, sftp: Sftp, path: str) -> None:
        self._sftp = sftp
        self._path = os.fsencode(path.removeprefix("~/"))  # SFTP takes a relative path to start in the home folder.
        self._pages: list[bytes] = []  # The last listing as it came, so that an unchanged one is not parsed again.
        self._files: dict[str, Stat] = {}
        self._links: list[str] = []

    def beside(self, path: str) -> "SftpFolder":
        """Another folder of the same host."""
        return SftpFolder(self._sftp, path)

    def listing(self) -> dict[str, Stat]:
        pages = self._fetch_pages()
        if pages != self._pages:
            self._parse(pages)
            self._pages = pages
        if not self._links:
            return self._files
        return self._files | self._linked_files()

    def read(self, spans: list[Span]) -> list[bytes | OSError]:
        results: list[bytes | OSError] = []
        for start in range(0, len(spans), _FILES_OPEN_AT_ONCE):
            batch = spans[start : start + _FILES_OPEN_AT_ONCE]
            replies = iter(self._read_batch([span for span in batch if span.length]))
            results += [next(replies) if span.length else b"" for span in batch]
        return results

    def _fetch_pages(self) -> list[bytes]:
        """Guesses the number of pages, to ask for them all in one round trip. If there are more, it starts again."""
        page_count = len(self._pages) + 1 if self._pages else _PAGES_AT_FIRST
        while True:
            (opened,) = self._sftp.ask([packets.open_folder(self._path)])
            if opened.kind != PacketKind.HANDLE:
                is_missing = isinstance(opened.error, FileNotFoundError)
                raise NoSuchFolder(opened.error.strerror) if is_missing else FolderError(opened.error.strerror)
            requests = [packets.read_folder(opened.body)] * page_count
            *replies, _closed = self._sftp.ask([*requests, packets.close(opened.body)])
            pages = [reply.body for reply in replies if reply.kind == PacketKind.NAME]
            reached_the_end = replies[-1].kind != PacketKind.NAME
            if reached_the_end:
                return pages
            if page_count > _MOST_PAGES or sum(map(len, pages)) > _LONGEST_LISTING:
                raise FolderError("it holds too many files")
            page_count *= _MORE_PAGES_FACTOR

    def _parse(self, pages: list[bytes]) -> None:
        self._files = {}
        self._links = []
        for page in pages:
            for name, attributes in packets.parse_names(page).items():
                if stat.S_ISLNK(attributes.mode):
                    self._links.append(name)
                elif stat.S_ISREG(attributes.mode) and "/" not in name:
                    self._files[name] = attributes.stat

    def _linked_files(self) -> dict[str, Stat]:
        """A listing describes each symbolic link itself, so the files behind them must be asked about."""
        replies = self._sftp.ask(packets.stat_file(self._path_of(link)) for link in self._links)
        files = {}
        for link, reply in zip(self._links, replies, strict=True):
            if reply.kind == PacketKind.ATTRS:
                attributes = packets.parse_attributes(reply.body)
                if stat.S_ISREG(attributes.mode):
                    files[link] = attributes.stat
        return files

    def _read_batch(self, spans: list[Span]) -> list[bytes | OSError]:
        """Takes two round trips: one to open the files, and one to read and close them."""
        opened = self._sftp.ask(packets.open_file(self._path_of(span.name)) for span in spans)
        requests = []
        for span, file in zip(spans, opened, strict=True):
            if file.kind == PacketKind.HANDLE:
                end = span.offset + span.length
                for offset in _piece_offsets(span):
                    requests.append(packets.read_file(file.body, offset, min(_PIECE_SIZE, end - offset)))
                requests.append(packets.close(file.body))
        replies = iter(self._sftp.ask(requests))
        results: list[bytes | OSError] = []
        for span, file in zip(spans, opened, strict=True):
            if file.kind == PacketKind.HANDLE:
                *pieces, _closed = islice(replies, len(_piece_offsets(span)) + 1)
                results.append(_joined(pieces))
            else:
                results.append(file.error)
        return results

    def _path_of(self, name: str) -> bytes:
        return self._path + b"/" + os.fsencode(name)


def _piece_offsets(span: Span) -> range:
    return range(span.offset, span.offset + span.length, _PIECE_SIZE)


def _joined(pieces: list[Packet]) -> bytes | OSError:
    """Stops after the first short piece. If the file grew before the next piece was read, there would be a hole."""
    parts = []
    for piece in pieces:
        if piece.kind != PacketKind.DATA:
            if piece.status != StatusCode.END_OF_FILE:
                return piece.error
            break
        data = piece.data
        parts.append(data)
        if len(data) < _PIECE_SIZE:
            break
    return b"".join(parts)
