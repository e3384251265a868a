"""Leaves the arguments of jobs out of a log's text, looking only at the few lines that may have any.

No source's thread may call this: Python aborts if it exits while a thread is inside the native search.
"""

from ahocorasick_rs import BytesAhoCorasick

from condortui.model.jobs.arguments import TELLING_WORDS, line_without_arguments, with_arguments_on_one_line

_FINDER = BytesAhoCorasick([words.encode() for words in TELLING_WORDS])


def log_without_arguments(text: str) -> str:
    text = with_arguments_on_one_line(text)
    one_byte_each = text.encode("ascii", "replace")  # A position in it is then a position in the text.
    kept, copied = [], 0
    for _, start, _ in _FINDER.find_matches_as_indexes(one_byte_each, overlapping=True):
        if start >= copied:
            line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", start)
            line = text[line_start:line_end] if line_end >= 0 else text[line_start:]
            kept += [text[copied:line_start], line_without_arguments(line)]
            copied = line_start + len(line)
    return "".join([*kept, text[copied:]])
