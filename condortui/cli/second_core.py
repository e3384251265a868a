"""Shares the work of a big snapshot between two cores.

A forked child reads the logs, masks secrets and parses the lines. This process makes jobs and findings of the events.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from condortui.cli.tuning import can_use_second_core, on_second_core
from condortui.model.intake import Chunk, Delivery, HostReport
from condortui.model.settings import MIB
from condortui.parse.logs import Parsed, Parsers
from condortui.parse.packing import Packer, Unpacker

WORTH_IT = 2 * MIB  # With less text than this, forking costs more than it saves.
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
