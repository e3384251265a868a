"""Checks that a report does not call a fault resolved and, in the same finding, say that it stands."""

import re

_STANDS = re.compile(
    r"\b(?:is still|stays down|no longer runs|keeps trying|is stopping|(?:is|are) trying to|is stuck)\b"
)


def resolved_but_said_to_stand(told):
    """What follows from a planned stop is information, and not active whether it is over or not."""
    resolved = (found for found in told["findings"] if not found["active"] and found["severity"] != "info")
    return [found["summary"] for found in resolved if _STANDS.search(f"{found['summary']} {found['cause']}")]
