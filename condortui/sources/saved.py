"""Reads saved logs once, from start to end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from condortui.model.intake import Chunk, HostReport, InputError, Link
from condortui.model.settings import MIB
from condortui.sources import limits
from condortui.sources.coverage import covered
from condortui.sources.follower import CANNOT_LOG
from condortui.sources.layout import HostFiles
from condortui.sources.members import DAMAGE, Member, why
from condortui.sources.secrets import clean

_PIECE = MIB // 4


def read_hosts(hosts: list[HostFiles], order: list[Member], where: str) -> Iterator[Chunk | HostReport]:
    """Members are read in `order`, as seeking backwards in a compressed archive means unpacking it again."""
    reports = {host.name: HostReport(host.name, Link.LOADING, named=host.named) for host in hosts}
    yield from reports.values()
    places = {member: (host, log) for host in hosts for log, chain in host.logs.items() for member in chain}
    waiting = {(host.name, log): list(chain) for host in hosts for log, chain in host.logs.items()}
    early: dict[Member, list[bytes]] = {}
    for member in filter(places.__contains__, order):
        host, log = places[member]
        chain = waiting[host.name, log]
        if member is not chain[0]:
            early[member] = list(_blocks(member))
            continue
        while chain and (chain[0] is member or chain[0] in early):
            turn = chain.pop(0)
            blocks = early.pop(turn) if turn in early else _blocks(turn)
            chunk = Chunk(host.name, log, "", host.written(turn), caught_up=False, saved=True)
            yield from (chunk._replace(text=text) for text in texts(turn, blocks))
        if not chain:
            marker = CANNOT_LOG * (log.startswith("dprintf_failure.") and not member.size)
            yield chunk._replace(
                text=marker, caught_up=True, final=True, written=member.mtime if marker else chunk.written
            )
    for host in hosts:
        unreadable = {m.path.name: m.error for chain in host.logs.values() for m in chain if m.error}
        yield covered(replace(reports[host.name], link=Link.SAVED), where, host.logs, unreadable)


def _blocks(member: Member) -> Iterator[bytes]:
    try:
        if not member.error:
            yield from member.blocks()
    except DAMAGE as error:
        member.error = why(error)


def texts(member: Member, blocks: Iterable[bytes]) -> Iterator[str]:
    """Whole lines, in pieces small enough for the console to take between two frames."""
    if member.head.startswith((b"\xff\xfe", b"\xfe\xff")) or member.head[:200].count(0) in range(20, 150):
        member.error = "not UTF-8 text; if it is UTF-16, save it as UTF-8"
        return
    rest = b""
    for block in blocks:
        data, start = rest + block if rest else block, 0
        while end := (data.rfind(b"\n", start, start + _PIECE) + 1 or data.find(b"\n", start) + 1):
            if end - start > limits.LINE:
                break
            yield clean(data[start:end])
            start = end
        rest = data[start:]
        if len(rest) > limits.LINE:
            member.error = f"a line is longer than {limits.LINE // MIB} MiB, the limit"
            return
    if rest:
        yield clean(rest + b"\n")


def refuse(name: str, error: BaseException) -> HostReport:
    return HostReport(name, Link.FAILED, str(error) if isinstance(error, InputError) else why(error), named=False)
