"""Repairs logs that were pasted into a mail, copied from a terminal or cut with grep. Live logs never come here.

`parse/printed` takes out what tools printed, and `paste_records.py` rebuilds the records from the rest. This module
decides whether that is needed, and sorts the records into logs.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from condortui.model.answer import Reply
from condortui.model.intake import Chunk
from condortui.model.logs.event import EVENT_LOG, KERNEL
from condortui.model.logs.files import daemon_of, file_of
from condortui.model.logs.registry import UNKNOWN_DAEMON
from condortui.parse.event_log import EVENT_HEADER
from condortui.parse.header import record_start
from condortui.parse.paste.paste_records import Record, RecordReader
from condortui.parse.paste.paste_shapes import CONTINUATION, lost_line_break
from condortui.parse.printed.pasted_text import Paste
from condortui.parse.printed.printed import read_as_a_reason, without_printed
from condortui.parse.printed.replies import replies_of

_TIDY_EVENT_START = re.compile(rf"{EVENT_HEADER}|<c>|<\?xml|\{{$")
_TIDY_EVENT_LINE = re.compile(
    rf'{EVENT_HEADER}|\t|  +[A-Za-z<"]|\w+ = |\.\.\.$'  # Text, and the indented lines of any form.
    r"|</?c(?:lassads)?>|<[?!]"  # XML.
    r"|[{}]$"  # JSON.
)

# These sizes are in characters.
_LONGEST_EXCERPT = 100_000  # A longer text is taken to be a whole file, not a paste.
_CHECKED_IN_FULL = 12_500  # A longer text is judged by a sample from its start.
_SAMPLE = 3000
_LONG_LINE = 150  # Lines that have lost their breaks are longer than this.

_MOST_RECORDS_HELD = 20_000
_ABOUT_HTCONDOR = re.compile(r"^.*[Cc]ondor.*\n", re.MULTILINE)
_NOT_DAEMONS = (EVENT_LOG, KERNEL)


def needs_repair(chunk: Chunk, time_format: str | None) -> bool:
    """Judged on a log's first chunk. Repair does no harm to a clean log; it is only slow."""
    daemon = daemon_of(chunk.file)
    if daemon == KERNEL:
        return True  # Daemons may log there too.
    if daemon in (None, EVENT_LOG):
        return not _is_tidy_event_log(chunk.text, time_format)
    return not _is_tidy_daemon_log(chunk.text, time_format)


def _sample_lines(text: str) -> list[str]:
    if len(text) > _CHECKED_IN_FULL:
        text = text[:_SAMPLE]
    whole_lines = text.split("\n")[:-1]
    return whole_lines or [text[:_SAMPLE]]


def _is_tidy_event_log(text: str, time_format: str | None) -> bool:
    lines = _sample_lines(text)
    if not _TIDY_EVENT_START.match(lines[0]):
        return False
    lost_break = lost_line_break(time_format)
    return all(_TIDY_EVENT_LINE.match(line) and not lost_break.search(line) for line in lines)


def _is_tidy_daemon_log(text: str, time_format: str | None) -> bool:
    lines = _sample_lines(text)
    start = record_start(time_format)
    if not start.match(lines[0]):
        return False
    if len(text) > _LONGEST_EXCERPT:
        return True
    if not all(start.match(line) or CONTINUATION.match(line) for line in lines):
        return False
    lost_break = lost_line_break(time_format)
    return not any(lost_break.search(line) for line in lines if len(line) > _LONG_LINE)


class _Filed(NamedTuple):
    record: Record
    file: str


@dataclass
class Repair(RecordReader):
    """Sorts one file's lines into the tidy logs that they came from."""

    _last_daemon: str | None = None  # The writer of the last line whose own words decided its log.

    def __post_init__(self) -> None:
        super().__post_init__()
        self._paste = Paste(self.time_format)
        self._unread = ""  # It waits for the rest, so that no ad or table is cut in two.
        self._has_found = False

    def feed(self, chunk: Chunk) -> Iterator[Chunk | Reply]:
        self._paste.stamps.written = self._paste.at or chunk.written
        rest = without_printed(self._whole_part(chunk), self._paste)
        self.read(rest, chunk.file)
        logs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for _, block in groupby(self._take_records(chunk), lambda record: record.block):
            for record, file in self._file_block(list(block), chunk.file):
                logs[record.origin.host or chunk.host, file] += record.lines
        while self._paste.logs:
            origin, lines = self._paste.logs.popitem()
            logs[origin.host or chunk.host, origin.file or chunk.file] += lines
        self._has_found = self._has_found or bool(logs or self._paste.has_a_queue or self._paste.slots)
        if chunk.final and not self._has_found and len(rest) < _CHECKED_IN_FULL:
            read_as_a_reason(rest, self._paste)
            self.not_understood = 0 if self._paste.jobs else self.not_understood
        for (host, file), lines in logs.items():
            yield chunk._replace(host=host, file=file, text="\n".join(lines) + "\n", saved=False, caught_up=True)
        if chunk.final or chunk.caught_up:
            yield from replies_of(self._paste, chunk)

    def _whole_part(self, chunk: Chunk) -> str:
        is_syslog = daemon_of(chunk.file) == KERNEL and len(chunk.text) > _LONGEST_EXCERPT
        text = self._unread + ("".join(_ABOUT_HTCONDOR.findall(chunk.text)) if is_syslog else chunk.text)
        cut = len(text)
        if not (chunk.final or chunk.caught_up):
            cut = 0 if len(text) < _LONGEST_EXCERPT else max(text.rfind("\n\n"), text.rfind("\n}\n") + 1) + 1
            cut = cut if len(text) - cut < _LONGEST_EXCERPT else len(text)
        self._unread = text[cut:]
        return text[:cut]

    def _take_records(self, chunk: Chunk) -> list[Record]:
        """Records wait for the end of the text if they can, because later lines help to tell who wrote them."""
        records = self._records
        if chunk.caught_up or chunk.final:
            self._records = []
            return records
        if len(records) < _MOST_RECORDS_HELD:
            return []
        self._records = [records.pop()]  # The last one may go on in the next chunk.
        return records

    def _file_block(self, block: list[Record], own_file: str) -> Iterator[_Filed]:
        """Gives each record its log: the one that its heading or file names, unless the lines say otherwise."""
        named_file = block[0].origin.file or own_file
        named_daemon = daemon_of(named_file)
        if named_daemon in _NOT_DAEMONS:
            named_daemon = None
        writers = [record.daemon for record in block if record.daemon and record.daemon not in _NOT_DAEMONS]
        # A real file keeps its name even if its lines seem to come from several daemons.
        is_mixed_file = named_file == own_file and len(set(writers)) > 1
        name_holds = named_daemon is not None and (is_mixed_file or set(writers) <= {named_daemon})
        words_decide = bool(writers) and not name_holds

        daemon = writers[0] if words_decide else named_daemon or self._last_daemon
        for record in block:
            if record.daemon in _NOT_DAEMONS:
                record.split_off_event_end()
                yield _Filed(record, _file_for(record.daemon, named_file))
                continue
            if words_decide:
                daemon = record.daemon or daemon  # A line that any daemon could write goes with the one before it.
                self._last_daemon = daemon
            if daemon_of(own_file) == KERNEL:
                continue  # Syslog holds other programs' lines, and they only look like a daemon's.
            yield _Filed(record, _file_for(daemon or UNKNOWN_DAEMON, named_file))


def _file_for(daemon: str, named_file: str) -> str:
    """The name that the paste gives, if this writer's log can have it. A job event log can have any name."""
    owner_of_name = daemon_of(named_file) or EVENT_LOG
    return named_file if owner_of_name == daemon else file_of(daemon)
