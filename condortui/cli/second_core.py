"""Shares the work of a big snapshot between two cores.

A forked child reads the logs, masks secrets and drops the lines that mean nothing. This process parses what is left.
"""

from collections.abc import Iterator

from condortui.cli.tuning import can_use_second_core, on_second_core
from condortui.model.intake import Chunk, Delivery, HostReport
from condortui.model.settings import MIB
from condortui.parse.sieve import Sieve

WORTH_IT = 2 * MIB  # With less text than this, forking costs more than it saves.


def sifted(deliveries: Iterator[Delivery], time_format: str | None) -> Iterator[Delivery]:
    """Gives the same events from fewer lines. A caller that keeps the raw text must not use it."""
    sieve = Sieve(time_format)
    own_format: set[str] = set()  # Hosts of a bundle whose stamps the sieve would not know.
    size = 0
    for delivery in deliveries:
        yield delivery
        _note_format(delivery, own_format)
        if isinstance(delivery, Chunk):
            sieve.leave_alone(delivery)
            size += len(delivery.text)
            if size > WORTH_IT and can_use_second_core():
                with on_second_core(_sift(deliveries, sieve, own_format)) as the_rest:
                    yield from the_rest
                return


def _sift(deliveries: Iterator[Delivery], sieve: Sieve, own_format: set[str]) -> Iterator[Delivery]:
    for delivery in deliveries:
        _note_format(delivery, own_format)
        if isinstance(delivery, Chunk) and delivery.host not in own_format:
            yield sieve.sift(delivery)
        else:
            yield delivery


def _note_format(delivery: Delivery, own_format: set[str]) -> None:
    if isinstance(delivery, HostReport) and delivery.time_format:
        own_format.add(delivery.host)
