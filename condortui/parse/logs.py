"""One parser for each log, chosen by who writes it."""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from condortui.model.answer import Reply
from condortui.model.intake import Chunk
from condortui.model.logs.event import EVENT_LOG, Event, Log
from condortui.model.logs.files import daemon_of
from condortui.model.logs.log_type import Format
from condortui.model.logs.registry import log_type_of
from condortui.parse.arguments import log_without_arguments
from condortui.parse.daemon_log import DaemonLogParser
from condortui.parse.event_log import EventLogParser
from condortui.parse.loose_lines import LooseLineParser
from condortui.parse.meaning import OTHER
from condortui.parse.paste.paste import Repair, needs_repair
from condortui.parse.paste.recognise import may_have_local_name, writer_of_log
from condortui.parse.stamps import site_pattern
from condortui.parse.unparsed import Unparsed

Parser = DaemonLogParser | EventLogParser | LooseLineParser


class Lines(NamedTuple):
    """The part of a chunk that is one log's, and what it means."""

    chunk: Chunk  # Its text is empty unless raw text is kept.
    start: int  # The `seq` at which the log begins, if it is new.
    events: list[Event]
    has_text: bool
    last_line: Event | None  # An event with only a time, whether or not that line means anything.
    has_far_stamp: bool


class Parsed(NamedTuple):
    """All that came of one chunk. Parsing needs nothing of the pool, so another process can do it."""

    host: str
    file: str
    characters: int
    parts: list[Lines | Reply]
    not_understood: int
    unparsed: Unparsed
    has_unknown_times: bool  # Some of its lines seem to start with a time in a format that we do not know.


class Parsers:
    def __init__(
        self,
        time_format: str | None = None,
        everything: bool = False,
        keeps_arguments: bool = True,
        keeps_text: bool = True,
    ) -> None:
        self._time_format = time_format
        self._host_formats: dict[str, str] = {}
        self._everything, self._keeps_arguments, self._keeps_text = everything, keeps_arguments, keeps_text
        self._start = 0  # The `seq` at which a new log begins.
        self._parsers: dict[tuple[str, str], Parser] = {}
        self._repairs: dict[tuple[str, str], Repair | None] = {}

    def parse(self, chunk: Chunk, repeated_hour: tuple[float, float] | None = None) -> Parsed:
        parts = [self._lines(part, repeated_hour) if isinstance(part, Chunk) else part for part in self._tidy(chunk)]
        repair = self._repairs.get((chunk.host, chunk.file))
        not_understood, has_unknown_times = (repair.not_understood, repair.has_unknown_times) if repair else (0, False)
        unparsed = self._unparsed(chunk.host, chunk.file)
        return Parsed(chunk.host, chunk.file, len(chunk.text), parts, not_understood, unparsed, has_unknown_times)

    def _lines(self, chunk: Chunk, repeated_hour: tuple[float, float] | None) -> Lines:
        parser, has_text = self._parser(chunk.host, chunk.file), bool(chunk.text)
        # Where only events are kept, a daemon's parser drops arguments itself, from far fewer lines.
        if not self._keeps_arguments and (self._keeps_text or not isinstance(parser, DaemonLogParser)):
            chunk = chunk._replace(text=log_without_arguments(chunk.text))
        parser.stamps.repeated = repeated_hour or parser.stamps.repeated
        events, last_line = parser.feed(chunk), None
        if stamp := parser.stamps.last:
            last_line = Event(stamp.seconds, 0, stamp.basis, parser.log, OTHER.kind, OTHER, {}, "", None, None, None)
        has_far_stamp = not isinstance(parser, LooseLineParser) and parser.horizon.was_crossed
        kept = chunk if self._keeps_text else chunk._replace(text="")
        return Lines(kept, self._start, events, has_text, last_line, has_far_stamp)

    def set_time_format(self, host: str, time_format: str | None) -> None:
        """Notes a host's own DEBUG_TIME_FORMAT. The config file's wins. ValueError if we cannot read times in it."""
        if self._time_format or not time_format or self._host_formats.get(host) == time_format:
            return
        site_pattern(time_format)
        self._host_formats[host] = time_format
        for (its_host, _), parser in self._parsers.items():
            if its_host == host and isinstance(parser, DaemonLogParser):
                parser.use_time_format(time_format)

    def _tidy(self, chunk: Chunk) -> Iterator[Chunk | Reply]:
        """Yields the chunk as it is or, if its file was pasted or edited, the logs and replies found in it."""
        key = chunk.host, chunk.file
        if key not in self._repairs and chunk.text:
            wanted = chunk.saved and needs_repair(chunk, self._time_format)
            if may_have_local_name(chunk.file) and (daemon := writer_of_log(chunk.text, self._time_format)):
                self._parsers[key] = self._new_parser(Log(chunk.host, chunk.file, daemon))
            self._repairs[key] = Repair(self._time_format) if wanted else None
        repair = self._repairs.get(key)
        if repair and (chunk.saved or not daemon_of(chunk.file)):
            yield from repair.feed(chunk)
        else:
            if repair and not isinstance(parser := self._parser(*key), LooseLineParser):
                parser.unparsed = repair.unparsed  # A followed log goes on where its repaired history ended.
            yield chunk

    def _unparsed(self, host: str, file: str) -> Unparsed:
        """A line that repair takes for a record may still have a time that cannot be read."""
        parser, repair = self._parsers.get((host, file)), self._repairs.get((host, file))
        if isinstance(parser, DaemonLogParser | EventLogParser) and (repair is None or parser.unparsed.is_too_much):
            return parser.unparsed
        return repair.unparsed if repair else Unparsed()

    def _parser(self, host: str, file: str) -> Parser:
        if (host, file) not in self._parsers:
            # A user's job event log can have any name.
            self._parsers[host, file] = self._new_parser(Log(host, file, daemon_of(file) or EVENT_LOG))
        return self._parsers[host, file]

    def forget(self, log: Log, characters_read: int) -> None:
        """If its name is used again, the new lines must not take the places that the old events point to."""
        self._parsers.pop((log.host, log.file), None)
        self._repairs.pop((log.host, log.file), None)
        self._start = characters_read

    def _new_parser(self, log: Log) -> Parser:
        log_format = log_type_of(log.daemon).format
        match log_format:
            case Format.DAEMON_LOG | Format.CENSUS:
                time_format = self._time_format or self._host_formats.get(log.host)
                drops_arguments = not (self._keeps_arguments or self._keeps_text)
                return DaemonLogParser(log, time_format, self._everything, self._start, drops_arguments)
            case Format.JOB_EVENTS:
                return EventLogParser(log, self._start)
            case Format.LOOSE_LINES:
                return LooseLineParser(log, self._start)
            case _:
                assert_never(log_format)
