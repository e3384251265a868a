"""Reads the tables of `condor_q`, `condor_history` and `condor_status`. A row needs no heading to be read."""

import re

from condortui.model.condor.ads import AdType
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.expressions import as_a_string
from condortui.parse.printed.pasted_text import Paste

_WHEN = r"\d\d?/\d\d? +\d\d?:\d\d"
_DURATION = r"\d{1,5}\+\d\d:\d\d:\d\d"
_JOB = rf"(?P<number>[\w*<>]{{1,12}}\.[\w*]{{1,9}}) +(?P<owner>\S+) +(?P<when>{_WHEN})"

_SCHEDD = re.compile(r"-- (?:Schedd|Submitter): (?P<name>[^\s:]+).*?(?:@ (?P<time>[\d/]+ [\d:]+))?")
_HEADING = re.compile(
    r"(?:ID +OWNER|OWNER +BATCH_NAME|Name +OpSys +Arch|Machine +Platform|(?:Total|Machines) +Owner +Claimed)\b.*"
)
_JOB_ROW = re.compile(
    rf"{_JOB} +(?:{_DURATION}|\[\?+\]) +"
    rf"(?:(?P<letter>[IRXCHS<>=q]{{1,2}})(?: +(?P<ended>{_WHEN}|\?+)| +-?\d+ +[\d.]+|)(?: +(?P<program>\S+).*)?"
    r"|(?P<slot>\S+))"
)
_HELD_ROW = re.compile(rf"{_JOB}(?: +(?P<code>\d+)/(?P<subcode>-?\d+))?(?: +(?P<reason>.*))?")
_BATCH_ROW = re.compile(
    rf"(?P<owner>\S+) +(?P<batch>.{{1,200}}?) +(?P<when>{_WHEN})(?P<figures>(?: +(?:_|\d{{1,9}})){{4,6}})"
    r" +(?P<cluster>\d{1,9})\.(?P<first>\d{1,9})(?:-(?P<last>\d{1,9})|(?P<more>[ ,.].*))?"
)
_TOTALS = re.compile(r"(?:Total for .{1,200}?: )?\d+ jobs; (?P<figures>(?:\d{1,9} [a-z]+,? ?)+)")
_SLOT_ROW = re.compile(
    r"(?P<name>\S+) +\S+ +\S+ +(?P<state>Owner|Unclaimed|Matched|Claimed|Preempti?n?g?|Backfill|Drained) +"
    rf"(?P<activity>[A-Za-z]{{4,12}}) +(?:[\d.]+|\[\?+\]) +(?P<memory>\d{{1,9}}) +(?:{_DURATION}|\[[\w?]+\])"
)
_COMPACT_ROW = re.compile(
    r"(?P<machine>\S+) +\w+/\S+ +(?:[\d._]+S? +){5,8}(?P<letters>[A-Z*][a-z*])(?: +[\d.*_]+){1,2}"
)
_SLOT_TOTALS = re.compile(r"(?:Total|\w+/\S+)(?: +\d+){6,10}")
_NEXT_ROW = re.compile(rf"{_JOB}|-- (?:Schedd|Submitter): |Total for |\d+ jobs; ")

_STATUS_OF_LETTER = {
    "I": JobStatus.IDLE, "R": JobStatus.RUNNING, "X": JobStatus.REMOVED, "C": JobStatus.COMPLETED,
    "H": JobStatus.HELD, "S": JobStatus.SUSPENDED,
}  # fmt: skip
_STATUS_OF_COLUMN = {
    "RUN": JobStatus.RUNNING, "IDLE": JobStatus.IDLE, "HOLD": JobStatus.HELD, "SUSPEND": JobStatus.SUSPENDED,
}  # fmt: skip
_ACTIVITIES = ("Idle", "Busy", "Suspended", "Vacating", "Killing", "Benchmarking", "Retiring")
_STATES = ("Unclaimed", "Owner", "Matched", "Claimed", "Preempting", "Backfill", "Drained")
_MOST_UNNUMBERED = 50_000  # One short row can stand for any number of jobs.


def read_heading(paste: Paste, index: int) -> int | None:
    line = paste.line(index)
    if found := _SCHEDD.fullmatch(line):
        paste.schedd, paste.has_a_queue = found["name"], True
        if found["time"] and (stamp := paste.stamps.peek(found["time"])):
            paste.at = paste.stamps.written = stamp.seconds
    elif _HEADING.fullmatch(line):
        paste.columns = [word for word in line.split() if word in ("DONE", *_STATUS_OF_COLUMN)]
        paste.has_a_queue = paste.has_a_queue or "OWNER" in line
    elif not (paste.slots and _SLOT_TOTALS.fullmatch(line)):
        return None
    return index + 1


def read_job_row(paste: Paste, index: int) -> int | None:
    found = _JOB_ROW.fullmatch(paste.line(index))
    if found is None:
        return None
    status = _STATUS_OF_LETTER.get(found["letter"], JobStatus.RUNNING)  # The other marks are those of a transfer.
    job = paste.job(paste.number(found["number"]))
    job |= {"jobstatus": status.value, "qdate": paste.instant(found["when"])}
    if not found["owner"].startswith("|-"):  # With -dag, a node's name stands there.
        job["owner"] = as_a_string(found["owner"])
    if found["ended"]:
        job["enteredcurrentstatus"] = paste.instant(found["ended"])
    job |= {
        name: as_a_string(found[part]) for name, part in (("cmd", "program"), ("remotehost", "slot")) if found[part]
    }
    return index + 1


def read_held_row(paste: Paste, index: int) -> int | None:
    if not _HELD_ROW.fullmatch(paste.line(index)):
        return None
    line, end = paste.unwrapped(index, _NEXT_ROW)
    found = _HELD_ROW.fullmatch(line)
    if found is None or not found["reason"] or re.match(_DURATION, found["reason"]):
        return None
    job = paste.job(paste.number(found["number"]))
    job |= {
        "jobstatus": JobStatus.HELD.value,
        "owner": as_a_string(found["owner"]),
        "enteredcurrentstatus": paste.instant(found["when"]),
    }
    if len(found["reason"]) >= len(job.get("holdreason", "")):  # A narrow terminal cuts it short.
        job["holdreason"] = as_a_string(found["reason"])
    if found["code"]:
        job |= {"holdreasoncode": found["code"], "holdreasonsubcode": found["subcode"]}
    return end


def read_batch_row(paste: Paste, index: int) -> int | None:
    found = _BATCH_ROW.fullmatch(paste.line(index))
    if found is None:
        return None
    *figures, _total = (int(figure) if figure != "_" else 0 for figure in found["figures"].split())
    columns = paste.columns if len(paste.columns) == len(figures) else ("DONE", "RUN", "IDLE", "HOLD")
    counts = {_STATUS_OF_COLUMN.get(name): figure for name, figure in zip(columns, figures, strict=False) if figure}
    counts.pop(None, None)
    procs = range(int(found["first"]), int(found["last"] or found["first"]) + 1)
    # The row does not say which of its jobs has which status.
    are_numbered = not found["more"] and list(counts.values()) == [len(procs)]
    shared = {"owner": as_a_string(found["owner"]), "qdate": paste.instant(found["when"])}
    for status, count in counts.items():
        for place in range(_room_for(count, paste)):
            job = paste.job(paste.number(f"{found['cluster']}.{procs[place]}" if are_numbered else ""))
            job |= {**shared, "jobstatus": status.value if status else ""}
    return index + 1


def read_totals(paste: Paste, index: int) -> int | None:
    """They stand for the jobs only if no row came before, as with `condor_q -totals`."""
    found = _TOTALS.fullmatch(paste.line(index))
    if found is None:
        return None
    paste.has_a_queue = True
    if not paste.jobs:
        figures = {words: int(count) for count, words in re.findall(r"(\d+) ([a-z]+)", found["figures"])}
        for status in _STATUS_OF_COLUMN.values():
            for _ in range(_room_for(figures.get(status.words, 0), paste)):
                paste.job(paste.number())["jobstatus"] = status.value
    return index + 1


def read_slot_row(paste: Paste, index: int) -> int | None:
    """Before version 8.4, the columns cut long words short."""
    found = _SLOT_ROW.fullmatch(paste.line(index))
    if found is None:
        return None
    activity = next((name for name in _ACTIVITIES if name.startswith(found["activity"])), found["activity"])
    slot = {
        "mytype": as_a_string(AdType.SLOT),
        "name": as_a_string(found["name"]),
        "state": as_a_string("Preempting" if found["state"].startswith("Preempt") else found["state"]),
        "activity": as_a_string(activity),
        "memory": found["memory"],
    }
    paste.slots.append(slot)
    return index + 1


def read_compact_row(paste: Paste, index: int) -> int | None:
    """It has the initials of its first slot's state and activity, or stars if that has slots of its own."""
    found = _COMPACT_ROW.fullmatch(paste.line(index))
    if found is None:
        return None
    state, activity = found["letters"][0], found["letters"][1].upper()
    slot = {
        "mytype": as_a_string(AdType.SLOT),
        "name": as_a_string(f"slot1@{found['machine']}"),
        "state": as_a_string(next((name for name in _STATES if name[0] == state), _STATES[0])),
        "activity": as_a_string(next((name for name in _ACTIVITIES if name[0] == activity), _ACTIVITIES[0])),
    }
    paste.slots.append(slot)
    return index + 1


def _room_for(count: int, paste: Paste) -> int:
    return max(0, min(count, _MOST_UNNUMBERED - len(paste.jobs)))
