"""Pieces of pattern that many messages share. A named group becomes a field of the event.

Patterns meet untrusted text, so a repeat that could backtrack has a limit, as in `.{1,200}?`.
"""

from condortui.model.logs.kinds import Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

JOB = r"(?P<job>[0-9]{1,12}\.[0-9]{1,12})"
PID = r"(?P<pid>\d+)"
EPOCH_SECONDS = r"\d{9,10}"

# HTCondor calls an address such as <192.0.2.21:9618?alias=ep1> a sinful string.
SINFUL = r"<[^>\n]*>"
# `slot1@ep1 <address>`. Older versions give only the address, or give it twice.
STARTD = rf"(?:(?P<name>[^\s<]+) |{SINFUL} )?(?P<startd>{SINFUL})"
# A startd, then perhaps the rest of a claim id, then perhaps `for alice`.
MATCH = rf"{STARTD}(?:#\S*)?(?: for (?P<owner>[\w.@-]*\w))?"

REASON = r"(?P<reason>.*)"
FACTORY_FAILURE = r"failed to create ClassAd for Job (?P<factory>\d{1,10})\.(?P<made>\d{1,10}) : "
# `ERROR "why" at line 7 in file x.cpp`. The reason may take several lines, and a paste may have lost the end.
FATAL = r'ERROR "(?P<reason>(?s:.*?))(?:"\s+at\s+line\s+\d+|"?\s*\Z)'
