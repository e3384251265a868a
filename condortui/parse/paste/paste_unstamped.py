"""Tells log lines from prose when they have no time, as a daemon prints them to standard error."""

import re

from condortui.model.logs.event import COMMAND, SYSTEMD
from condortui.model.logs.registry import UNKNOWN_DAEMON
from condortui.parse.catalogue import OWN, messages_of
from condortui.parse.meaning import lexicon
from condortui.parse.paste.recognise import writer_of

_TAGS = re.compile(r"(?:\([^)\s]*\):? ?)*")
_LOG_STYLE = re.compile(
    r'(?:ERROR|WARNING)(?::| ")'
    r"|\w+::\w+"  # A method's name.
    r"|\w*slot\d[\d_]*: "
)
_PERSONAL = re.compile(r"\b(?:I(?!/)|[Ww]e|[Mm]y|[Oo]ur|[Aa]ny(?:one|body)|[Tt]hanks?|[Rr]egards)\b|\?$")
_PRINTED = re.compile(
    r"^[\w.+]+ ?= |\S  +\S.*\S  +\S|^\W*(?:[A-Z]{4,}|[\w.]*(?:Error|Exception)):|errno|<\d[\d.]+:\d+|^Traceback "
)
_DAY_OR_MONTH = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*+"
_STARTS_WITH_A_TIME = re.compile(
    rf"[\[(<]?(?:{_DAY_OR_MONTH}|[\d ,./:@|_T-]){{0,30}}?(?:\d[:h]\d\d|\d\.\d\d\.\d\d |\d{{8}}[T_ -]?\d{{4}})"
)


def starts_with_a_time(text: str) -> bool:
    """In any format, unlike a header."""
    return _STARTS_WITH_A_TIME.match(text) is not None


def is_personal(text: str) -> bool:
    return _PERSONAL.search(text) is not None


def is_prose(text: str) -> bool:
    """Whether a person wrote it. What a program printed, and we cannot read, may be what the paste is about."""
    return not starts_with_a_time(text) and (is_personal(text) or not _PRINTED.search(text))


def is_log_line(text: str) -> bool:
    tags, body = _split(text)
    if _LOG_STYLE.match(body) or (tags and writer_of(tags, "")):
        return True
    catalogues = (
        messages_of(UNKNOWN_DAEMON),
        *(own for daemon, own in OWN.items() if daemon not in (COMMAND, SYSTEMD)),
    )
    return not is_personal(body) and any(lexicon(messages)[body] for messages in catalogues)


def writer_of_line(text: str) -> str | None:
    return writer_of(*_split(text))


def _split(text: str) -> tuple[str, str]:
    tags = _TAGS.match(text)
    assert tags is not None  # The pattern also matches no text at all.
    return tags.group(), text[tags.end() :].lstrip()
