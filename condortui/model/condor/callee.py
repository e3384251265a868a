"""Which daemon a tool was calling, from the words of its error."""

import re

_DAEMON = r"(?P<callee>master|schedd|startd|collector|negotiator|credd)"
_HOST = r"(?P<server>[\w@.:-]*\w|<[^>\s]*>)"
_WAYS_TO_NAME_IT = tuple(
    re.compile(pattern)
    for pattern in (
        rf"Can't send (?P<command>\S+) command to (?:(?P<local>local )?{_DAEMON}(?: {_HOST})?)?",
        rf"Failed to connect to (?P<local>local )?(?P<queue>queue manager)(?: {_HOST})?",
        rf"(?P<queue>Failed to fetch ads) from: (?:<[^>]*> : )?{_HOST}",
        rf"Couldn't contact the condor_{_DAEMON} on {_HOST}",
        rf"(?:address of|address for|connect to|no record of) (?P<local>local )?{_DAEMON}(?: (?!failed){_HOST})?",
        rf"connection to {_DAEMON} (?:at )?{_HOST}",
        r"(?P<pool>communication error|Could not fetch)(?:.*?Failed to connect to (?P<server><[^>\s]*>))?",
        r"(?P<local>)(?P<queue>Error: \(null\))",  # What condor_q of version 23 says when it finds no schedd.
        r"Failed to connect to (?P<server><[^>\s]*>)",
    )
)


def callee_in(error: str) -> dict[str, str]:
    """Whichever it gives of `callee` (a daemon), `server` (its host), `local` and `command`."""
    found = next(filter(None, (pattern.search(error) for pattern in _WAYS_TO_NAME_IT)), None)
    fields = {name: value for name, value in found.groupdict().items() if value is not None} if found else {}
    if fields.pop("queue", None):
        fields["callee"] = "schedd"
    if fields.pop("pool", None):
        fields["callee"] = "collector"
    return fields
