"""Rebuilds whole records from pasted lines: strips quotes and prefixes, joins wrapped lines, and skips prose."""

import re
from dataclasses import dataclass, field

from condortui.model.logs.event import EVENT_LOG, KERNEL, NO_STAMP
from condortui.parse.event_log import EVENT_HEADER
from condortui.parse.header import record_start
from condortui.parse.paste.paste_headings import (
    Origin,
    hosts_named_in,
    is_heading,
    origin_of_path,
    tail_heading,
    written_heading,
)
from condortui.parse.paste.paste_shapes import (
    CONTINUATION,
    DATE,
    EVENT_ID,
    QUOTE,
    STAMP,
    VERBATIM,
    daemon_header,
    lost_line_break,
)
from condortui.parse.paste.paste_unstamped import is_log_line, is_personal, is_prose, starts_with_a_time, writer_of_line
from condortui.parse.paste.recognise import writer_of
from condortui.parse.unparsed import Unparsed

_LOG_FAILURE = "dprintf() had a fatal error"
# What `cat -n` and grep put in front of a line.
_LINE_NUMBER = re.compile(rf"\s*\d{{1,9}}(?:[:-]|\t| +)(?={STAMP}|{EVENT_ID})")
_RECORD_AHEAD = r"(?=\d\d?/\d|\d{4}-\d|\d{3} \()"
_GREP_PREFIX = re.compile(rf"(?P<path>[^\s:]{{1,300}}?)(?:[:-]\d+)?[:-]{_RECORD_AHEAD}")
_AFTER_GREP_PATH = re.compile(r"^(?:[:-]\d+(?=[:-]))?[:-]")
_LETTER = re.compile("[A-Za-z]")

_EVENT = re.compile(EVENT_HEADER)
_WRAPPED_EVENT_HEADER = re.compile(rf"\s*{EVENT_ID}(?: {DATE})?")  # Its time went to the next line.
_EVENT_END = "..."
# An ad here is a job event in XML or JSON.
_AD_START = re.compile(r'<c>|\[?\{\s*(?:"|$)')
_AD_END = re.compile(r"(?:</c>|\}[,\]]?)$")
_AD_INDENT = "  "
_XML_WRAPPING = ("<?xml", "<!DOCTYPE", "<classads", "</classads")
_KERNEL = re.compile(
    r"\[ *\d+\.\d+\] "  # dmesg
    r"|\[\w{3} \w{3} +\d"  # dmesg -T
    r"|.{0,80} kernel: "  # syslog
    r"|(?:traps: )?condor_\S{1,15}\[\d+\]"  # A fault with its time cut off.
)
_SEPARATOR = re.compile(r"[-=_~*#`]{3,}|\[?\.\.\.+\]?|\[?(?i:snip)\]?|<(?i:snip)>")

_MOST_LINES = 1000  # In one record.
_LONGEST_JOINED_LINE = 8000


@dataclass
class Record:
    lines: list[str]
    daemon: str | None  # None if its words do not tell.
    block: int  # Records with no prose between them share a block.
    origin: Origin
    is_open: bool = True  # Whether the next line may still belong to it.

    @property
    def is_ad(self) -> bool:
        first_line = self.lines[0]
        return self.daemon == EVENT_LOG and not first_line[0].isdigit()

    def split_off_event_end(self) -> None:
        """Gives a job event's closing `...` its own line again, if wrapping pulled it onto the line before."""
        if self.daemon == EVENT_LOG and self.lines[-1].endswith(f" {_EVENT_END}"):
            self.lines[-1] = self.lines[-1].removesuffix(f" {_EVENT_END}")
            self.lines.append(_EVENT_END)
            self.is_open = False


@dataclass
class RecordReader:
    """Reads the lines of one pasted file into records."""

    time_format: str | None
    not_understood: int = 0  # Lines that were neither log lines nor prose.
    _records: list[Record] = field(default_factory=list)
    _block: int = 0
    _host: str | None = None  # The host and the file that the last heading or path named.
    _file: str | None = None
    _half_header: str = field(default="", kw_only=True)  # The start of a job event's header that was wrapped.

    def __post_init__(self) -> None:
        self._header = daemon_header(self.time_format)
        self._lost_line_break = lost_line_break(self.time_format)
        self._record_start = record_start(self.time_format)
        self._known_hosts: set[str] = set()
        self.has_unknown_times = False  # Whether a line that was not understood seems to start with a time.
        self.unparsed = Unparsed()
        self._has_times = False  # Whether any record so far had a header.
        self._has_prose = self._takes_unstamped = False

    def read(self, text: str, own_file: str) -> None:
        self._known_hosts |= hosts_named_in(text)
        was_empty = not self._records and not self._has_prose
        self._read_lines(text, own_file)
        # Beside lines that have times, one without is a wrapped end or a quotation. So these are a last resort.
        if was_empty and not (self._has_times or self.has_unknown_times or self._takes_unstamped):
            self._takes_unstamped = True
            self._records, self.not_understood, self._host, self._file = [], 0, None, None
            self.unparsed = Unparsed()
            self._read_lines(text, own_file)

    def _read_lines(self, text: str, own_file: str) -> None:
        for line in text.split("\n")[:-1]:
            self._read_line(line.rstrip(), own_file)

    def _read_line(self, line: str, own_file: str) -> None:
        if quote := QUOTE.match(line):
            line = line[quote.end() :]
        if self._half_header:
            line = f"{self._half_header} {line.lstrip()}"
            self._half_header = ""
        if _WRAPPED_EVENT_HEADER.fullmatch(line):
            self._half_header = line
            return
        if number := _LINE_NUMBER.match(line):
            line = line[number.end() :]
        elif path := self._grep_path(line):
            origin = origin_of_path(path)
            if origin.file != own_file:
                self._move_to(origin)
            line = _AFTER_GREP_PATH.sub("", line.removeprefix(path))
        last = self._open_record()
        pieces = [line] if last and last.is_ad else self._lost_line_break.split(line)
        for piece in pieces:
            self._read_piece(piece.rstrip())

    def _grep_path(self, line: str) -> str | None:
        """The path that grep put in front of the line, if any."""
        if self._header.match(line) or _EVENT.match(line):
            return None
        if found := _GREP_PREFIX.match(line):
            return found["path"] if _LETTER.search(found["path"]) else None
        # No time follows the path on a record's later lines, so it must be that of the file being read.
        path, colon, _ = line.partition(":")
        is_current_file = self._file is not None and path.endswith(self._file)
        if colon and is_current_file and " " not in path and not line.endswith(":"):
            return path
        return None

    def _move_to(self, origin: Origin) -> None:
        if origin != Origin(self._host, self._file):
            self._block += 1
            self._host, self._file = origin.host, origin.file

    def _open_record(self) -> Record | None:
        if self._records and self._records[-1].is_open:
            return self._records[-1]
        return None

    def _read_piece(self, piece: str) -> None:
        """A piece is a line, or a part of one that holds no more than one record."""
        text = piece.lstrip()
        last = self._open_record()
        if last and last.is_ad and not text.startswith("<c>"):
            _extend_ad(last, piece)
        elif _EVENT.match(text):
            self._begin(text, EVENT_LOG)
        elif _AD_START.match(text):
            self._begin(text, EVENT_LOG, is_open=not _AD_END.search(text))
        elif _KERNEL.match(text):
            self._begin(text, KERNEL)
        elif header := self._header.match(text):
            self._begin(text, writer_of(header["tags"], text[header.end() :]))
        elif (start := self._record_start.match(text)) and not start["stamp"]:
            self._begin(text, daemon=None)
        elif not text or _SEPARATOR.fullmatch(text):
            if last:
                _separate(last, text)
        elif self._takes_unstamped and not self._has_times:
            self._read_unstamped(piece, last)
        elif last and _continues(last, piece):
            self.unparsed.add(piece)
            _extend(last, piece)
        else:
            self._read_prose(text)

    def _read_unstamped(self, piece: str, last: Record | None) -> None:
        """A line that does not show what it is counts as a log line only if it follows one."""
        text = piece.lstrip()
        if last and _LOG_FAILURE in last.lines[0] and "errno: " not in last.lines[-1] and len(last.lines) < 3:
            last.lines.append(piece)  # The file that could not be written, and then the error number.
        elif is_log_line(text):
            self._begin(f"{NO_STAMP} {text}", writer_of_line(text))
        elif last is None or is_personal(text) or not _continues(last, piece):
            self._read_prose(text)
        elif last.lines[-1].count('"') % 2 == 1:  # It was wrapped inside a quotation.
            _extend(last, piece)
        elif piece[0].isspace() or VERBATIM.match(text):
            last.lines.append(piece)
        else:
            self._begin(f"{NO_STAMP} {text}", writer_of_line(text))

    def _begin(self, text: str, daemon: str | None, is_open: bool = True) -> None:
        if daemon in (EVENT_LOG, KERNEL) or self._header.match(text):
            self._has_times = True
        self.unparsed.saw_a_record()
        self._records.append(Record([text], daemon, self._block, Origin(self._host, self._file), is_open))

    def _read_prose(self, text: str) -> None:
        if not text.startswith(_XML_WRAPPING):
            self._has_prose = True
            self.not_understood += not is_prose(text)
            self.unparsed.add(text)
        self.has_unknown_times = self.has_unknown_times or starts_with_a_time(text)
        if self._records:
            last = self._records[-1]
            last.is_open = False
            if last.block == self._block and not CONTINUATION.match(text):
                self._block += 1
                if text.endswith(":"):  # It introduces something else. Other prose is only a remark.
                    self._host = self._file = None
        if origin := tail_heading(text):
            self._move_to(origin)
        elif origin := written_heading(text, self._known_hosts):
            self._host, self._file = origin.host, origin.file


def _separate(record: Record, separator: str) -> None:
    """A separator or a blank line ends a record, except that a job event may be double spaced."""
    if record.daemon == EVENT_LOG:
        if not separator:
            return
        if separator == _EVENT_END:
            record.lines.append(separator)
    record.is_open = False


def _continues(record: Record, piece: str) -> bool:
    if len(record.lines) >= _MOST_LINES:
        return False
    return piece[0].isspace() or not is_heading(piece)


def _extend(record: Record, piece: str) -> None:
    """Adds a line of the record's own, or joins the end of a wrapped line back on."""
    text = piece.lstrip()
    if record.daemon == EVENT_LOG:
        is_own_line = piece[0].isspace()
    else:
        has_several_lines = len(record.lines) > 1
        is_too_long = len(record.lines[0]) > _LONGEST_JOINED_LINE
        is_own_line = has_several_lines or is_too_long or VERBATIM.match(text) is not None
    if is_own_line:
        record.lines.append(piece)
    else:
        record.lines[-1] += " " + text
    record.split_off_event_end()


def _extend_ad(record: Record, piece: str) -> None:
    """An indented brace closes only a nested value, so every line but the last is given an indent."""
    text = piece.lstrip()
    is_indented = len(piece) - len(text) >= len(_AD_INDENT)
    closes = text.endswith("</c>") or (_AD_END.match(text) is not None and not is_indented)
    record.lines.append(text if closes else _AD_INDENT + text)
    record.is_open = not closes and len(record.lines) < _MOST_LINES
