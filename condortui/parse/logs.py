"""One parser for each log, chosen by who writes it."""

from collections.abc import Iterator
from typing import assert_never

from condortui.model.answer import Reply
from condortui.model.intake import Chunk
from condortui.model.logs.event import EVENT_LOG, Event, Log
from condortui.model.logs.files import daemon_of
from condortui.model.logs.log_type import Format
from condortui.model.logs.registry import log_type_of
from condortui.parse.daemon_log import DaemonLogParser
from condortui.parse.event_log import EventLogParser
from condortui.parse.loose_lines import LooseLineParser
from condortui.parse.meaning import OTHER
from condortui.parse.paste.paste import Repair, needs_repair
from condortui.parse.paste.recognise import may_have_local_name, writer_of_log
from condortui.parse.stamps import site_pattern
from condortui.parse.unparsed import Unparsed

Parser = DaemonLogParser | EventLogParser | LooseLineParser


class Parsers:
    def __init__(self, time_format: str | None = None, everything: bool = False) -> None:
        self._time_format = time_format
        self._host_formats: dict[str, str] = {}
        self._everything = everything
        self.start = 0  # The `seq` at which a new log begins.
        self._parsers: dict[tuple[str, str], Parser] = {}
        self._repairs: dict[tuple[str, str], Repair | None] = {}

    def set_time_format(self, host: str, time_format: str | None) -> None:
        """Notes a host's own DEBUG_TIME_FORMAT. The config file's wins. ValueError if we cannot read times in it."""
        if self._time_format or not time_format or self._host_formats.get(host) == time_format:
            return
        site_pattern(time_format)
        self._host_formats[host] = time_format
        for (its_host, _), parser in self._parsers.items():
            if its_host == host and isinstance(parser, DaemonLogParser):
                parser.use_time_format(time_format)

    def tidy(self, chunk: Chunk) -> Iterator[Chunk | Reply]:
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
            if repair and not isinstance(parser := self.parser(*key), LooseLineParser):
                parser.unparsed = repair.unparsed  # A followed log goes on where its repaired history ended.
            yield chunk

    def unparsed(self, host: str, file: str) -> Unparsed:
        """A line that repair takes for a record may still have a time that cannot be read."""
        parser, repair = self._parsers.get((host, file)), self._repairs.get((host, file))
        if isinstance(parser, DaemonLogParser | EventLogParser) and (repair is None or parser.unparsed.is_too_much):
            return parser.unparsed
        return repair.unparsed if repair else Unparsed()

    def has_far_stamp(self, host: str, file: str) -> bool:
        parser = self.parser(host, file)
        return not isinstance(parser, LooseLineParser) and parser.horizon.was_crossed

    def not_understood(self, host: str, file: str) -> int:
        repair = self._repairs.get((host, file))
        return repair.not_understood if repair else 0

    def has_unknown_times(self, host: str) -> bool:
        """Whether some of the host's lines seem to start with a time in a format that we do not know."""
        return any(repair.has_unknown_times for (own, _), repair in self._repairs.items() if repair and own == host)

    def last_lines(self) -> Iterator[Event]:
        """An event with only a time, for the last line of each log, whether or not that line means anything."""
        return filter(None, (self.last_line(host, file) for host, file in self._parsers))

    def last_line(self, host: str, file: str) -> Event | None:
        parser = self.parser(host, file)
        if stamp := parser.stamps.last:
            return Event(stamp.seconds, 0, stamp.basis, parser.log, OTHER.kind, OTHER, {}, "", None, None, None)
        return None

    def parser(self, host: str, file: str) -> Parser:
        if (host, file) not in self._parsers:
            # A user's job event log can have any name.
            self._parsers[host, file] = self._new_parser(Log(host, file, daemon_of(file) or EVENT_LOG))
        return self._parsers[host, file]

    def forget(self, log: Log, characters_read: int) -> None:
        """If its name is used again, the new lines must not take the places that the old events point to."""
        self._parsers.pop((log.host, log.file), None)
        self._repairs.pop((log.host, log.file), None)
        self.start = characters_read

    def _new_parser(self, log: Log) -> Parser:
        log_format = log_type_of(log.daemon).format
        match log_format:
            case Format.DAEMON_LOG | Format.CENSUS:
                time_format = self._time_format or self._host_formats.get(log.host)
                return DaemonLogParser(log, time_format, self._everything, self.start)
            case Format.JOB_EVENTS:
                return EventLogParser(log, self.start)
            case Format.LOOSE_LINES:
                return LooseLineParser(log, self.start)
            case _:
                assert_never(log_format)

    def events(self, chunk: Chunk) -> list[Event]:
        return self.parser(chunk.host, chunk.file).feed(chunk)
