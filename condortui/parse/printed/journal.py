"""Reads `systemctl status condor`, and the lines of systemd and of HTCondor's daemons in a journal or syslog."""

import re
from datetime import UTC, datetime

from condortui.model.logs.address import is_loopback
from condortui.model.logs.blanks import is_blanked
from condortui.model.logs.event import SYSTEMD
from condortui.model.logs.files import file_of
from condortui.model.logs.registry import UNKNOWN_DAEMON, daemon_of_subsystem
from condortui.parse.paste.paste_headings import Origin
from condortui.parse.paste.paste_shapes import daemon_header
from condortui.parse.paste.recognise import writer_of
from condortui.parse.printed.pasted_text import Paste

_LINE = re.compile(
    r"(?P<time>[A-Z][a-z]{2} +\d\d? [\d:]{8}|\d{4}-\d\d-\d\d[T ][\d:.]{8,15}(?:Z|[+-][\d:]{4,5})?)"
    r" (?P<host>[\w.*-]+) (?P<program>[\w.@/-]+)(?:\[\d+\])?: ?(?P<message>.*)"
)
_UNIT = re.compile(r"(?:\S{1,3} )?condor(?:-ce)?\.service - .*")
_PROPERTY = re.compile(r"(?P<name>[A-Z][\w -]{1,11}): (?P<value>.*)|[│├└|`].*|/\S+")
_JOURNALS_OWN = re.compile(r"-- .*|Hint: Some lines were ellipsized.*|lines \d+-\d+\S* ?(?:\(END\))?|░.*")
_AN_END = re.compile(r"Stopped |Succeeded|Deactivated successfully|[Mm]ain process exited")
_OF_ITS_LIFE = re.compile(rf"Started |Stopping |{_AN_END.pattern}")
_SYSTEMDS_LOG = file_of(SYSTEMD)


def read_status(paste: Paste, start: int) -> int | None:
    """The state of the unit counts only if the lines of the journal below it do not end by saying the same."""
    if not _UNIT.fullmatch(paste.line(start)):
        return None
    index, properties = start + 1, {}
    while found := _PROPERTY.fullmatch(paste.line(index)):
        line, index = paste.unwrapped(index, _PROPERTY) if found["name"] == "Active" else (found.string, index + 1)
        properties[found["name"]] = line
    host = None
    while found := _LINE.fullmatch(paste.line(paste.next_with_text(index))):
        host = _host_of(found)
        index = read_journal_line(paste, paste.next_with_text(index)) or paste.next_with_text(index) + 1
    lines = paste.logs[Origin(host, _SYSTEMDS_LOG)]
    last = next((line for line in reversed(lines) if _OF_ITS_LIFE.search(line)), "")
    state = properties.get("Active", "")
    is_up = state.startswith("Active: active")
    if state and (not last or bool(_AN_END.search(last)) == is_up):
        lines.append("|".join(filter(None, (state, properties.get("Main PID") or properties.get("Process")))))
    if is_up and "Status" in properties:
        lines.append(properties["Status"])
    return index


def read_journal_line(paste: Paste, index: int) -> int | None:
    """The kernel's lines are left for the reader of logs, and other programs' are passed over."""
    found = _LINE.fullmatch(paste.line(index))
    if found is None:
        return index + 1 if paste.logs and _JOURNALS_OWN.fullmatch(paste.line(index)) else None
    program, message = found["program"], found["message"]
    is_a_daemons = program.startswith("condor") or program == "htcondor"
    if program == "kernel" or (paste.starts_a_record(found.string) and "[" not in found.string.partition(": ")[0]):
        return None
    if program == "systemd" and "condor" in message.lower():
        lines = paste.logs[Origin(_host_of(found), _SYSTEMDS_LOG)]
        # systemd also says "Stopped" when it cleans up after a crash.
        if not message.startswith("Stopped") or not any("process exited" in line for line in lines[-5:]):
            lines.append(found.string)
    elif is_a_daemons:
        _take_a_daemons_line(paste, found)
    return index + 1


def _take_a_daemons_line(paste: Paste, found: re.Match[str]) -> None:
    """Whatever any daemon prints is filed under the master's name, so the line's own words come first."""
    line = found["message"]
    if not paste.starts_a_record(line) and (stamp := paste.stamps.peek(found["time"])):
        line = f"{datetime.fromtimestamp(stamp.seconds, UTC):%m/%d/%y %H:%M:%S} {line}"
    header = daemon_header(paste.time_format).match(line)
    writer = writer_of(header["tags"], line[header.end() :]) if header else None
    daemon = writer or daemon_of_subsystem(found["program"].removeprefix("condor_")) or UNKNOWN_DAEMON
    paste.logs[Origin(_host_of(found), file_of(daemon))].append(line)


def _host_of(found: re.Match[str]) -> str | None:
    host = found["host"]
    return None if is_blanked(host) or is_loopback(host) else host
