"""Repairs logs that went through people: mails, terminals, grep. The live path never comes here."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from condortui.model.event import EVENT_LOG, KERNEL
from condortui.model.files import daemon_of, file_of, log_of
from condortui.model.intake import KERNEL_FILE, Chunk
from condortui.parse.event_log import EVENT_HEADER
from condortui.parse.header import record_start
from condortui.parse.recognise import writer_of
from condortui.parse.stamps import site_pattern

_DATE = r"(?:\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|\d{4}-\d\d-\d\d)"
_STAMP = rf"{_DATE}[ T]+\d\d?:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{{4,5}})?"
_EVENT_ID = r"\d{1,3} \(-?\d{1,12}\.-?\d{1,12}\.-?\d{1,6}\)"
_QUOTE = re.compile(r"(?:[ \t]{0,8}[>|])+ ?")
_GREP = re.compile(r"(?P<path>[^\s:]{1,300}?)(?:[:-]\d+)?[:-](?=\d\d?/\d|\d{4}-\d|\d{3} \()")
_NUMBERED = re.compile(rf"\s*\d{{1,9}}(?:[:-]|\t| +)(?={_STAMP}|{_EVENT_ID})")
_EVENT = re.compile(EVENT_HEADER)
_AD_START = re.compile(r'<c>|\[?\{\s*(?:"|$)')
_AD_END = re.compile(r"(?:</c>|\}[,\]]?)$")
_KERNEL = re.compile(r"\[ *\d+\.\d+\] |\[\w{3} \w{3} +\d|.{0,80} kernel: |(?:traps: )?condor_\S{1,15}\[\d+\]")
_HEADING = re.compile(
    r"\b([A-Z][A-Za-z]*Log(?:\.[a-z]+\d[\d_]*)?|dmesg)\b(?:\.old)?(?: (?:on|from|of|at) ([\w.-]*\w))?"
)
_HEADING_PATH = re.compile(r"==> (.+) <==")
_RULE = re.compile(r"[-=_~*#`]{3,}|\[?\.\.\.+\]?|\[?(?i:snip)\]?|<(?i:snip)>")
_VERBATIM = re.compile(r"\w+ = |\S+\(\S*\) ?\[0x|Backtrace ")
_NOT_HOSTS = {"the", "my", "our", "a", "an", "this", "that", "one", "both", "each", "all", "it", "its", "log", "condor"}
_TIDY_EVENT_START = re.compile(rf"{EVENT_HEADER}|<c>|<\?xml|\{{$")
_TIDY_EVENT_LINE = re.compile(rf'{EVENT_HEADER}|\t|  +[A-Za-z<"]|\.\.\.$|</?c(?:lassads)?>|<[?!]|[{{}}]$|\w+ = ')
_TIDY_CONTINUATION = re.compile(rf'["\t]|{_VERBATIM.pattern}')
_EXCERPT = 100_000  # Nobody pastes more than this many characters and has them wrapped.
_HELD_AT_MOST = 20_000


@cache
def _patterns(time_format: str | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A whole header, and the place inside a line where another record starts."""
    stamp = f"{site_pattern(time_format)}|{_STAMP}" if time_format else _STAMP
    header = re.compile(rf"(?:{stamp}|\(?\d{{9,10}}(?:\.\d+)?\)?(?= )) *((?:\([^)\s]*\):? ?)*)\s*")
    # Dates also stand inside messages: after an event's id, "last touched", "at", "since", a quote.
    inside = r"(?<!\.\d{3}\) )(?<!touched )(?<! at )(?<!since )(?<!until )(?<!from )(?<! to )(?<![=\"'] )"
    return header, re.compile(rf"(?<=\s)(?:{inside}(?=(?:{stamp})\s)|(?=0\d\d \(\d{{3,12}}\.\d{{3,12}}\.\d{{3}}\)))")


def needs_repair(chunk: Chunk, time_format: str | None) -> bool:
    """Judged on a log's first chunk. Repair does no harm to a clean log; it is only slow."""
    daemon = daemon_of(chunk.file)
    if daemon == KERNEL:
        return len(chunk.text) < _EXCERPT
    lines = chunk.text[: 3000 if len(chunk.text) > _EXCERPT // 8 else None].split("\n")[:-1] or [chunk.text[:3000]]
    run_together = _patterns(time_format)[1]
    if daemon in (None, EVENT_LOG):
        tidy = _TIDY_EVENT_START.match(lines[0]) and all(map(_TIDY_EVENT_LINE.match, lines))
        return not tidy or any(map(run_together.search, lines))
    start = record_start(time_format)
    if start.match(lines[0]) and len(chunk.text) > _EXCERPT:
        return False
    tidy = start.match(lines[0]) and all(start.match(line) or _TIDY_CONTINUATION.match(line) for line in lines)
    return not tidy or any(run_together.search(line) for line in lines if len(line) > 150)


@dataclass
class _Record:
    lines: list[str]
    daemon: str | None
    block: int  # Records with no prose between them.
    host: str | None
    file: str | None
    open: bool = True  # Whether the next line may still belong to it.


@dataclass
class Repair:
    """Sorts one file's lines into the tidy logs that they came from."""

    time_format: str | None
    not_understood: int = 0
    _records: list[_Record] = field(default_factory=list)
    _block: int = 0
    _host: str | None = None
    _file: str | None = None
    _last_daemon: str | None = None
    _half_header: str = ""

    def feed(self, chunk: Chunk) -> Iterator[Chunk]:
        for line in chunk.text.split("\n")[:-1]:
            self._line(line, chunk.file)
        done = chunk.caught_up or chunk.final
        if not done and len(self._records) < _HELD_AT_MOST:
            return
        cut = len(self._records) - (not done)
        records, self._records = self._records[:cut], self._records[cut:]
        logs: dict[tuple[str, str], list[str]] = {}
        for _, block in groupby(records, lambda record: record.block):
            for record, file in self._filed(list(block), chunk.file):
                logs.setdefault((record.host or chunk.host, file), []).extend(record.lines)
        for (host, file), lines in logs.items():
            if file != "MatchLog" or (host, "NegotiatorLog") not in logs:
                yield chunk._replace(host=host, file=file, text="\n".join(lines) + "\n", saved=False, caught_up=True)

    def _line(self, line: str, own_file: str) -> None:
        line = line.rstrip()
        if quote := _QUOTE.match(line):
            line = line[quote.end() :]
        if self._half_header:
            line, self._half_header = f"{self._half_header} {line.lstrip()}", ""
        if re.fullmatch(rf"\s*{_EVENT_ID}(?: {_DATE})?", line):
            self._half_header = line
            return
        header, run_together = _patterns(self.time_format)
        if numbered := _NUMBERED.match(line):
            line = line[numbered.end() :]
        elif not header.match(line) and not _EVENT.match(line) and (path := self._grep_prefix(line)):
            self._name_file(path, own_file)
            line = re.sub(r"^(?:[:-]\d+(?=[:-]))?[:-]", "", line[len(path) :])
        for piece in [line] if self._in_ad() else run_together.split(line):
            self._piece(piece.rstrip())

    def _grep_prefix(self, line: str) -> str | None:
        if found := _GREP.match(line):
            return found["path"] if re.search("[A-Za-z]", found["path"]) else None
        path = line.partition(":")[0]
        return (
            path
            if ":" in line and " " not in path and self._file and path.endswith(self._file) and line[-1] != ":"
            else None
        )

    def _name_file(self, path: str, own_file: str) -> None:
        *folders, name = path.split("/")
        file = log_of(name or "?")[0]
        host = next((f for f in folders[-1:] if f.lower() not in _NOT_HOSTS and f not in (".", "..", "logs", "")), None)
        if (host, file) != (self._host, self._file) and file != own_file:
            self._block += 1
            self._host, self._file = host, file

    def _in_ad(self) -> bool:
        last = self._records[-1] if self._records else None
        return last is not None and last.open and last.daemon == EVENT_LOG and not last.lines[0][0].isdigit()

    def _piece(self, piece: str) -> None:
        text = piece.lstrip()
        last = self._records[-1] if self._records and self._records[-1].open else None
        if last and self._in_ad() and not text.startswith("<c>"):
            closes = text.endswith("</c>") or (_AD_END.match(text) and len(piece) - len(text) < 2)
            last.lines.append(text if closes else "  " + text)
            last.open = not closes and len(last.lines) < 1000
        elif _EVENT.match(text) or _AD_START.match(text):
            self._begin(text, EVENT_LOG, is_open=text[0].isdigit() or not _AD_END.search(text))
        elif _KERNEL.match(text):
            self._begin(text, KERNEL)
        elif header := _patterns(self.time_format)[0].match(text):
            self._begin(text, writer_of(header[1], text[header.end() :]))
        elif (start := record_start(self.time_format).match(text)) and not start[1]:
            self._begin(text, None)
        elif not text or _RULE.fullmatch(text):
            if last and last.daemon == EVENT_LOG and text == "...":
                last.lines.append(text)
            if last and (text or last.daemon != EVENT_LOG):
                last.open = False
        elif last and len(last.lines) < 1000 and self._continues(last, piece):
            self._extend(last, piece)
        else:
            self._prose(text)

    def _begin(self, text: str, daemon: str | None, is_open: bool = True) -> None:
        self._records.append(_Record([text], daemon, self._block, self._host, self._file, is_open))

    @staticmethod
    def _continues(last: _Record, piece: str) -> bool:
        if piece[0].isspace():
            return True
        if _HEADING_PATH.match(piece) or (
            (heading := _HEADING.search(piece)) and "/" not in piece and heading.start() < 40
        ):
            return False
        return not (piece.endswith((":", "?")) and piece[0].isupper() and "|" not in piece and " " in piece)

    @staticmethod
    def _extend(last: _Record, piece: str) -> None:
        text = piece.lstrip()
        if last.daemon == EVENT_LOG and piece[0].isspace():
            last.lines.append(piece)
        elif last.daemon == EVENT_LOG or not (
            len(last.lines) > 1 or _VERBATIM.match(text) or len(last.lines[0]) > 8000
        ):
            last.lines[-1] += " " + text
        else:
            last.lines.append(piece)
        if last.daemon == EVENT_LOG and last.lines[-1].endswith(" ..."):
            last.lines[-1:], last.open = [last.lines[-1][:-4], "..."], False

    def _prose(self, text: str) -> None:
        if not text.startswith(("<?xml", "<!DOCTYPE", "<classads", "</classads")):
            self.not_understood += 1
        if self._records:
            self._records[-1].open = False
        if self._records and self._records[-1].block == self._block and not _TIDY_CONTINUATION.match(text):
            self._block += 1
            if text.endswith(":"):  # It introduces something else. Other prose is only a remark.
                self._host = self._file = None
        if path := _HEADING_PATH.match(text):
            self._name_file(path[1], "")
        elif headings := _HEADING.findall(text[-300:]):
            self._file, host = headings[-1]
            self._host = host if host and host.lower() not in _NOT_HOSTS else None

    def _filed(self, block: list[_Record], own_file: str) -> Iterator[tuple[_Record, str]]:
        """Each record's log: the one its file or heading names, unless its own words say otherwise."""
        votes = Counter(record.daemon for record in block if record.daemon not in (None, EVENT_LOG, KERNEL))
        named = block[0].file or own_file
        stated = daemon_of(named)
        if stated in (EVENT_LOG, KERNEL):
            stated = None
        if stated and (not votes or (named == own_file and len(votes) > 1) or set(votes) == {stated}):
            votes.clear()
        daemon = (next(iter(votes), None) if votes else stated) or self._last_daemon
        for record in block:
            if record.daemon in (EVENT_LOG, KERNEL):
                if record.lines[-1].endswith(" ...") and record.daemon == EVENT_LOG:
                    record.lines[-1:] = [record.lines[-1][:-4], "..."]
                fits = daemon_of(named) == record.daemon or (record.daemon == EVENT_LOG and not daemon_of(named))
                yield record, named if fits else KERNEL_FILE if record.daemon == KERNEL else file_of(EVENT_LOG)
                continue
            if votes:
                daemon = self._last_daemon = record.daemon or daemon
            if daemon_of(own_file) == KERNEL:
                continue
            yield record, named if stated and daemon == stated else file_of(daemon or "daemon")
