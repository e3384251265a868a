"""The exit statuses of the commands. `snapshot --check` has those of a monitoring plugin instead."""

from enum import IntEnum


class ExitStatus(IntEnum):
    OK = 0
    BAD_INPUT = 2  # This includes finding nothing that can be read.
    INTERRUPTED = 130  # Shells use this status after Ctrl-C.
