"""Takes what tools printed out of a pasted text, and leaves the rest for the reader of log lines."""

import re
from collections.abc import Callable

from condortui.parse.paste.paste_headings import is_heading
from condortui.parse.paste.paste_shapes import QUOTE, STAMP
from condortui.parse.printed import ads, analysis, errors, journal, reasons, tables
from condortui.parse.printed.pasted_text import Paste

Reader = Callable[[Paste, int], int | None]
"""Given the index of a line. If its form starts there, it notes it in the paste, and returns the index after it."""

_ANYWHERE: tuple[Reader, ...] = (
    journal.read_status,
    journal.read_journal_line,
    tables.read_heading,
    tables.read_job_row,
    tables.read_batch_row,
    tables.read_held_row,
    tables.read_totals,
    tables.read_slot_row,
    tables.read_compact_row,
    analysis.read_analysis,
)
# A log record may go on over several lines, with an ad, a reason or a stack of errors of its own.
_OUTSIDE_RECORDS: tuple[Reader, ...] = (
    *_ANYWHERE,
    errors.read_error,
    errors.read_prompt,
    ads.read_long,
    ads.read_json,
    reasons.read_reason,
)
_HAS_A_TIME = re.compile(rf"(?:^|[:\s-]){STAMP}")  # Even after a prefix that grep gave it.
_LONGEST_PREFIX = 120
_LONGEST_LINE = 20_000


def without_printed(text: str, paste: Paste) -> str:
    """What was read is replaced by empty lines."""
    return _without(text, paste, _OUTSIDE_RECORDS, _ANYWHERE)


def read_as_a_reason(text: str, paste: Paste) -> None:
    _without(text, paste, (reasons.read_a_sites_reason,), ())


def _without(text: str, paste: Paste, outside_records: tuple[Reader, ...], inside_records: tuple[Reader, ...]) -> str:
    lines = text.split("\n")
    unquoted = [QUOTE.sub("", line, count=1) for line in lines]
    paste.lines, paste.left_until = [line.strip() for line in unquoted], 0
    index, is_in_a_record = 0, False
    while index < len(lines):
        line = paste.lines[index]
        if is_in_a_record and not line:  # A job event may be double spaced. Its lines are then still indented.
            is_in_a_record = "".join(unquoted[index + 1 : index + 2]).startswith("\t")
        is_in_a_record = bool(_HAS_A_TIME.search(line, 0, _LONGEST_PREFIX)) or (is_in_a_record and not _ends_it(line))
        readers = inside_records if is_in_a_record or index < paste.left_until else outside_records
        if paste.starts_a_record(line):
            is_in_a_record, readers = True, tuple(one for one in readers if one is journal.read_journal_line)
        elif len(line) > _LONGEST_LINE:
            readers = tuple(one for one in readers if one in (ads.read_long, ads.read_json))
        program = paste.program
        if line and (end := next(filter(None, (read(paste, index) for read in readers)), None)):
            lines[index:end] = [""] * len(lines[index:end])
            index, is_in_a_record = end, False
            paste.program = "" if paste.program == program else paste.program
        else:
            index += 1
    paste.lines = []
    return "\n".join(lines)


def _ends_it(line: str) -> bool:
    return line == "..." or errors.is_only_a_tools(line) or (bool(line) and is_heading(line))
