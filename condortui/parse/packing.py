"""Carries parsed chunks from a forked process to its parent.

Logs and messages are compared by identity, so pickling must not copy them. Most events share their meaning with many
others, so each meaning is sent once, and the rest goes in columns, which native code packs and unpacks.
"""

from functools import cache
from itertools import repeat
from typing import Any

from condortui.model.logs.event import EVERY_MESSAGE, Event, Log
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse.catalogue.notices import notices_of
from condortui.parse.logs import Lines, Parsed

_MEANINGS_KEPT = 50_000


class Packer:
    """Make it before the fork, so that both processes know each message by the same number."""

    def __init__(self) -> None:
        for log_type in LOG_TYPES:
            notices_of(log_type.daemon)
        self._messages = {message: number for number, message in enumerate(EVERY_MESSAGE)}
        self._numbers: dict[int, int] = {}  # Of the meanings that were sent, by the id of their fields.
        self._alive: list[object] = []  # Those fields, so that no others get their ids.

    def packed(self, parsed: Parsed) -> Parsed:
        return parsed._replace(parts=[self._lines(one) if isinstance(one, Lines) else one for one in parsed.parts])

    def _lines(self, lines: Lines) -> Any:
        events = [*lines.events, lines.last_line] if lines.last_line else lines.events
        if not events:
            return lines
        stamps, seqs, bases, logs, _, messages, fields, *the_rest = zip(*events, strict=True)
        if len(self._alive) > _MEANINGS_KEPT:
            self._numbers, self._alive = {}, []
        first, ids = len(self._alive), list(map(id, fields))
        by_id = dict(zip(ids, zip(messages, fields, strict=True), strict=True))
        new = [meaning for one, meaning in by_id.items() if one not in self._numbers]
        for _, its_fields in new:
            self._numbers[id(its_fields)] = len(self._alive)
            self._alive.append(its_fields)
        meanings = [(self._messages[message], its_fields) for message, its_fields in new]
        numbers = list(map(self._numbers.__getitem__, ids))
        columns = (logs[0].daemon, first, meanings, numbers, stamps, seqs, bases, *the_rest)
        return lines._replace(events=[], last_line=None), lines.last_line is not None, columns


class Unpacker:
    def __init__(self) -> None:
        self._meanings: list[tuple[Any, ...]] = []
        self._log = cache(Log)

    def unpacked(self, parsed: Parsed) -> Parsed:
        return parsed._replace(parts=[self._lines(*one) if type(one) is tuple else one for one in parsed.parts])

    def _lines(self, lines: Lines, has_a_last_line: bool, columns: Any) -> Lines:
        daemon, first, meanings, numbers, stamps, seqs, bases, *the_rest = columns
        self._meanings[first:] = [
            (EVERY_MESSAGE[number].kind, EVERY_MESSAGE[number], fields) for number, fields in meanings
        ]
        logs = repeat(self._log(lines.chunk.host, lines.chunk.file, daemon))
        meant = zip(*map(self._meanings.__getitem__, numbers), strict=True)
        events = list(
            map(tuple.__new__, repeat(Event), zip(stamps, seqs, bases, logs, *meant, *the_rest, strict=False))
        )
        return lines._replace(events=events, last_line=events.pop() if has_a_last_line else None)
