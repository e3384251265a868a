"""Plays the recorded pool through the real engine, faster than it happened."""

import re
import time
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from itertools import groupby
from math import floor
from typing import Any, NamedTuple

from condortui.model.answer import Answer
from condortui.model.intake import Chunk, HostReport
from condortui.model.logs.zones import parse_zone
from condortui.sources.hub import Hub
from condortui.sources.saved.bundle import Recorded, read_bundle
from condortui.sources.saved.members import of_stream

SPEED = 24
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


class _Step(NamedTuple):
    moment: float
    delivery: Chunk | Answer[Any]


def recording() -> Iterator[Recorded]:
    with files("condortui").joinpath("demo.tar.gz").open("rb") as file:
        return read_bundle(of_stream("demo", file).members)


def replay(hub: Hub, deliveries: Iterator[Recorded], speed: float = SPEED) -> None:
    reports: dict[str, HostReport] = {}
    answers: list[Answer[Any]] = []
    texts: dict[Chunk, str] = {}
    for delivery in deliveries:
        if isinstance(delivery, HostReport):
            reports[delivery.host] = delivery
        elif isinstance(delivery, Answer):
            answers.append(delivery)
        else:
            log = Chunk(delivery.host, delivery.file, "", delivery.written)
            texts[log] = texts.get(log, "") + delivery.text
    hub.put_all(reports.values())
    records = [record for log, text in texts.items() for record in _records(log, text, reports[log.host])]
    records.sort(key=lambda record: record.moment)
    _play(hub, sorted([*_steps(records), *map(_answer_step, answers)], key=lambda step: step.moment), speed)


def _steps(records: list[_Record]) -> Iterator[_Step]:
    """What one log wrote in one second is delivered together."""
    for (moment, log), together in groupby(records, lambda record: (record.moment, record.log)):
        yield _Step(moment, log._replace(text="".join(record.text for record in together)))


def _answer_step(answer: Answer[Any]) -> _Step:
    return _Step(answer.at, answer)


def _play(hub: Hub, steps: list[_Step], speed: float) -> None:
    due = time.monotonic()
    previous_moment = 0.0
    for moment, same_moment in groupby(steps, lambda step: floor(step.moment)):
        if previous_moment:
            due += min(_LONGEST_PAUSE, (moment - previous_moment) / speed)
        previous_moment = moment
        hub.pause(max(0, due - time.monotonic()))
        hub.put_all(step.delivery for step in same_moment)


def _records(log: Chunk, text: str, report: HostReport) -> Iterator[_Record]:
    """The moments never go backwards, so sorting by them keeps each log in its own order."""
    moment = 0.0
    for record in _RECORD_START.split(text):
        if stamp := _DAEMON_STAMP.match(record) or _EVENT_STAMP.match(record):
            moment = max(moment, _moment_of(stamp, report.zone) - (report.skew or 0))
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
