"""Limits on input, all far above real use."""

from condortui.model.settings import MIB

LINE = MIB
STREAM = 2048 * MIB  # A pipe is held in memory.
MEMBERS = 100_000
UNPACKED = 16_384 * MIB
UNPACKED_FREELY = 256 * MIB
RATIO = 400  # Logs pack 10 to 60 times.


def unpacked_limit(packed: int) -> int:
    return min(UNPACKED, max(UNPACKED_FREELY, packed * RATIO))
