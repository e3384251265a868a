"""Gathers the lines of a tool's error into one, joined with bars as a daemon would log them."""

import re

from condortui.model.logs.event import COMMAND
from condortui.model.logs.files import file_of
from condortui.parse.paste.paste_headings import Origin
from condortui.parse.printed.pasted_text import PROMPT, Paste

_SUBMITTING = r"Submitting job\(s\)\.*"
_STACKED = r"[A-Z_]{2,20}:\d{1,5}:"  # One entry of HTCondor's stack of errors, such as CEDAR:6001:.
_ANY_ERROR = re.compile(r"ERROR\b(?! \")|Error: |WARNING: ")
_ONLY_OF_A_TOOL = (
    r"(?:ERROR|Error): +(?:Failed to (?:connect to (?:local )?queue manager|commit job|create (?:proc|cluster)|set \w+="
    r"|parse command file|queue job)|Can't (?:find address|access executable|open \")|can't connect to local"
    r"|communication error|Couldn't contact the condor_|Collector has no record|unknown host|Could not fetch|\(null\)"
    r"|Executable file |on Line \d+ of|Parse error in expression|No such directory: )"
    r"|-- Failed to fetch ads from|Can't (?:find address for local|send \S+ command to|connect to local )"
    r"|Can't find address for (?:master|schedd|startd) |Config(?:uration| source) Error "
    r"|Neither the environment variable CONDOR_CONFIG"
)
_OPENING = re.compile(rf"{_SUBMITTING} *ERROR|{_ONLY_OF_A_TOOL}|(?:ERROR:? *)?{_STACKED}[^|]*$")
_SURELY_A_TOOLS = re.compile(rf"{_SUBMITTING}|(?=ERROR|Error|-- )(?:{_ONLY_OF_A_TOOL}|ERROR$)|\S*[$#] ")
_GOES_ON = re.compile(rf"{_STACKED}|{_ONLY_OF_A_TOOL}|{_ANY_ERROR.pattern}")
_BELONGS_ABOVE = re.compile(rf"{_STACKED}|Can't send \S+ command|ERROR: Failed to parse command file|WARNING: ")
_STOCK_HELP = re.compile(r"Extra Info: |If you are the system administrator|Perhaps you need to query another")
_NEXT_PART = re.compile(rf"{_GOES_ON.pattern}|{_STOCK_HELP.pattern}|-- |{_SUBMITTING}")
_NOT_STOCK_HELP = re.compile(rf"{_OPENING.pattern}|-- |(?:I|We|My|Any(?:one|body)?|Thanks?)\b")
_STARTS_A_SUBMIT = re.compile(_SUBMITTING)
_SUBMITTED = re.compile(r"\d+ job\(s\) submitted to cluster \d+\.|To monitor your job.*|Logging submit event.*")
_MOST_PARTS = 30

THE_COMMANDS_LOG = Origin(None, file_of(COMMAND))


def read_prompt(paste: Paste, index: int) -> int | None:
    """It is left out, because a command's arguments may hold a secret."""
    line = paste.line(index)
    found = PROMPT.fullmatch(line)
    if found:
        paste.program = found["program"]
    elif (submit := _STARTS_A_SUBMIT.match(line)) and not line[submit.end() :].startswith("ERROR"):
        paste.program = "condor_submit"
    elif not _SUBMITTED.fullmatch(line):
        return None
    return index + 1


def read_error(paste: Paste, index: int) -> int | None:
    line = paste.line(index)
    is_a_bare_word = line in ("ERROR", "ERROR:") and _BELONGS_ABOVE.match(paste.line(paste.next_with_text(index + 1)))
    follows_a_prompt = paste.program and _ANY_ERROR.match(line) and not line.startswith("WARNING")
    if not (_OPENING.match(line) or is_a_bare_word or follows_a_prompt):
        return None
    parts: list[str] = []
    while not parts or (len(parts) < _MOST_PARTS and _goes_on(paste, index)):
        part, index = paste.unwrapped(paste.next_with_text(index), _NEXT_PART)
        parts.append(part)
    if paste.program == "condor_submit" and not _STARTS_A_SUBMIT.match(parts[0]):
        parts.insert(0, "Submitting job(s)")
    paste.logs[THE_COMMANDS_LOG].append("|".join(parts))
    return _after_the_help(paste, index)


def is_only_a_tools(line: str) -> bool:
    """Whether the line cannot be the wrapped end of a daemon's."""
    return bool(_SURELY_A_TOOLS.match(line))


def _goes_on(paste: Paste, index: int) -> bool:
    return bool(_GOES_ON.match(paste.line(index)) or _BELONGS_ABOVE.match(paste.line(paste.next_with_text(index))))


def _after_the_help(paste: Paste, index: int) -> int:
    """A tool prints the same paragraphs whatever went wrong, so they are no evidence."""
    while _STOCK_HELP.match(paste.line(start := paste.next_with_text(index))):
        index = start + 1
        while (line := paste.line(index)) and not _NOT_STOCK_HELP.match(line):
            if paste.starts_a_record(line) or PROMPT.fullmatch(line):
                break
            index += 1
    return index
