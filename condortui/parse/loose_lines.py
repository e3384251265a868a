"""Reads the lines that no daemon of HTCondor wrote: the kernel's, systemd's, and the errors of tools."""

import re

from condortui.model.condor.callee import callee_in
from condortui.model.intake import Chunk
from condortui.model.logs.event import COMMAND, KERNEL, SYSTEMD, Event, Log
from condortui.parse.catalogue import messages_of, regex
from condortui.parse.meaning import LOOKED_AT, Meaning, understand
from condortui.parse.stamps import Stamp, Stamps

_SYSLOG_TIME = r"(?:\w{3} )?\w{3} +\d+ [\d:]{8}(?: \d{4}(?=\]))?"  # Dec 25 10:00:00, or [Fri Dec 25 10:00:00 2026]
_ISO_TIME = r"\d{4}-[\d-]{5}[ T][\d:.,]+(?:Z|[+-][\d:]+)?"
_EPOCH_TIME = r"\d{10}(?= )"
_TIME = re.compile(rf"(?:\[|Active: .{{1,80}}? since \w{{3}} )?(?P<time>{_SYSLOG_TIME}|{_ISO_TIME}|{_EPOCH_TIME})")


class LooseLineParser:
    def __init__(self, log: Log, start: int) -> None:
        self.log = log
        self.stamps = Stamps()
        self._seq = start

    def feed(self, chunk: Chunk) -> list[Event]:
        self.stamps.written = chunk.written
        events = []
        for line in chunk.text.split("\n")[:-1]:
            is_ours = self.log.daemon != KERNEL or "condor_" in line
            if is_ours and (meaning := self._meaning(line)):
                events.append(self._event(line, meaning))
            self._seq += len(line) + 1
        return events

    def _meaning(self, line: str) -> Meaning | None:
        """Each tool puts a different header on the kernel's words, so a message may start anywhere in the line."""
        for message in messages_of(self.log.daemon):
            found = regex(message).search(line, 0, LOOKED_AT)
            if found and (meaning := understand(message, line[found.start() :])):
                return meaning
        return None

    def _event(self, line: str, meaning: Meaning) -> Event:
        stamp = self._stamp(line)
        return Event(
            stamp=stamp.seconds,
            seq=self._seq,
            basis=stamp.basis,
            log=self.log,
            kind=meaning.kind,
            message=meaning.message,
            fields=self._implied(line) | meaning.fields,
            text=line,
            job=None,
            slot=None,
            pid=meaning.pid,
        )

    def _implied(self, line: str) -> dict[str, str]:
        if self.log.daemon == COMMAND:
            return callee_in(line[:LOOKED_AT])
        return {"daemon": "master"} if self.log.daemon == SYSTEMD else {}

    def _stamp(self, line: str) -> Stamp:
        dated = _TIME.match(line)
        if dated and (stamp := self.stamps.read(dated["time"])):
            return stamp
        return self.stamps.undated()  # Plain dmesg counts from boot, which says nothing about the time of day.
