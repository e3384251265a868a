"""Reads saved logs once, from start to end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from condortui.model.intake import Chunk, HostReport, InputError, Link
from condortui.model.settings import MIB
from condortui.sources.coverage import covered
from condortui.sources.follow.follower import CANNOT_LOG, is_empty_failure_file
from condortui.sources.saved import limits
from condortui.sources.saved.layout import HostFiles
from condortui.sources.saved.members import Member, why, why_not_read
from condortui.sources.saved.text_forms import why_not_lines
from condortui.sources.saved.unpacking import DAMAGE
from condortui.sources.secrets.secrets import clean

_PIECE_SIZE = MIB // 4


class _SavedLog:
    """Gives out one log's files oldest first, in whatever order they are offered."""

    def __init__(self, host: HostFiles, name: str) -> None:
        self._host = host
        self._name = name
        self._unsent = list(host.logs[name])
        self._read_early: dict[Member, list[bytes]] = {}

    def offer(self, member: Member) -> Iterator[Chunk]:
        if member is not self._unsent[0]:
            self._read_early[member] = list(blocks_until_damage(member))
            return
        last_sent = self._unsent.pop(0)
        yield from self._chunks(last_sent, blocks_until_damage(last_sent))
        while self._unsent and self._unsent[0] in self._read_early:
            last_sent = self._unsent.pop(0)
            yield from self._chunks(last_sent, self._read_early.pop(last_sent))
        if self._unsent:
            return
        if is_empty_failure_file(self._name, member.size):
            yield Chunk(self._host.name, self._name, CANNOT_LOG, member.mtime, saved=True, final=True)
        else:
            yield Chunk(self._host.name, self._name, "", self._host.written(last_sent), saved=True, final=True)

    def _chunks(self, member: Member, blocks: Iterable[bytes]) -> Iterator[Chunk]:
        written = self._host.written(member)
        for text in texts(member, blocks):
            yield Chunk(self._host.name, self._name, text, written, caught_up=False, saved=True)


def read_hosts(hosts: list[HostFiles], order: list[Member], where: str) -> Iterator[Chunk | HostReport]:
    """Reads the members in `order`, because going back in a compressed archive means unpacking it again."""
    reports = {host.name: HostReport(host.name, Link.LOADING, named=host.named) for host in hosts}
    yield from reports.values()
    logs: dict[Member, _SavedLog] = {}
    for host in hosts:
        for name, chain in host.logs.items():
            logs |= dict.fromkeys(chain, _SavedLog(host, name))
    for member in order:
        if member in logs:
            yield from logs[member].offer(member)
    for host in hosts:
        report = replace(reports[host.name], link=Link.SAVED)
        yield covered(report, where, host.logs, host.unreadable, host.log_names)


def blocks_until_damage(member: Member) -> Iterator[bytes]:
    """Gives what can be read of a damaged file, and notes the damage in `member.error`."""
    if member.error:
        return
    try:
        yield from member.blocks()
    except DAMAGE as error:
        member.error = why_not_read(member, error)


def texts(member: Member, blocks: Iterable[bytes]) -> Iterator[str]:
    """Whole lines, in pieces small enough for the console to take between two frames."""
    if reason := why_not_lines(member.head):
        member.error = reason
        return
    rest = b""
    for block in blocks:
        data = rest + block
        start = 0
        while (end := _end_of_piece(data, start)) is not None:
            yield clean(data[start:end])
            start = end
        rest = data[start:]
        if len(rest) > limits.LINE:
            member.error = f"a line is longer than {limits.LINE // MIB} MiB, which is the limit"
            return
    if rest:
        yield clean(rest + b"\n")


def _end_of_piece(data: bytes, start: int) -> int | None:
    """None if no whole line is left, or if the next one is over the limit."""
    line_end = data.rfind(b"\n", start, start + _PIECE_SIZE)
    if line_end < 0:  # One line may be longer than a piece.
        line_end = data.find(b"\n", start, start + limits.LINE)
    return None if line_end < 0 else line_end + 1


def refuse(name: str, error: BaseException) -> HostReport:
    """The report for a source that cannot be read at all."""
    reason = str(error) if isinstance(error, InputError) else why(error)
    return HostReport(name, Link.FAILED, reason, named=False)
