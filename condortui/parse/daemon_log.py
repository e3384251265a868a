"""Turns a daemon log's text into events."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from condortui.model.event import UNDATED, UTC, Event, Log, Message
from condortui.model.intake import Chunk
from condortui.parse.catalogue import FIRST_ONLY, leads, messages_of
from condortui.parse.catalogue.common import ANYWHERE, HEADERLESS
from condortui.parse.header import CAUGHT, DUMP, SHADOW_PREFIX, record_start, scanner
from condortui.parse.meaning import LOOKED_AT, OTHER, Meaning, lexicon, understand
from condortui.parse.stamps import Stamps

_NOTHING: Meaning = (OTHER.kind, OTHER, {}, None, None)
_HELD_AT_MOST = 1 << 20
_STARTER_SLOT = re.compile(r"StarterLog\.([A-Za-z_-]+\d[\d_]*)")


class DaemonLogParser:
    """Makes objects only for records that the catalogue knows, unless asked for `everything`."""

    def __init__(self, log: Log, time_format: str | None = None, everything: bool = False) -> None:
        self.log = log
        self.stamps = Stamps(time_format)
        self._time_format = time_format
        self._everything = everything
        self._start = record_start(time_format)
        self._lexicon = lexicon(messages_of(log.daemon))
        self._still_wanted = list(FIRST_ONLY.get(log.daemon, ()))
        self._slot = found[1] if (found := _STARTER_SLOT.match(log.file)) else None
        self._held = "\n"  # Text not parsed yet, after the newline that the scanner anchors on.
        self._seq = 0

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        text = self._whole_records(chunk)
        events = self._events(text, *self._records(text))
        self._stamp_before(text, len(text))
        self._seq += len(text) - 1
        return events

    def sift(self, chunk: Chunk) -> str:
        """Only the records that `feed` would look at, and the last, for its time."""
        text = self._whole_records(chunk)
        found, _ = self._records(text)
        if any(match[5] for match in found):
            return text[1:]  # A record with no header takes its time from the line before it.
        last = next(self._records_before(text, len(text)), None)
        tail = text[last.start() - 1 :] if last and not (found and found[-1].end() > last.start()) else "\n"
        return ("".join([match[0] for match in found]) + tail)[1:]

    def _whole_records(self, chunk: Chunk) -> str:
        text = self._held + chunk.text
        cut = self._whole_up_to(text, chunk)
        self._held = text[cut - 1 :]
        return text[:cut]

    def _records(self, text: str) -> tuple[list[re.Match[str]], dict[int, Meaning]]:
        found = list(self._scanner(self._everything).finditer(text))
        strays = dict(self._strays(text))
        for at in strays:
            index = bisect_left(found, at, key=re.Match.start)
            if not any(match.start() == at for match in found[index : index + 1]):
                found[index:index] = filter(None, [self._scanner(True).match(text, at)])
        return found, strays

    def _scanner(self, everything: bool) -> re.Pattern[str]:
        return scanner(None if everything else self.log.daemon, self._time_format, self.log.daemon == "startd")

    def _events(self, text: str, found: Iterable[re.Match[str]], strays: dict[int, Meaning]) -> list[Event]:
        """The hot loop: locals, and a tuple made without its constructor."""
        events: list[Event] = []
        log, meanings, read, seq, new = self.log, self._lexicon, self.stamps.read, self._seq, tuple.__new__
        prefixed, own_slot, everything = log.daemon == "shadow", self._slot, self._everything
        last_text, time, headerless = None, None, lexicon(HEADERLESS)
        for match in found:
            stamp, tags, slot, body, unheaded = match.groups()
            at, end = match.span()
            meaning = (meanings[body] if body else unheaded and headerless[unheaded]) or strays.get(at)
            if meaning is None:
                if not everything:
                    continue
                meaning = _NOTHING
            kind, message, fields, job, pid = meaning
            if stamp != last_text or not stamp:
                last_text, time = stamp, read(stamp) if stamp else self._unstamped(text, at, fields)
            if time is None:
                if message is not OTHER:
                    continue
                time = self._unstamped(text, at, fields)
            if prefixed and tags and (prefix := SHADOW_PREFIX.search(tags)):
                job, pid = job or prefix[1], prefix[2]
            stamped, basis = time
            events.append(
                new(
                    Event,
                    (
                        stamped,
                        seq + at,
                        basis,
                        log,
                        kind,
                        message,
                        fields,
                        text[at + 1 : end],
                        job,
                        slot or own_slot,
                        pid,
                    ),
                )
            )
        return events

    def _whole_up_to(self, text: str, chunk: Chunk) -> int:
        """Where the last record starts if more of it may come, else the end."""
        if chunk.final:
            return len(text)
        last = next(self._records_before(text, len(text)), None)
        if last is None or len(text) - last.start() > _HELD_AT_MOST:
            return len(text)
        start = last.start()
        if text.startswith(DUMP, start) and text.startswith(CAUGHT, before := text.rfind("\n", 0, start - 1) + 1):
            start = before
        record = text[start:]
        unfinished = ('ERROR "' in record[:200] and " at line " not in record) or (
            record.startswith(CAUGHT) and DUMP not in record
        )
        return start if unfinished or not chunk.caught_up else len(text)

    def _records_before(self, text: str, end: int) -> Iterator[re.Match[str]]:
        while (end := text.rfind("\n", 0, end)) >= 0:
            if start := self._start.match(text, end + 1):
                yield start

    def _stamp_before(self, text: str, end: int) -> None:
        """Brings `stamps.last` up to `end`, though the lines there may have meant nothing."""
        for start in self._records_before(text, end):
            if start[1] and self.stamps.read(start[1]):
                return

    def _unstamped(self, text: str, at: int, fields: dict[str, str]) -> tuple[float, int]:
        if epoch := fields.get("epoch"):
            return float(epoch), UTC
        self._stamp_before(text, at)
        return self.stamps.last or (self.stamps.written, UNDATED)

    def _strays(self, text: str) -> Iterator[tuple[int, Meaning]]:
        """Meanings that the scanner does not look for, by the position of their record."""
        for message in ANYWHERE:
            yield from self._search(text, message)
        for message in self._still_wanted[:]:
            if first := next(self._search(text, message), None):
                self._still_wanted.remove(message)
                yield first

    def _search(self, text: str, message: Message) -> Iterator[tuple[int, Meaning]]:
        for lead in leads(message):
            at = text.find(lead)
            while at >= 0:
                line, end = text.rfind("\n", 0, at), text.find("\n", at)
                meaning = understand(message, text[at : min(end, at + LOOKED_AT)])
                if meaning and self._start.match(text, line + 1):
                    yield line, meaning
                at = text.find(lead, end)
