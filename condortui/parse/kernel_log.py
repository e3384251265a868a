"""Picks the lines about HTCondor out of dmesg, kern.log or the journal."""

import re

from condortui.model.event import KERNEL, UNDATED, Event, Log
from condortui.model.intake import Chunk
from condortui.parse.catalogue import messages_of, regex
from condortui.parse.meaning import LOOKED_AT, understand
from condortui.parse.stamps import Stamps

_TIME = re.compile(
    r"\[?((?:\w{3} )?\w{3} +\d+ [\d:]{8}(?: \d{4}(?=\]))?|\d{4}-[\d-]{5}[ T][\d:.,]+(?:Z|[+-][\d:]+)?|\d{10}(?= ))"
)


class KernelLogParser:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.stamps = Stamps()
        self._seq = 0

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        events = []
        for line in chunk.text.split("\n")[:-1]:
            if "condor_" in line and (event := self._event(line)):
                events.append(event)
            self._seq += len(line) + 1
        return events

    def _event(self, line: str) -> Event | None:
        for message in messages_of(KERNEL):
            found = regex(message).search(line, 0, LOOKED_AT)
            if found and (meaning := understand(message, line[found.start() :])):
                # Plain dmesg counts from boot, which says nothing about the time of day.
                dated = _TIME.match(line)
                stamp, basis = (dated and self.stamps.read(dated[1])) or (self.stamps.written, UNDATED)
                _, _, fields, _, pid = meaning
                return Event(stamp, self._seq, basis, self.log, message.kind, message, fields, line, None, None, pid)
        return None
