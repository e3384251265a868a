"""The first event of each file of the global event log. It may be text, XML or JSON.

HTCondor writes it again, in place, just before it rotates the file. It then has the time of the rotation and the file's
size. In JSON even the file's id is lost, so only its length stays the same.
"""

import re

_WORDS = "Global JobLog: ctime="
_SIZE = re.compile(rf"{_WORDS}[^\n]*? size=(?P<size>\d+)")
_END_OF_EVENT = re.compile(rb"\n\.\.\.\n|\}\n|</c>\n")


def header_length(start_of_file: bytes) -> int:
    """0 for a file of any other log."""
    end = _END_OF_EVENT.search(start_of_file)
    return end.end() if end and _WORDS.encode() in start_of_file[: end.start()] else 0


def was_rewritten(record: str) -> bool:
    """Whether the event is a header whose time is later than those of the events below it."""
    found = _SIZE.search(record)
    return found is not None and found["size"] != "0"
