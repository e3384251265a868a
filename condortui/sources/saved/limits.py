"""Limits on input, all far above real use. Sizes are in bytes."""

from condortui.model.intake import InputError
from condortui.model.settings import MIB

LINE = MIB  # One line of a log.
STREAM = 2048 * MIB  # All that comes through a pipe, which is held in memory.
MAIL = 64 * MIB  # One saved mail, which is decoded in memory.
MEMBERS = 100_000  # The number of files in a folder or an archive.
UNPACKED = 16_384 * MIB  # No compressed file may unpack to more than this.
UNPACKED_FREELY = 256 * MIB  # Any compressed file may unpack to this much.
RATIO = 400  # Between those two, a file may unpack to this many times its size. Real logs reach 10 to 60.
LINES_FREELY = 100_000  # Any compressed file may unpack to this many lines.
LINES_PER_PACKED_BYTE = 8  # Or to this many. Real logs stay near or below 1.
BYTES_PER_LINE = 40  # Or to any number of lines that are this long on average, as those of a daemon in a loop are.


def unpacked_limit(packed: int) -> int:
    return min(UNPACKED, max(UNPACKED_FREELY, packed * RATIO))


def line_limit(packed: int, unpacked: int) -> int:
    return max(LINES_FREELY, packed * LINES_PER_PACKED_BYTE, unpacked // BYTES_PER_LINE)


def check_count(files: int) -> None:
    if files > MEMBERS:
        raise InputError(f"it holds more than {MEMBERS:,} files, which is the limit")


def check_mail(size: int) -> None:
    if size > MAIL:
        raise InputError(f"this mail is bigger than {MAIL // MIB} MiB, which is the limit. Save its attachments")
