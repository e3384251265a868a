"""Tells from a line's words which daemon wrote it."""

import re
from functools import cache

from condortui.model.files import FILES
from condortui.parse.catalogue import OWN
from condortui.parse.header import SHADOW_PREFIX
from condortui.parse.meaning import lexicon

_BANNER = re.compile(r"\*\*+ condor_\S+ \((?i:condor)_(\w+)\)")
_PREFIXED = re.compile(r"(?:slot|vm)\d[\d_]*(?:\[[\d.]+\])?: ")
_AMBIGUOUS = ('ERROR "', "Got SIG")

# Lines that mean nothing to the model, but that only one daemon writes.
_TELLS = {
    "negotiator": r"Phase \d|Negotiating with |Request \d{5}|Public ads include|-+ Finished Negotiation",
    "schedd": r"Negotiating for |Sent ad to |Finished negotiating|Out of (?:servers|jobs)|Number of Active Workers"
    r"|TransferQueueManager|Activity on stashed|Rebuilt prioritized|match \(",
    "shadow": r"Initializing a \w+ shadow",
    "startd": r"State change: |Request accepted|match_info called|Called deactivate_claim|Starter pid ",
    "starter": r"Submitting machine is|About to exec |IWD: |Initialized IO Proxy|All jobs have exited",
    "collector": r"Got QUERY_|Query info|\w+Ad *: (?:Inserting|Updating)|Housekeeper",
    "master": r"restarting /|Sending obituary|Preen pid|Daemons::",
    "jobrouter": r"JobRouter",
}


@cache
def _tells() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{daemon}>{pattern})" for daemon, pattern in _TELLS.items()))


def writer_of(tags: str, body: str) -> str | None:
    """None if any daemon could have written it."""
    if SHADOW_PREFIX.search(tags):
        return "shadow"
    if banner := _BANNER.match(body):
        return banner[1].lower()
    if _PREFIXED.match(body):
        return "startd"
    if tell := _tells().match(body):
        return tell.lastgroup
    if body.startswith(_AMBIGUOUS):
        return None
    return next((daemon for daemon in _TELLS if daemon in FILES and lexicon(OWN[daemon])[body]), None)
