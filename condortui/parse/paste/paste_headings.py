"""Reads which log and host a paste says that its lines come from: `StartLog on ep2`, or a path."""

import re
from collections.abc import Collection
from typing import NamedTuple

from condortui.model.condor.ce import CE_FOLDER, UNNAMED_CE
from condortui.model.logs.blanks import is_blanked
from condortui.model.logs.files import log_of

_LOG_NAME = r"\b(?P<file>[A-Z][A-Za-z]*Log(?:\.[a-z]+\d(?:\w*\d)?)?|dmesg)\b(?:\.old)?"
_PLACE = r" (?P<preposition>on|from|of|at) (?:[\w.-]+@)?(?P<word>[\w.-]*\w)"
_HEADING = re.compile(rf"{_LOG_NAME}(?:{_PLACE})?")
_TAIL_HEADING = re.compile(r"==> (?P<path>.+) <==")  # How `tail` and `head` name each file.
_LONGEST_HEADING = 300  # Only the end of a longer line can introduce what follows it.
_LONGEST_LEAD_IN = 40  # Characters before the log's name, as in "And here is the StartLog".

_IPV4_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_SLOT_NAME = re.compile(r"(?:slot|vm)\d[\d_]*")
# A word with a digit in it or a domain after it: ep2, submit.example.org. A version or a date starts or ends otherwise.
_MACHINE_NAME = re.compile(r"[A-Za-z][\w-]*\d[\w-]*|\w[\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}")
_FILE_NAME = re.compile(r".*\.(?:log|txt|old|zip|tar|t?gz)")
_PLAIN_NAME = re.compile(r"[a-z][a-z_-]*")
_END_OF_PHRASE = re.compile(r"\s*(?:$|[:;,.!?()\[\]=*#`~_-])")
_HOST_IN_A_LOG = re.compile(r"(?:\b(?:slot|vm)\d[\d_]*@|\balias=)(?P<host>[\w-]+)")
_PRONOUNS = {"the", "my", "our", "a", "an", "this", "that", "one", "both", "each", "all", "it", "its"}
_LOG_FOLDERS = {"", ".", "..", "log", "logs", "condor"}


class Origin(NamedTuple):
    """Where the paste says that lines come from. Either part may be unknown."""

    host: str | None = None
    file: str | None = None


def hosts_named_in(text: str) -> set[str]:
    """The short names, in lower case, of the hosts that log lines give as `slot1@host` or `alias=host`."""
    return {found["host"].lower() for found in _HOST_IN_A_LOG.finditer(text)}


def origin_of_path(path: str) -> Origin:
    """`ep2/StartLog` names a host, and `/var/log/condor/StartLog` does not."""
    folders, _, name = path.rpartition("/")
    _, _, folder = folders.rpartition("/")
    if folder == CE_FOLDER:
        folder = UNNAMED_CE
    is_host = folder.lower() not in _LOG_FOLDERS | _PRONOUNS and not is_blanked(folder)
    return Origin(folder if is_host else None, log_of(name or "?").log)


def tail_heading(line: str) -> Origin | None:
    found = _TAIL_HEADING.match(line)
    return origin_of_path(found["path"]) if found else None


def written_heading(line: str, known_hosts: Collection[str]) -> Origin | None:
    """What a line of prose says of the lines below it. If it mentions several logs, the last one counts."""
    headings = list(_HEADING.finditer(line[-_LONGEST_HEADING:]))
    if not headings:
        return None
    heading = headings[-1]
    host = heading["word"] if _names_a_host(heading, known_hosts) else None
    return Origin(host, heading["file"])


def is_heading(line: str) -> bool:
    """Whether a line straight after a record introduces something else, and so is not the record's wrapped end."""
    if _TAIL_HEADING.match(line):
        return True
    heading = _HEADING.search(line)
    if heading and heading.start() < _LONGEST_LEAD_IN and "/" not in line:
        return True
    # HTCondor joins the parts of an error with bars, and a part may well end in a colon.
    is_sentence = line[0].isupper() and " " in line and "|" not in line
    return is_sentence and line.endswith((":", "?"))


def _names_a_host(heading: re.Match[str], known_hosts: Collection[str]) -> bool:
    """Any word could be a host's name, so a word needs a reason to be taken as one.

    A host that is missed costs little, since its lines stay with the mail. A false one appears in every finding.
    """
    word = heading["word"]
    if word is None or is_blanked(word) or _SLOT_NAME.fullmatch(word) or _FILE_NAME.fullmatch(word):
        return False
    if word.lower() in known_hosts or _MACHINE_NAME.fullmatch(word) or _IPV4_ADDRESS.fullmatch(word):
        return True
    # An ordinary word must stand alone: "on gandalf", but not "on worker node". A capital marks "on Monday".
    stands_alone = _END_OF_PHRASE.match(heading.string, heading.end()) is not None
    if not stands_alone or not _PLAIN_NAME.fullmatch(word) or word in _PRONOUNS | _LOG_FOLDERS:
        return False
    # The other prepositions are just as often followed by a time or a thing: "from yesterday", "at startup".
    return heading["preposition"] == "on" or "-" in word
