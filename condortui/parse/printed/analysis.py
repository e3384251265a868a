"""Reads `condor_q -better-analyze` and `-analyze`. Posters cut them anywhere, so each part is read by itself."""

import re

from condortui.model.condor.codes import JobStatus
from condortui.model.condor.expressions import as_a_string
from condortui.parse.printed.ads import ATTRIBUTE
from condortui.parse.printed.pasted_text import Ad, MatchCounts, Paste

_NUMBER = r"(?P<number>[\w*]{1,12}\.[\w*]{1,9})"
_WHOSE = rf"(?:your job|job {_NUMBER})"
_REQUIREMENTS = re.compile(rf"The Requirements expression for {_WHOSE} is:?")
_ATTRIBUTES = re.compile(rf"(?:Your job|Job {_NUMBER}) defines the following attributes:")
_STEPS = re.compile(rf"The Requirements expression for {_WHOSE} reduces to these(?: conditions:)?")
_STEP = re.compile(r"\[(?P<step>\d{1,4})\] +(?P<matched>\d{1,9}|never|always) +(?P<clause>.+)")
# Up to version 8.4 there is a second table, which is all that the oldest print.
_SUGGESTION = re.compile(r"(?P<step>\d{1,3}) +(?P<clause>\(.*\))\s*(?P<matched>\d{1,9})(?: +(?:REMOVE|MODIFY TO .*))?")
_SUMMARY = re.compile(rf"(?:{_NUMBER}: +)?Run analysis summary.*?(?:Of (?P<slots>\d{{1,9}}) (?:slots|machines).*)?")
_COUNTED = re.compile(
    r"(?P<count>\d{1,9}) (?:slots? )?(?:(?:are|is) rejected by|are exhausted|(?P<refusing>rejects? your)"
    r"|(?P<willing>match|(?:are|is) (?:able|available)|would match)).*"
)
_STATUS = re.compile(
    rf"{_NUMBER}: +(?:Job|Request) (?:is (?P<status>running|held|removed|completed|being serviced)"
    r"|has (?:not yet )?been (?:considered|matched)).*"
)
_REJECTION = re.compile(r"Reason for last match failure: (?P<words>.*)")
_OTHER_LINES = re.compile(
    r"\[\d+\] +: .*|Slots|Step +Matched +Condition|[- ]{5,}|conditions:|Suggestions:|Condition +Machines Matched.*"
    r"|No successful match recorded\.|Last (?:failed|successful) match.*|WARNING: +Be advised:.*|Of \d+ machines,"
    r"|No (?:machines|resources) matched .*|(?:Job|Request) .{0,20}did not match any .*|To see why, pick a .*"
    r"|-reverse -machine <name>|to your query\.|User priority for .*|\.\.\.+"
)
_UNIT = re.compile(r" \((?:kb|mb)\)$")
_NEXT_PART = re.compile(
    rf"\[\d+\] |The Requirements |(?:Your job|Job \S+) defines |{_NUMBER}: |{_OTHER_LINES.pattern}$|\d+ +\("
)
_STATUS_OF_WORD = {status.words: status for status in JobStatus} | {"being serviced": JobStatus.RUNNING}
_EVERY_SLOT = 10**9


def read_analysis(paste: Paste, index: int) -> int | None:
    line = paste.line(index)
    if found := _REQUIREMENTS.fullmatch(line):
        text, end = paste.unwrapped(paste.next_with_text(index + 1), _NEXT_PART)
        _job(found, paste, is_new=True)["requirements"] = text
        return end
    if found := _ATTRIBUTES.fullmatch(line):
        job, end = _job(found, paste), index + 1
        while attribute := ATTRIBUTE.fullmatch(paste.line(paste.next_with_text(end))):
            job[attribute["name"].lower()] = _UNIT.sub("", attribute["value"])
            end = paste.next_with_text(end) + 1
        return end
    if _STEP.fullmatch(line):
        line, end = paste.unwrapped(index, _NEXT_PART)
        if found := _STEP.fullmatch(line):
            matched = {"never": 0, "always": _EVERY_SLOT}.get(found["matched"])
            _job(None, paste)
            _counts(paste).steps[int(found["step"])] = (
                int(found["matched"]) if matched is None else matched,
                found["clause"],
            )
        return end
    if found := _STEPS.fullmatch(line):
        _job(found, paste)
    elif found := _SUMMARY.fullmatch(line):
        _job(found, paste)
        _counts(paste).slots = int(found["slots"]) if found["slots"] else None
    elif found := _STATUS.fullmatch(line):
        _job(found, paste)["jobstatus"] = _STATUS_OF_WORD.get(found["status"], JobStatus.IDLE).value
    elif found := _REJECTION.fullmatch(line):
        _job(None, paste)["lastrejmatchreason"] = as_a_string(found["words"])
    elif not (paste.counts and _read_a_detail(paste, index)):
        return None
    return index + 1


def job_analysed_last(paste: Paste) -> Ad | None:
    return paste.jobs[next(reversed(paste.counts))] if paste.counts else None


def _read_a_detail(paste: Paste, index: int) -> bool:
    line, counts = paste.line(index), _counts(paste)
    if found := _COUNTED.fullmatch(line):
        if found["refusing"]:
            counts.refusing = int(found["count"])
        elif found["willing"]:
            counts.willing = (counts.willing or 0) + int(found["count"])
    elif found := _SUGGESTION.fullmatch(line):
        if all(step < 0 for step in counts.steps):
            counts.steps[-int(found["step"]) - 1] = int(found["matched"]), found["clause"]
    else:
        return _OTHER_LINES.fullmatch(line) is not None
    return True


def _job(heading: re.Match[str] | None, paste: Paste, is_new: bool = False) -> Ad:
    """The job that a heading names. One that names none goes on with the job before."""
    named = heading["number"] if heading else None
    is_numbered = named is not None and named.replace(".", "").isdecimal()
    is_another = is_new and "requirements" in (job_analysed_last(paste) or ())
    if is_numbered or is_another or not paste.counts:
        key = paste.schedd, paste.number(named or "")
        paste.job(key[1]).setdefault("jobstatus", JobStatus.IDLE.value)
        paste.counts[key] = paste.counts.pop(key, MatchCounts())
    return paste.jobs[next(reversed(paste.counts))]


def _counts(paste: Paste) -> MatchCounts:
    return next(reversed(paste.counts.values()))
