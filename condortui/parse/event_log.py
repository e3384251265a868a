"""Turns a job event log into events, whether it is text, XML or JSON."""

import re
from collections.abc import Iterator
from itertools import pairwise

from condortui.model.intake import GAP_MARK, Chunk
from condortui.model.jobs.job import STAND_IN_CLUSTER
from condortui.model.logs.event import Event, Log, job_number
from condortui.model.logs.event_log_header import was_rewritten
from condortui.model.logs.kinds import Kind
from condortui.parse import event_ads
from condortui.parse.catalogue import messages_of
from condortui.parse.catalogue.common import HEADERLESS
from condortui.parse.horizon import Horizon
from condortui.parse.meaning import lexicon
from condortui.parse.stamps import Stamp, Stamps
from condortui.parse.unparsed import Unparsed

EVENT_HEADER = (
    r"(?P<code>\d{1,3}) \((?:(?P<cluster>-?\d{1,12})\.(?P<proc>-?\d{1,12})\.-?\d+|(?<=0\d\d \()[^()\n]{1,40})\)\s+"
    r"(?P<time>[\d/-]{3,10}[ T]\d\d?:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)"
)
"""The start of a text event: 012 (001.000.000) 2026-12-25 10:00:00. The job's id may have been blanked out."""

_HEADER = re.compile(EVENT_HEADER + " *")
_START = re.compile(rf"^(?:{EVENT_HEADER}|<c>|\[?\{{|{re.escape(GAP_MARK)})", re.MULTILINE)
_END = re.compile(
    r"^\.\.\.$"  # Text.
    r"|</c>$"  # XML.
    r"|^\}[,\]]?$"  # JSON on several lines.
    r"|^\{.*\},?$"  # JSON on one line.
    r"|^\[condortui\].*",  # A gap mark.
    re.MULTILINE,
)
_GENERIC = 8  # The code of a header.
_SUBMITTED, _EXECUTING = "000", "001"
_HELD_AT_MOST = 1 << 20  # Characters of an unfinished event to keep while waiting for its end.


class EventLogParser:
    def __init__(self, log: Log, start: int) -> None:
        self.log = log
        self.stamps = Stamps()
        self.unparsed = Unparsed()
        self.horizon = Horizon()
        self._last_as_written: Stamp | None = None  # Even if it was not believed.
        self._lexicon = lexicon((*HEADERLESS, *messages_of(log.daemon)))
        self._blanked_jobs, self._last_blanked = 0, ""
        self._held = ""  # An event whose end has not come yet.
        self._seq = start  # Where `_held` starts in the log.

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        text = self._held + chunk.text
        starts = [found.start() for found in _START.finditer(text)]
        cut = len(text)
        if starts and not chunk.final and _is_unfinished(text, starts[-1]):
            cut = starts.pop()
        events = list(self._events(text, [*starts, cut]))
        self._held = text[cut:]
        self._seq += cut
        return events

    def _events(self, text: str, bounds: list[int]) -> Iterator[Event]:
        records = [_record_in(text, start, next_start) for start, next_start in pairwise(bounds)]
        understood_up_to = 0
        for start, record, following in zip(bounds, records, [*records[1:], ""], strict=False):
            before = self._last_as_written
            if event := self._event(record, self._seq + start, following):
                yield event
            if self._last_as_written is not before:
                understood_up_to = start + len(record)
        if understood_up_to:
            self.unparsed.saw_a_record()
        self.unparsed.add(text[understood_up_to : bounds[-1]])

    def _event(self, record: str, seq: int, following: str) -> Event | None:
        if record.startswith(GAP_MARK):
            return self._look_up(record, record, seq, self.stamps.last or self.stamps.undated(), job=None)
        text = _as_text(record)
        header = _HEADER.match(text)
        if header is None:
            return None
        if int(header["code"]) == _GENERIC and was_rewritten(text):
            self._last_as_written = self.stamps.peek(header["time"])  # It is understood, and says nothing of its place.
            return None
        stamp = self.stamps.read(header["time"])
        if stamp is None:
            return None
        before, self._last_as_written = self._last_as_written, stamp
        if stamp.seconds > self.horizon.seconds:
            next_header = _HEADER.match(_as_text(following)) if following else None
            after = self.stamps.peek(next_header["time"]) if next_header else None
            stamp = self.stamps.last = self.horizon.checked(stamp, before, after)
        code = header["code"].zfill(3)  # A paste may have lost the leading zeros.
        if header["cluster"]:
            cluster, proc = int(header["cluster"]), int(header["proc"])
            job = job_number(cluster, proc) if cluster > 0 and proc >= 0 else None
        else:
            job = self._stand_in(code)
        return self._look_up(f"{code} {text[header.end() :]}", record, seq, stamp, job)

    def _stand_in(self, code: str) -> str:
        """Any number of jobs look the same once blanked. So each run is taken as another job's, which claims least."""
        if code == _SUBMITTED or (code == _EXECUTING and self._last_blanked != _SUBMITTED):
            self._blanked_jobs += 1
        self._last_blanked = code if code in (_SUBMITTED, _EXECUTING) else self._last_blanked
        return job_number(STAND_IN_CLUSTER, self._blanked_jobs)

    def _look_up(self, body: str, record: str, seq: int, stamp: Stamp, job: str | None) -> Event | None:
        meaning = self._lexicon[body]
        if meaning is None:
            return None
        if meaning.kind is Kind.EPOCH:  # The event that opens a log carries a job id, but is not about a job.
            job = None
        kind, message = meaning.kind, meaning.message
        slot = pid = None
        return Event(stamp.seconds, seq, stamp.basis, self.log, kind, message, meaning.fields, record, job, slot, pid)


def _record_in(text: str, start: int, next_start: int) -> str:
    terminator = _END.search(text, start, next_start)
    end = terminator.end() if terminator else next_start
    return text[start:end].removesuffix("...").rstrip()


def _as_text(record: str) -> str:
    return record if record[0].isdigit() else event_ads.as_text(record)


def _is_unfinished(text: str, start: int) -> bool:
    return not _END.search(text, start) and len(text) - start < _HELD_AT_MOST
