"""Shares the work of a big snapshot between two cores.

A forked child reads the logs, masks secrets and parses the lines. This process makes jobs and findings of the events.
Later another child writes half of the JSON.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from condortui.cli.tuning import can_use_second_core, on_second_core
from condortui.export import json
from condortui.model.intake import Chunk, Delivery, HostReport
from condortui.model.settings import MIB
from condortui.parse.logs import Parsed, Parsers
from condortui.parse.packing import Packer, Unpacker
from condortui.views.report import Report

WORTH_IT = 2 * MIB  # With less text than this, forking costs more than it saves.
_ITEMS_WORTH_IT = 3000  # Slots and jobs.
_PARENTS_TURN = 5  # It parses every fifth host itself, because it would otherwise wait for the child.


def parsed_meanwhile(deliveries: Iterator[Delivery], parsers: Parsers) -> Iterator[Any]:
    """The same deliveries, but a chunk may come already parsed. `parsers` must not have read these logs before."""
    first, size = [], 0
    for delivery in deliveries:
        first.append(delivery)
        size += len(delivery.text) if isinstance(delivery, Chunk) else 0
        if size > WORTH_IT:
            break
    if size <= WORTH_IT or not can_use_second_core():
        yield from chain(first, deliveries)
        return
    packer, unpacker = Packer(), Unpacker()
    with on_second_core(_parsed(chain(first, deliveries), parsers, packer)) as items:
        for item in items:
            yield unpacker.unpacked(item) if isinstance(item, Parsed) else item


def _parsed(deliveries: Iterator[Delivery], parsers: Parsers, packer: Packer) -> Iterator[object]:
    turns: dict[str, int] = {}  # By host. One process must parse all of a host's logs.
    for delivery in deliveries:
        if isinstance(delivery, HostReport):
            with suppress(ValueError):  # The parent meets it too, and reports it.
                parsers.set_time_format(delivery.host, delivery.time_format)
        if isinstance(delivery, Chunk) and turns.setdefault(delivery.host, len(turns) + 1) % _PARENTS_TURN:
            yield packer.packed(parsers.parse(delivery))
        else:
            yield delivery


def json_pieces(report: Report) -> Iterator[str]:
    """JSON lists every slot, and every run of every job, which can be tens of megabytes."""
    items = len(report.slots) + len(report.jobs)
    if items < _ITEMS_WORTH_IT or not can_use_second_core():
        yield from json.pieces(report)
        return
    cut = max(0, len(report.jobs) - items // 2)
    with on_second_core(_all_at_once(json.job_lines(report, report.jobs[cut:]))) as later_half:
        yield from json.pieces(report, chain(json.job_lines(report, report.jobs[:cut]), later_half))


def _all_at_once(lines: Iterator[str]) -> Iterator[str]:
    """The child would otherwise stop when the pipe is full, long before the parent wants the first line."""
    yield from list(lines)
