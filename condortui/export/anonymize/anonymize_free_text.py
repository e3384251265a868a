"""Where people write text of their own. None of it is kept, not even the everyday words that HTCondor uses too."""

import re
from collections.abc import Iterator

from condortui.export.anonymize.vocabulary import is_own
from condortui.model.condor.knob_names import is_defined

# HTCondor's attributes whose strings a user chooses.
_CHOSEN = re.compile(
    r"JobBatchName|JobSetName|JobDescription|\w*EventNotes|\w*ProjectName|Cmd|Iwd|DagFolder|In|Out|Err|UserLog"
    r"|Transfer(?:In|Out)put\w*|\w*(?:Container|Docker)Image",
    re.IGNORECASE,
)
_STRING = r'(?P<text>(?:[^"\\]|\\+[^"\\])+)'
_OF_AN_ATTRIBUTE = re.compile(
    rf"""\b(?P<name>\w++)(?: ?(?:[=!]=|=[?!]=|=) ?| is | isnt |": ?)\\*"{_STRING}|n="(?P<tag>\w+)"><s>(?P<xml>[^<]+)"""
)
_ROOT = r"(?:/(?!usr/s?bin/|s?bin/)|[A-Z]:\\)"  # What starts with a system's program is a command.
# A path may have spaces where something shows its end.
_WHOLE_PATH = re.compile(
    rf"""'(?P<text>{_ROOT}[^']*)'|"(?P<quoted>{_ROOT}[^"]*)"|"""
    r"""(?:from|to) file (?P<transferred>[^:]+): \(errno"""
)

REASON_OF_A_PERSON = re.compile(
    r"""
    (?P<start> (?:hold|aborted|removed|[Rr]eason|\d,-?\d+\)):[ ] | Reason(?:[ ]=[ ]"|":[ ]?"|"><s>)
             | ^[ \t]+(?![ \t]|(?:Hold[ ]r|R)eason|\w+[ ]=[ ]|<a[ ]|"\w+":) )
    (?P<reason> (?!via[ ]condor_\w+[ ]\().+ ) (?=[ ]\(by[ ]user[ ])
    """,
    re.VERBOSE,
)
"""As given to condor_hold, condor_release or condor_rm."""

_POLICY_CODES = "3|21|26"  # Of a job, a startd and a schedd.
_REASONS_OF_POLICIES = (
    re.compile(rf"\(code (?:{_POLICY_CODES}),-?\d+\): (?:Error from \S+: )?(.+)"),
    re.compile(rf"Job was held\.\n\t(?:Error from \S+: )?(.+)\n\tCode (?:{_POLICY_CODES}) "),
    re.compile(rf'\t"(?:Error from \S+: )?([^\t\n]+)"\t(?:{_POLICY_CODES})\t'),
)
_REASON_KNOB = re.compile(r"_REASON\w* = (.+)")
_HTCONDORS_WORDING = re.compile(r"The (?:job attribute|system macro) ")


def is_chosen(attribute: str) -> bool:
    """Whether the attribute's string is free text."""
    return not (is_own(attribute) or is_defined(attribute)) or bool(_CHOSEN.fullmatch(attribute))


def free_spans(message: str) -> list[tuple[int, int]]:
    """In order. They may overlap."""
    spans = [found.span(found.lastindex or 0) for found in _WHOLE_PATH.finditer(message)]
    if '"' in message:
        strings = _OF_AN_ATTRIBUTE.finditer(message)
        spans += [found.span(found.lastindex or 0) for found in strings if is_chosen(found["name"] or found["tag"])]
    return sorted(spans)


def reasons_of_policies(text: str) -> Iterator[str]:
    """Only a code or a knob shows that a person worded these. Other lines repeat them with neither."""
    reasons = [reason for pattern in _REASONS_OF_POLICIES for reason in pattern.findall(text)]
    reasons += [string for value in _REASON_KNOB.findall(text) for string in re.findall(r'"([^"]+)"', value)]
    for reason in dict.fromkeys(map(str.strip, reasons)):
        if " " in reason and not _HTCONDORS_WORDING.match(reason) and not all(map(is_own, re.findall(r"\w+", reason))):
            yield reason
