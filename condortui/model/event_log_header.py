"""The first event of each file of the global event log.

HTCondor writes it again, in place, just before it rotates the file. It then has the time of the rotation and the file's
size, and keeps its id. It may be text, XML or JSON.
"""

import re

_HEADER = r"Global JobLog: (?P<id>ctime=\d+ id=\S* sequence=\d+) size=(?P<size>\d+)"
_IN_TEXT = re.compile(_HEADER)
_IN_BYTES = re.compile(_HEADER.encode())


def file_id(start_of_file: bytes) -> bytes | None:
    """None for a file of any other log."""
    found = _IN_BYTES.search(start_of_file)
    return found["id"] if found else None


def was_rewritten(record: str) -> bool:
    """Whether the event is a header whose time is later than those of the events below it."""
    found = _IN_TEXT.search(record)
    return found is not None and found["size"] != "0"
