"""Drops the lines that a parser would pass over, so that a second process can do that part of the work."""

from condortui.model.intake import Chunk
from condortui.model.logs.event import Log
from condortui.model.logs.files import daemon_of
from condortui.model.logs.log_type import Format
from condortui.model.logs.registry import log_type_of
from condortui.parse.daemon_log import DaemonLogParser
from condortui.parse.paste.paste import needs_repair
from condortui.parse.paste.recognise import may_have_local_name


class Sieve:
    def __init__(self, time_format: str | None) -> None:
        self._time_format = time_format
        self._parsers: dict[tuple[str, str], DaemonLogParser | None] = {}  # None for a log that is passed on whole.

    def leave_alone(self, chunk: Chunk) -> None:
        """Passes this chunk's log on whole from now on, because its parser has already begun to read it."""
        self._parsers[chunk.host, chunk.file] = None

    def sift(self, chunk: Chunk) -> Chunk:
        key = chunk.host, chunk.file
        if key not in self._parsers and chunk.text:
            self._parsers[key] = self._parser_for(chunk)
        parser = self._parsers.get(key)
        if parser is None:
            return chunk
        return chunk._replace(text=parser.sift(chunk), saved=False, caught_up=True)

    def _parser_for(self, chunk: Chunk) -> DaemonLogParser | None:
        """Only a tidy daemon log can be sifted."""
        daemon = daemon_of(chunk.file)
        if not daemon or log_type_of(daemon).format is not Format.DAEMON_LOG:
            return None
        if may_have_local_name(chunk.file):
            return None  # Its parser needs all the lines, to tell who wrote them.
        if chunk.saved and needs_repair(chunk, self._time_format):
            return None
        return DaemonLogParser(Log(chunk.host, chunk.file, daemon), self._time_format)
