"""Pieces of pattern that many messages share. Each names the field that it captures."""

from condortui.model.kinds import Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

JOB = r"(?P<job>\d{1,12}\.\d{1,12})"
PID = r"(?P<pid>\d+)"
SINFUL = r"<[^>\n]*>"
STARTD = rf"(?:(?P<name>[^\s<]+) |{SINFUL} )?(?P<startd>{SINFUL})"
MATCH = rf"{STARTD}(?:#\S*)?(?: for (?P<owner>[\w.@-]*\w))?"
REASON = r"(?P<reason>.*)"
FATAL = r'ERROR "(?P<reason>(?s:.*?))(?:"\s+at\s+line\s+\d+|"?\s*\Z)'
