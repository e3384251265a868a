"""A log line without the parts that change from one occurrence, job or host to the next."""

import re
from functools import lru_cache

from condortui.model.condor.codes import Errno
from condortui.model.jobs.arguments import without_arguments

_LONGEST = 300
_VARYING = re.compile(
    r"<[^>\s]*>(?:#\S*)?"  # An address, or the public part of a claim id.
    r"|\b[a-z][a-z0-9+.-]*://\S+"
    r"|[^\s'\"(=:,]*/[^\s'\"),:;]*"  # A path.
    r"|[\w.-]+@[\w.-]+"
    r"|\b[\w-]+(?:\.[\w-]+){2,}\b"  # A host's name or IP.
    r"|\b[0-9a-fA-F]{12,}\b|FS_\w+|\d+"
)
HINT_WORDS = re.compile(
    r"\b(?:expired|revoked|rejecting|ignoring|(?:not|doesn't|don't) match|untrusted|not trusted|unsupported|unknown"
    r"|aborting)\b",
    re.IGNORECASE,
)
"""They are no sign of an error, but they say why one happened."""

_TELLS_WHY = re.compile(r"errno|\b[A-Z]+_[A-Z_]+\b|/\w|:\s?\w+ \w+|" + "|".join(errno.words for errno in Errno))


@lru_cache(1024)
def template_of(line: str) -> str:
    return _VARYING.sub("#", " ".join(without_arguments(line)[:_LONGEST].split()))


def tells_why(line: str) -> bool:
    """Whether it has an errno, a knob, a path, a hint or a reason after a colon. Others only say that it failed."""
    return bool(_TELLS_WHY.search(line) or HINT_WORDS.search(line))
