"""Turns a job event log into events, whether it is text, XML or JSON."""

import re
from collections.abc import Iterator
from itertools import pairwise

from condortui.model.event import EVENT_LOG, UNDATED, Event, Log, job_number
from condortui.model.intake import GAP_MARK, Chunk
from condortui.model.kinds import Kind
from condortui.parse import event_ads
from condortui.parse.catalogue import messages_of
from condortui.parse.catalogue.common import HEADERLESS
from condortui.parse.meaning import lexicon
from condortui.parse.stamps import Stamps

EVENT_HEADER = (
    r"(\d{1,3}) \((-?\d{1,12})\.(-?\d{1,12})\.-?\d+\)\s+"
    r"([\d/-]{3,10}[ T]\d\d?:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)"
)
_HEADER = re.compile(EVENT_HEADER + " *")
_START = re.compile(rf"^(?:{EVENT_HEADER}|<c>|\[?\{{|{re.escape(GAP_MARK)})", re.MULTILINE)
_END = re.compile(r"^\.\.\.$|</c>$|^\}[,\]]?$|^\{.*\},?$|^\[condortui\].*", re.MULTILINE)
_HELD_AT_MOST = 1 << 20


class EventLogParser:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.stamps = Stamps()
        self._lexicon = lexicon((*HEADERLESS, *messages_of(EVENT_LOG)))
        self._held = ""
        self._seq = 0

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        text, seq = self._held + chunk.text, self._seq
        starts = [found.start() for found in _START.finditer(text)]
        cut = len(text)
        if starts and not chunk.final and not _END.search(text, starts[-1]) and cut - starts[-1] < _HELD_AT_MOST:
            cut = starts.pop()
        self._held, self._seq = text[cut:], seq + cut
        return list(self._events(text, [*starts, cut], seq))

    def _events(self, text: str, bounds: list[int], seq: int) -> Iterator[Event]:
        for start, limit in pairwise(bounds):
            end = _END.search(text, start, limit)
            record = text[start : end.end() if end else limit].removesuffix("...").rstrip()
            if event := self._event(record, seq + start):
                yield event

    def _event(self, record: str, seq: int) -> Event | None:
        job = None
        if record.startswith(GAP_MARK):
            body, time = record, self.stamps.last or (self.stamps.written, UNDATED)
        else:
            wording = record if record[0].isdigit() else event_ads.as_text(record)
            if not (header := _HEADER.match(wording)) or not (stamp := self.stamps.read(header[4])):
                return None
            body, time = f"{header[1]:0>3} {wording[header.end() :]}", stamp
            job = job_number(header[2], header[3]) if int(header[2]) > 0 <= int(header[3]) else None
        if not (meaning := self._lexicon[body]):
            return None
        _, message, fields, _, _ = meaning
        job = None if message.kind is Kind.EPOCH else job
        return Event(time[0], seq, time[1], self.log, message.kind, message, fields, record, job, None, None)
