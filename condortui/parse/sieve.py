"""Drops the lines that a parser would pass over."""

from condortui.model.event import CENSUS, EVENT_LOG, KERNEL, Log
from condortui.model.files import daemon_of
from condortui.model.intake import Chunk
from condortui.parse.daemon_log import DaemonLogParser
from condortui.parse.paste import needs_repair


class Sieve:
    def __init__(self, time_format: str | None) -> None:
        self._time_format = time_format
        self._parsers: dict[tuple[str, str], DaemonLogParser | None] = {}

    def leave_alone(self, chunk: Chunk) -> None:
        """For a log whose parser has already begun."""
        self._parsers[chunk.host, chunk.file] = None

    def sift(self, chunk: Chunk) -> Chunk:
        key = chunk.host, chunk.file
        if key not in self._parsers and chunk.text:
            daemon = daemon_of(chunk.file) or EVENT_LOG
            plain = daemon not in (EVENT_LOG, KERNEL, CENSUS) and not (
                chunk.saved and needs_repair(chunk, self._time_format)
            )
            self._parsers[key] = DaemonLogParser(Log(*key, daemon), self._time_format) if plain else None
        parser = self._parsers.get(key)
        return chunk._replace(text=parser.sift(chunk), saved=False, caught_up=True) if parser else chunk
