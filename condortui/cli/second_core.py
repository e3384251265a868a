"""Shares the work of a big snapshot between two cores.

A forked child reads the logs, masks secrets and drops the lines that mean nothing. This process parses what is left.
"""

from collections.abc import Iterator

from condortui.cli.tuning import can_use_second_core, on_second_core
from condortui.model.intake import Chunk, Delivery
from condortui.model.settings import MIB
from condortui.parse.sieve import Sieve

WORTH_IT = 2 * MIB  # With less text than this, forking costs more than it saves.


def sifted(deliveries: Iterator[Delivery], time_format: str | None) -> Iterator[Delivery]:
    """Gives the same events from fewer lines. A caller that keeps the raw text must not use it."""
    sieve = Sieve(time_format)
    size = 0
    for delivery in deliveries:
        yield delivery
        if isinstance(delivery, Chunk):
            sieve.leave_alone(delivery)
            size += len(delivery.text)
            if size > WORTH_IT and can_use_second_core():
                with on_second_core(_sift(deliveries, sieve)) as the_rest:
                    yield from the_rest
                return


def _sift(deliveries: Iterator[Delivery], sieve: Sieve) -> Iterator[Delivery]:
    for delivery in deliveries:
        yield sieve.sift(delivery) if isinstance(delivery, Chunk) else delivery
