"""Turns a daemon log's text into events.

The text that is worked on always starts with a newline, and a record's position is that of the newline before it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple

from condortui.model.condor.slot_name import OWN_STARTD, slot_of
from condortui.model.intake import Chunk
from condortui.model.logs.event import UTC, Event, Log, Message
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.log_type import Format, Lifetime, Prefix
from condortui.model.logs.registry import DAGMAN, log_type_of
from condortui.model.logs.startd_log import startd_that_writes
from condortui.parse.catalogue import FIRST_ONLY, leads, messages_of
from condortui.parse.catalogue.common import ANYWHERE, HEADERLESS
from condortui.parse.header import CAUGHT, DUMP, SHADOW_PREFIX, record_start, scanner
from condortui.parse.horizon import Horizon
from condortui.parse.meaning import LOOKED_AT, OTHER, Meaning, lexicon, understand
from condortui.parse.stamps import Stamp, Stamps
from condortui.parse.unfamiliar import HINT, suspect_lines, suspects
from condortui.parse.unparsed import Unparsed

_NOT_IN_CATALOGUE = Meaning(OTHER.kind, OTHER, fields={}, job=None, pid=None)
_HELD_AT_MOST = 1 << 20  # Characters of an unfinished record to keep while waiting for its end.
_LONGEST_HEADER = 200
_STARTER_SLOT = re.compile(r"StarterLog\.(?P<slot>[A-Za-z_-][\w-]*\d)")
_RECONFIG = "Got SIGHUP"
_BAD_END = re.compile(r" (?:EXITING WITH STATUS (?!0|99)|Warning is fatal)")
_EPOCH_STAMP = re.compile(r"\(?[0-9]{9}")


class _Stray(NamedTuple):
    """A message that the scanner does not look for: one that counts anywhere in a line, or only the first time."""

    position: int
    meaning: Meaning


class DaemonLogParser:
    """Makes objects only for records that the catalogue knows, unless asked for `everything`."""

    def __init__(self, log: Log, time_format: str | None = None, everything: bool = False, start: int = 0) -> None:
        self.log = log
        self.stamps = Stamps(time_format)
        self.unparsed = Unparsed()
        self.horizon = Horizon()
        self._time_format = time_format
        self._everything = everything
        self._prefix = log_type_of(log.daemon).prefix
        self._start = record_start(time_format)
        self._lexicon = lexicon(messages_of(log.daemon))
        is_a_daemon = log_type_of(log.daemon).format is Format.DAEMON_LOG
        self._meaning_of_suspect = suspects(log.daemon) if is_a_daemon else None
        self._ends_matter = log_type_of(log.daemon).lifetime is not Lifetime.PER_JOB or log.daemon == DAGMAN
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
        strays = self._strays(text)
        events = self._events(text, self._records(text, strays), strays)
        self._note_the_end(text)
        self._seq += len(text) - 1
        if self._startd != OWN_STARTD:
            return [one._replace(slot=slot_of(self._startd, one.slot)) if one.slot else one for one in events]
        return events

    def sift(self, chunk: Chunk) -> str:
        """The text of the records that `feed` would look at, and of the last record, which gives the log's time."""
        text = self._whole_records(chunk)
        records = self._records(text, self._strays(text))
        if any(record["unheaded"] for record in records):
            return text.removeprefix("\n")  # A record with no header takes its time from the line before it.
        last = next(self._starts_before(text, len(text)), None)
        if last is None or not self.stamps.peek(last["stamp"] or ""):
            return text.removeprefix("\n")  # `feed` must see that these lines are not understood.
        kept = "".join([record.group() for record in records])
        kept_up_to = records[-1].end() if records else 0
        if last.start() >= kept_up_to:
            kept += "\n" + text[last.start() :]
        else:
            kept += text[kept_up_to:]
        return kept.removeprefix("\n")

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
        if not chunk.caught_up and _BAD_END.search(text, start):  # It is read together with the line above it.
            return next((above.start() for above in self._starts_before(text, start - 1)), start)
        if not chunk.caught_up or _is_unfinished(text[start:]):
            return start
        return len(text)

    def _records(self, text: str, strays: dict[int, Meaning]) -> list[re.Match[str]]:
        """The records that the scanner finds and those that hold a stray, in order."""
        records = list(self._scanner(self._everything).finditer(text))
        for position in strays:
            index = bisect_left(records, position, key=re.Match.start)
            already_found = index < len(records) and records[index].start() == position
            if not already_found and (record := self._scanner(everything=True).match(text, position)):
                records.insert(index, record)
        return records

    def _scanner(self, everything: bool) -> re.Pattern[str]:
        daemon = None if everything else self.log.daemon
        return scanner(daemon, self._time_format, self._prefix is Prefix.SLOT)

    def _events(self, text: str, records: Iterable[re.Match[str]], strays: dict[int, Meaning]) -> list[Event]:
        """This loop takes much of a snapshot's time, so it uses local names and calls as little as it can."""
        events: list[Event] = []
        log, seq, own_slot = self.log, self._seq, self._slot
        meanings, headerless_meanings = self._lexicon, lexicon(HEADERLESS)
        unknown = _NOT_IN_CATALOGUE if self._everything else None
        has_job_prefix = self._prefix is Prefix.JOB_AND_PID
        read_stamp, new_tuple, horizon = self.stamps.read, tuple.__new__, self.horizon
        last_stamp_text = stamp = None
        for record in records:
            stamp_text, tags, slot, body, unheaded = record.groups()  # One call is faster than five by name.
            start, end = record.span()

            meaning = None
            if body:
                meaning = meanings[body]
            elif unheaded:
                meaning = headerless_meanings[unheaded]
            if meaning is None:
                meaning = strays.get(start, unknown)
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

    def _strays(self, text: str) -> dict[int, Meaning]:
        """The meanings that the scanner does not look for, by the position of their record."""
        strays = [*self._suspects(text), *(stray for message in ANYWHERE for stray in self._search(text, message))]
        strays[:0] = (*self._switches(text), *self._last_words(text))
        for message in list(self._still_wanted):
            if first := next(self._search(text, message), None):
                self._still_wanted.remove(message)
                strays.append(first)
        return {stray.position: stray.meaning for stray in strays}

    def _switches(self, text: str) -> Iterator[_Stray]:
        """The line after a reconfig that turned D_TIMESTAMP on or off. The two together show the host's zone."""
        at = text.find(_RECONFIG)
        while at >= 0 and (line_end := text.find("\n", at)) >= 0:
            before = self._start.match(text, text.rfind("\n", 0, at) + 1)
            after = self._start.match(text, line_end + 1)
            if before and after and _is_epoch(before) != _is_epoch(after):
                yield _Stray(line_end, _NOT_IN_CATALOGUE)
            at = text.find(_RECONFIG, line_end)

    def _last_words(self, text: str) -> Iterator[_Stray]:
        """The line above a bad end may tell the cause without an error word. As a hint, it is no problem by itself."""
        for end in _BAD_END.finditer(text) if self._ends_matter else ():
            above = next(self._starts_before(text, text.rfind("\n", 0, end.start())), None)
            record = self._scanner(everything=True).match(text, above.start() - 1) if above else None
            if record and record["body"]:
                reason = record["body"][:LOOKED_AT].partition("\n")[0]
                yield _Stray(record.start(), Meaning(HINT.kind, HINT, {"reason": reason}, job=None, pid=None))

    def _suspects(self, text: str) -> Iterator[_Stray]:
        """Lines that look like errors. Where the catalogue knows one, its meaning there wins."""
        if self._meaning_of_suspect is None:
            return
        any_record = self._scanner(everything=True)
        for position in set(suspect_lines(text)):
            record = any_record.match(text, position)
            meaning = self._meaning_of_suspect[record["body"]] if record and record["body"] else None
            if meaning and (meaning.message.severity is not Severity.INFO or meaning.kind is Kind.HINT):
                yield _Stray(position, meaning)

    def _search(self, text: str, message: Message) -> Iterator[_Stray]:
        for lead in leads(message):
            at = text.find(lead)
            while at >= 0:
                position, line_end = text.rfind("\n", 0, at), text.find("\n", at)
                meaning = understand(message, text[at : min(line_end, at + LOOKED_AT)])
                if meaning and self._start.match(text, position + 1):
                    yield _Stray(position, meaning)
                at = text.find(lead, line_end)


def _is_epoch(start: re.Match[str]) -> bool:
    return _EPOCH_STAMP.match(start["stamp"] or "") is not None


def _is_unfinished(record: str) -> bool:
    """A fatal error and a crash are written in several steps, and each has a known ending."""
    if 'ERROR "' in record[:_LONGEST_HEADER] and " at line " not in record:
        return True
    return record.startswith(CAUGHT) and DUMP not in record
