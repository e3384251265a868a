"""Reads a hold, remove or vacate reason that stands by itself."""

import re

from condortui.model.condor.codes import JobStatus
from condortui.model.condor.expressions import as_a_string
from condortui.model.jobs.limits import limit_in
from condortui.parse.paste.paste_unstamped import is_personal
from condortui.parse.printed.analysis import job_analysed_last
from condortui.parse.printed.pasted_text import Ad, Paste

_LABEL = r"(?i:(?:last ?)?(?P<label>hold|remove|vacate)[ _]?reason)(?: is| was)?: *"
# HTCondor's own first words. They may follow a job's number, a few columns of -af, or a lead-in such as `I get: "`.
_OPENING = (
    r"Error from \S+(?: on \S+)?: |Transfer (?:in|out)put files failure |(?:Docker j|J)ob has gone over "
    r"|The (?:job attribute|system macro) \w+ expression |The job exceeded allowed |Failed to initialize user log to "
    r"|Cannot access initial working directory |Job has encountered an out-of-memory "
    r"|(?:MAX_TRANSFER_\w+|Max(?:imum)? total (?:up|down)load bytes) exceeded"
)
_REASON = re.compile(
    r"(?:(?P<number>\d{1,9}\.\d{1,9}):? +(?:(?P<code>\d{1,4}) +(?:(?P<subcode>-?\d{1,9}) +)?|[a-z]\S* +)?"
    r"|[A-Za-z ,']{1,100}: +)??"
    rf"(?P<quote>[\"“'])?(?:{_LABEL}|(?={_OPENING}))(?P<reason>.+)"
)
_CODES = re.compile(r"Code (?P<code>\d+) Subcode (?P<subcode>-?\d+)")
_NEXT_REASON = re.compile(rf"\d+\.\d+ |Last successful|{_LABEL}|{_OPENING}|Code \d+ Subcode")
_OF_A_REMOVAL = re.compile(r"PeriodicRemove|PERIODIC_REMOVE|via condor_rm|\b[Rr]emoved\b")
_OF_A_VACATE = re.compile(r"PeriodicVacate|PERIODIC_VACATE")
_ABOUT_A_JOB = re.compile(r"\d|\b(?:held|hold|removed)\b|^(?:The j|J)ob\b")
_STATUS_OF_LABEL = {"hold": JobStatus.HELD, "remove": JobStatus.REMOVED, "vacate": JobStatus.IDLE}


def read_reason(paste: Paste, index: int) -> int | None:
    if not _REASON.fullmatch(paste.line(index)):
        return None
    line, end = paste.unwrapped(index, _NEXT_REASON)
    found = _REASON.fullmatch(line)
    if found is None:
        return None
    job = job_analysed_last(paste) if found["label"] else None
    job = paste.job(paste.number(found["number"] or "")) if job is None else job
    _note(job, found["reason"].rstrip("\"”'") if found["quote"] else found["reason"].strip('"'), found["label"])
    if codes := _CODES.fullmatch(paste.line(end)):
        found, end = codes, end + 1
    if found["code"]:
        job |= {"holdreasoncode": found["code"], "holdreasonsubcode": found["subcode"] or ""}
    return end


def read_a_sites_reason(paste: Paste, index: int) -> int | None:
    """A site chooses its own words. Prose can look the same, so this is for a text that has nothing else."""
    line, end = paste.unwrapped(index, _NEXT_REASON)
    if is_personal(line) or not limit_in(line) or not _ABOUT_A_JOB.search(line):
        return None
    _note(paste.job(paste.number()), line.strip('"“”'), label=None)
    return end


def _note(job: Ad, reason: str, label: str | None) -> None:
    by_its_words = "remove" if _OF_A_REMOVAL.search(reason) else "vacate" if _OF_A_VACATE.search(reason) else "hold"
    label = (label or by_its_words).lower()
    job |= {"jobstatus": _STATUS_OF_LABEL[label].value, f"{label}reason": as_a_string(reason)}
