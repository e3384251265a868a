"""A log line without the parts that change from one occurrence, job or host to the next."""

import re
from functools import lru_cache

from condortui.model.codes import Errno

_LONGEST = 300
_VARYING = re.compile(
    r"<[^>\s]*>(?:#\S*)?"  # An address, or the public part of a claim id.
    r"|\b[a-z][a-z0-9+.-]*://\S+"
    r"|[^\s'\"(=:,]*/[^\s'\"),:;]*"  # A path.
    r"|[\w.-]+@[\w.-]+"
    r"|\b[\w-]+(?:\.[\w-]+){2,}\b"  # A host's name or IP.
    r"|\b[0-9a-f]{12,}\b|FS_\w+|\d+"
)
_TELLS_WHY = re.compile(r"errno|\b[A-Z]+_[A-Z_]+\b|/\w|:\s?\w+ \w+|" + "|".join(errno.words for errno in Errno))


@lru_cache(8192)
def template_of(line: str) -> str:
    return _VARYING.sub("#", " ".join(line[:_LONGEST].split()))


def tells_why(line: str) -> bool:
    """Whether it has an errno, a knob, a path or a reason after a colon. Other lines say only that something failed."""
    return _TELLS_WHY.search(line) is not None
