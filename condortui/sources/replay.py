"""Plays the recorded pool through the real engine, at speed."""

import re
import time
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from itertools import groupby

from condortui.model.intake import Chunk, HostReport
from condortui.model.zones import parse_zone
from condortui.sources.bundle import read_bundle
from condortui.sources.hub import Hub
from condortui.sources.members import of_stream

SPEED = 12
_LONGEST_PAUSE = 0.35
_RECORD = re.compile(r"^(?=\d\d/\d\d/\d\d \d\d:|\d{3} \()", re.MULTILINE)
_TIME = re.compile(r"(?:(\d\d)/(\d\d)/(\d\d)|\d{3} \S+ 20(\d\d)-(\d\d)-(\d\d)) (\d\d):(\d\d):(\d\d)")


def recording() -> Iterator[Chunk | HostReport]:
    with files("condortui").joinpath("demo.tar.gz").open("rb") as file:
        return read_bundle(of_stream("demo", file)[0])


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
    records = sorted(
        (row for log, text in texts.items() for row in _timed(log, text, zones[log.host])), key=lambda row: row[0]
    )
    before, due = None, time.monotonic()
    for moment, rows in groupby(records, lambda row: row[0]):
        due += min(_LONGEST_PAUSE, (moment - (before or moment)) / speed)
        before = moment
        hub.pause(max(0, due - time.monotonic()))
        for log, own in groupby(rows, lambda row: row[1]):
            hub.put(log._replace(text="".join(text for _, _, text in own)))


def _timed(log: Chunk, text: str, zone: str | None) -> Iterator[tuple[float, Chunk, str]]:
    moment = 0.0
    for record in filter(None, _RECORD.split(text)):
        if found := _TIME.match(record):
            month, day, year = found.group(1, 2, 3) if found[1] else found.group(5, 6, 4)
            hour, minute, second = map(int, found.group(7, 8, 9))
            face = datetime(
                2000 + int(year), int(month), int(day), hour, minute, second, tzinfo=parse_zone(zone or "UTC")
            )
            moment = max(moment, face.timestamp())
        yield moment, log, record
