"""What people put in place of a name or a number before they post a log."""

import re
from functools import lru_cache

_WORDS = r"(?i:redacted|snip(?:ped)?|removed|hidden|censored|scrubbed|cleaned)"
BLANK = rf"(?:[xX]{{3,}}+|\*{{3,}}+|<{_WORDS}>|\[{_WORDS}\]|(?i:redacted))"
"""A pattern for one blanked word."""

_BLANKED_NAME = re.compile(
    rf"(?:{BLANK}|{_WORDS})(?:[.:].*)?"  # The domain may be left in.
    rf"|(?=.*[xX*])(?:[\dxX*]{{1,3}}\.){{3}}[\dxX*]{{1,3}}"  # X.X.X.X, or 192.168.x.x
    rf"|[xX](?:\.[xX])+|.*\.{_WORDS}"
)


@lru_cache(8192)
def is_blanked(name: str) -> bool:
    """Whether a host's name or address was blanked out, and so may stand for any number of hosts."""
    return _BLANKED_NAME.fullmatch(name) is not None
