"""Plays the recorded pool through the real engine, faster than it happened."""

import re
import time
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from condortui.model.intake import Chunk, HostReport
from condortui.model.zones import parse_zone
from condortui.sources.bundle import read_bundle
from condortui.sources.hub import Hub
from condortui.sources.members import of_stream

SPEED = 12
_LONGEST_PAUSE = 0.35  # Seconds. Quiet stretches of the recording are cut to this.
_CENTURY = 2000
_RECORD_START = re.compile(r"^(?=\d\d/\d\d/\d\d \d\d:|\d{3} \()", re.MULTILINE)
_TIME_OF_DAY = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)"
_DAEMON_STAMP = re.compile(rf"(?P<month>\d\d)/(?P<day>\d\d)/(?P<year>\d\d) {_TIME_OF_DAY}")
_EVENT_STAMP = re.compile(rf"\d{{3}} \S+ 20(?P<year>\d\d)-(?P<month>\d\d)-(?P<day>\d\d) {_TIME_OF_DAY}")


class _Record(NamedTuple):
    moment: float
    log: Chunk  # A chunk with no text, which stands for the record's log.
    text: str


def recording() -> Iterator[Chunk | HostReport]:
    with files("condortui").joinpath("demo.tar.gz").open("rb") as file:
        return read_bundle(of_stream("demo", file).members)


def replay(hub: Hub, deliveries: Iterator[Chunk | HostReport], speed: float = SPEED) -> None:
    zones: dict[str, str | None] = {}
    texts: dict[Chunk, str] = {}
    for delivery in deliveries:
        if isinstance(delivery, HostReport):
            zones[delivery.host] = delivery.zone
            hub.put(delivery)
        else:
            log = Chunk(delivery.host, delivery.file, "", delivery.written)
            texts[log] = texts.get(log, "") + delivery.text
    records = [record for log, text in texts.items() for record in _records(log, text, zones[log.host])]
    records.sort(key=lambda record: record.moment)
    _play(hub, records, speed)


def _play(hub: Hub, records: list[_Record], speed: float) -> None:
    due = time.monotonic()
    previous_moment = 0.0
    for moment, same_moment in groupby(records, lambda record: record.moment):
        if previous_moment:
            due += min(_LONGEST_PAUSE, (moment - previous_moment) / speed)
        previous_moment = moment
        hub.pause(max(0, due - time.monotonic()))
        for log, same_log in groupby(same_moment, lambda record: record.log):
            hub.put(log._replace(text="".join(record.text for record in same_log)))


def _records(log: Chunk, text: str, zone: str | None) -> Iterator[_Record]:
    """The moments never go backwards, so sorting by them keeps each log in its own order."""
    moment = 0.0
    for record in _RECORD_START.split(text):
        if stamp := _DAEMON_STAMP.match(record) or _EVENT_STAMP.match(record):
            moment = max(moment, _moment_of(stamp, zone))
        if record:
            yield _Record(moment, log, record)


def _moment_of(stamp: re.Match[str], zone: str | None) -> float:
    return datetime(
        _CENTURY + int(stamp["year"]),
        int(stamp["month"]),
        int(stamp["day"]),
        int(stamp["hour"]),
        int(stamp["minute"]),
        int(stamp["second"]),
        tzinfo=parse_zone(zone or "UTC"),
    ).timestamp()
