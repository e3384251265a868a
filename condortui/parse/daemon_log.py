"""Turns a daemon log's text into events.

The text that is worked on always starts with a newline, and a record's position is that of the newline before it.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, compress, count, islice
from operator import add
from sys import intern

from condortui.model.condor.slot_name import OWN_STARTD, slot_of
from condortui.model.intake import Chunk
from condortui.model.logs.event import UTC, Event, Log, Message
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.log_type import Format, Prefix
from condortui.model.logs.registry import log_type_of
from condortui.model.logs.startd_log import startd_that_writes
from condortui.parse.arguments import log_without_arguments
from condortui.parse.catalogue import FIRST_ONLY, leads, messages_of
from condortui.parse.catalogue.common import ANYWHERE, HEADERLESS
from condortui.parse.glance import (
    BAD_END,
    HAS_A_FIRST,
    HAS_A_MESSAGE,
    HAS_ARGUMENTS,
    KNOWN,
    RECONFIG,
    SUSPECT,
    TELLS_OF_A_NEIGHBOUR,
    glances,
    shape_of,
)
from condortui.parse.header import CAUGHT, DUMP, SHADOW_PREFIX, record_start, scanner
from condortui.parse.horizon import Horizon
from condortui.parse.meaning import LOOKED_AT, OTHER, Meaning, lexicon, understand
from condortui.parse.stamps import Stamp, Stamps
from condortui.parse.unfamiliar import HINT, suspects
from condortui.parse.unparsed import Unparsed

_NOT_IN_CATALOGUE = Meaning(OTHER.kind, OTHER, fields={}, job=None, pid=None)
_HELD_AT_MOST = 1 << 20  # Characters of an unfinished record to keep while waiting for its end.
_LONGEST_HEADER = 200
_STARTER_SLOT = re.compile(r"StarterLog\.(?P<slot>[A-Za-z_-][\w-]*\d)")
_EPOCH_STAMP = re.compile(r"\(?[0-9]{9}")


class DaemonLogParser:
    """Makes objects only for records that the catalogue knows, unless asked for `everything`."""

    def __init__(
        self,
        log: Log,
        time_format: str | None = None,
        everything: bool = False,
        start: int = 0,
        drops_arguments: bool = False,
    ) -> None:
        self.log = log
        self.stamps = Stamps(time_format)
        self.unparsed = Unparsed()
        self.horizon = Horizon()
        self._time_format = time_format
        self._everything, self._drops_arguments = everything, drops_arguments
        self._prefix = log_type_of(log.daemon).prefix
        self._start = record_start(time_format)
        self._lexicon = lexicon(messages_of(log.daemon))
        is_a_daemon = log_type_of(log.daemon).format is Format.DAEMON_LOG
        self._meaning_of_suspect = suspects(log.daemon) if is_a_daemon else None
        self._still_wanted = list(FIRST_ONLY.get(log.daemon, ()))
        named_for_slot = _STARTER_SLOT.match(log.file)
        self._slot = named_for_slot["slot"] if named_for_slot else None
        self._startd = startd_that_writes(log)
        self._last_as_written: Stamp | None = None  # Of the text that was parsed before, even if it was not believed.
        self._held = "\n"  # Text that is not parsed yet.
        self._seq = start  # Where `_held` starts in the log.

    def use_time_format(self, time_format: str) -> None:
        """For a host whose DEBUG_TIME_FORMAT changes while it is followed. The usual forms are still read."""
        self.stamps = Stamps(time_format)
        self._time_format = time_format
        self._start = record_start(time_format)

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        text = self._whole_records(chunk)
        glanced = self._glanced(text)
        if self._drops_arguments and self._events_may_have_arguments(glanced):
            text = log_without_arguments(text)
            glanced = self._glanced(text)
        events = self._events(text, glanced)
        self._note_the_end(text)
        self._seq += len(text) - 1
        if self._startd != OWN_STARTD:
            return [one._replace(slot=slot_of(self._startd, one.slot)) if one.slot else one for one in events]
        return events

    def _whole_records(self, chunk: Chunk) -> str:
        """The text that can be parsed now. The rest is held for the next chunk."""
        text = self._held + chunk.text
        cut = self._whole_up_to(text, chunk)
        self._held = text[cut - 1 :]  # Both parts need the newline at the cut.
        return text[:cut]

    def _whole_up_to(self, text: str, chunk: Chunk) -> int:
        """Where the last record starts if more of it may come, else the end."""
        if chunk.final:
            return len(text)
        last = next(self._starts_before(text, len(text)), None)
        if last is None or len(text) - last.start() > _HELD_AT_MOST:
            return len(text)
        start = last.start()
        if text.startswith(DUMP, start):
            line_before = text.rfind("\n", 0, start - 1) + 1
            if text.startswith(CAUGHT, line_before):
                start = line_before
        if not chunk.caught_up and BAD_END.search(text, start):  # It is read together with the line above it.
            return next((above.start() for above in self._starts_before(text, start - 1)), start)
        if not chunk.caught_up or _is_unfinished(text[start:]):
            return start
        return len(text)

    def _glanced(self, text: str) -> dict[int, int]:
        """What each line may be that may mean something, by its position."""
        shapes = shape_of(text).split(b"\n")
        at_a_glance = glances(self.log.daemon, self._time_format, self._prefix is Prefix.SLOT)
        found = list(map(at_a_glance.__getitem__, shapes))
        # A line's position is the length of those before it, and of the newlines between them.
        positions = map(add, accumulate(map(len, shapes), initial=-1), count())
        if self._everything:
            return dict(islice(zip(positions, found, strict=False), 1, len(shapes) - 1))
        return dict(zip(compress(positions, found), filter(None, found), strict=True))

    def _events_may_have_arguments(self, glanced: dict[int, int]) -> bool:
        """A glance does not look for them in lines that mean nothing, but those can become events too."""
        return self._everything or any(one & (HAS_ARGUMENTS | TELLS_OF_A_NEIGHBOUR) for one in set(glanced.values()))

    @property
    def _scanner(self) -> re.Pattern[str]:
        return scanner(self._time_format, self._prefix is Prefix.SLOT)

    def _events(self, text: str, glanced: dict[int, int]) -> list[Event]:
        """This loop takes much of a snapshot's time, so it uses local names and calls as little as it can."""
        events: list[Event] = []
        neighbours = self._neighbours(text, glanced)
        if neighbours:
            glanced = dict(sorted((dict.fromkeys(neighbours, 0) | glanced).items()))
        log, seq, own_slot = self.log, self._seq, self._slot
        meanings, headerless_meanings = self._lexicon, lexicon(HEADERLESS)
        unknown = _NOT_IN_CATALOGUE if self._everything else None
        has_job_prefix = self._prefix is Prefix.JOB_AND_PID
        read_stamp, new_tuple, horizon = self.stamps.read, tuple.__new__, self.horizon
        last_stamp_text = stamp = None
        read_record, end = self._scanner.match, 0
        for start, glance in glanced.items():
            if glance == HAS_A_FIRST and not (self._still_wanted or unknown):
                continue
            record = read_record(text, start) if start >= end else None
            if record is None:  # The line goes on from the record above.
                continue
            stamp_text, tags, slot, body, unheaded = record.groups()  # One call is faster than five by name.
            end = record.end()

            meaning = None
            if glance & KNOWN:
                meaning = headerless_meanings[unheaded] if body is None else meanings[body]
            if meaning is None:
                meaning = self._by_other_words(record, glance) or neighbours.get(start, unknown)
                if meaning is None:
                    continue

            if not stamp_text:
                stamp = self._stamp_of_unheaded(text, start, meaning)
            elif stamp_text != last_stamp_text:
                stamp = read_stamp(stamp_text)
                if stamp and stamp.seconds > horizon.seconds:
                    stamp = self._checked(stamp, text, start)
            last_stamp_text = stamp_text
            if stamp is None:  # The header only looks like a time.
                if meaning is not unknown:
                    continue
                stamp = self._stamp_of_unheaded(text, start, meaning)

            job, pid = meaning.job, meaning.pid
            if has_job_prefix and tags and (prefix := SHADOW_PREFIX.search(tags)):
                prefix_job, pid = prefix.groups()
                job = job or (prefix_job and intern(prefix_job))  # A job's many lines share one text.

            # This is much faster than Event(...). The values must be in the order of Event's fields.
            values = (
                stamp.seconds,
                seq + start,
                stamp.basis,
                log,
                meaning.kind,
                meaning.message,
                meaning.fields,
                text[start + 1 : end],
                job,
                slot or own_slot,
                pid,
            )
            events.append(new_tuple(Event, values))
        return events

    def _starts_before(self, text: str, end: int) -> Iterator[re.Match[str]]:
        """The starts of the records before `end`, nearest first."""
        while (end := text.rfind("\n", 0, end)) >= 0:
            if start := self._start.match(text, end + 1):
                yield start

    def _read_stamp_before(self, text: str, end: int) -> re.Match[str] | None:
        """Brings `stamps.last` up to `end`, as the scanner may have skipped the lines there. Returns that record."""
        for start in self._starts_before(text, end):
            if start["stamp"] and (stamp := self.stamps.read(start["stamp"])):
                if stamp.seconds > self.horizon.seconds:
                    self._checked(stamp, text, start.start() - 1)
                return start
        return None

    def _note_the_end(self, text: str) -> None:
        if last := self._read_stamp_before(text, len(text)):
            self._last_as_written = self.stamps.peek(last["stamp"])
            self.unparsed.saw_a_record()
            _, _, text = text[last.end() :].partition("\n")
        self.unparsed.add(text)

    def _checked(self, stamp: Stamp, text: str, position: int) -> Stamp:
        before = self._first_stamp(self._starts_before(text, position)) or self._last_as_written
        after = self._first_stamp(self._starts_after(text, position))
        self.stamps.last = self.horizon.checked(stamp, before, after)
        return self.stamps.last

    def _starts_after(self, text: str, position: int) -> Iterator[re.Match[str]]:
        while (position := text.find("\n", position + 1)) >= 0:
            if start := self._start.match(text, position + 1):
                yield start

    def _first_stamp(self, starts: Iterator[re.Match[str]]) -> Stamp | None:
        return next(filter(None, (self.stamps.peek(start["stamp"] or "") for start in starts)), None)

    def _stamp_of_unheaded(self, text: str, position: int, meaning: Meaning) -> Stamp:
        """The time that the record's own words give, or else that of the line before it."""
        if epoch := meaning.fields.get("epoch"):
            return Stamp(float(epoch), UTC)
        self._read_stamp_before(text, position)
        return self.stamps.last or self.stamps.undated()

    def _by_other_words(self, record: re.Match[str], glance: int) -> Meaning | None:
        """The meaning of a record whose first words are not in the catalogue."""
        if glance & HAS_A_FIRST:
            for message in self._still_wanted:
                if meaning := _inside(record, message):
                    self._still_wanted.remove(message)
                    return meaning
        if glance & HAS_A_MESSAGE and (
            meaning := next(filter(None, (_inside(record, one) for one in ANYWHERE[::-1])), None)
        ):
            return meaning
        if glance & SUSPECT and self._meaning_of_suspect is not None and record["body"]:
            meaning = self._meaning_of_suspect[record["body"]]
            if meaning and (meaning.message.severity is not Severity.INFO or meaning.kind is Kind.HINT):
                return meaning
        return None

    def _neighbours(self, text: str, glanced: dict[int, int]) -> dict[int, Meaning]:
        """The lines that mean something because of the one beside them, by their position."""
        neighbours = {}
        for position in [position for position, glance in glanced.items() if glance & TELLS_OF_A_NEIGHBOUR]:
            line_end = text.find("\n", position + 1)
            if text.find(RECONFIG, position, line_end) >= 0 and self._switches_to_or_from_epochs(
                text, position, line_end
            ):
                neighbours[line_end] = _NOT_IN_CATALOGUE
            elif BAD_END.search(text, position, line_end):
                neighbours |= self._last_words(text, position)
        return neighbours

    def _switches_to_or_from_epochs(self, text: str, position: int, line_end: int) -> bool:
        """A reconfig may turn D_TIMESTAMP on or off. Its line and the next then show the host's zone."""
        before, after = self._start.match(text, position + 1), self._start.match(text, line_end + 1)
        return bool(before and after and _is_epoch(before) != _is_epoch(after))

    def _last_words(self, text: str, bad_end: int) -> dict[int, Meaning]:
        """The line above a bad end may tell the cause without an error word. As a hint, it is no problem by itself."""
        above = next(self._starts_before(text, bad_end), None)
        record = self._scanner.match(text, above.start() - 1) if above else None
        if not (record and record["body"]):
            return {}
        reason = record["body"][:LOOKED_AT].partition("\n")[0]
        return {record.start(): Meaning(HINT.kind, HINT, {"reason": reason}, job=None, pid=None)}


def _inside(record: re.Match[str], message: Message) -> Meaning | None:
    """The message may start anywhere in the record's first line."""
    line = record.group()[1:].partition("\n")[0]
    starts = (at for at in map(line.find, leads(message)) if at >= 0)
    return next(filter(None, (understand(message, line[at:]) for at in starts)), None)


def _is_epoch(start: re.Match[str]) -> bool:
    return _EPOCH_STAMP.match(start["stamp"] or "") is not None


def _is_unfinished(record: str) -> bool:
    """A fatal error and a crash are written in several steps, and each has a known ending."""
    if 'ERROR "' in record[:_LONGEST_HEADER] and " at line " not in record:
        return True
    return record.startswith(CAUGHT) and DUMP not in record
