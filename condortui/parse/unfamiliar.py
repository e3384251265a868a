"""Finds the lines that look like errors, whether or not we have ever seen them."""

import re
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.reason import own_words_of
from condortui.model.logs.templates import HINT_WORDS
from condortui.parse.catalogue.harmless import HARMLESS
from condortui.parse.catalogue.notices import notices_of
from condortui.parse.meaning import LOOKED_AT, Lexicon, Meaning

UNFAMILIAR = Message(Kind.UNFAMILIAR_ERROR, "", "{body}", "Sock::frob failed: the widget is stuck", Severity.WARNING)
HINT = Message(Kind.HINT, "", "{body}", "User token has been expired for 6 seconds.")
"""Healthy daemons use a hint's words too. It is never a problem, and only says why when it stands beside a failure."""

# A search for plain text is many times faster than a pattern. These leave out the first letter, which may be a capital.
_STEMS = (
    "rror", "RROR", "aile", "ailu", "AIL", "annot ", "an't ", "ould not ", "ouldn't ", "nable to ", "nvalid", "WARNING",
    "arning: ", "efus", "enied", "rrno", "llegal", "FATAL", "alformed", "ot found", "o such ", "xceed", "imed out",
    " died", "oo many", "iving up", "nsufficient", "ot allowed", "ot permitted", "ismatch", "orrupt", "nrecognized",
    "not exist", "ENIED", "NVALID", "ANNOT ", "EFUSED",
)  # fmt: skip
_HINT_STEMS = (
    "xpired", "evoked", "ejecting", "gnoring", "t match", "ntrusted", "ot trusted", "nsupported", "nknown ", "borting",
)  # fmt: skip
_RESERVED_DOMAIN = ".invalid"  # It ends a host's name. It is searched for only so that its stem is not found.
_SOUGHT = (*_STEMS, *_HINT_STEMS, _RESERVED_DOMAIN)
_STEM_FINDER = AhoCorasick(_SOUGHT, MatchKind.LeftmostFirst)
_ERROR_WORDS = re.compile(
    r"\b(?:errors?|errno|failed|failure|cannot|can't|could not|couldn't|unable to|invalid|warning(?=:)|refus(?:ed|ing)"
    r"|denied|illegal|fatal|malformed|not found|no such|exceed(?:ed|s)|timed out|died|too many|giving up"
    r"|insufficient|not allowed|not permitted|mismatch|corrupt(?:ed)?|unrecognized|does not exist)\b",
    re.IGNORECASE,
)
_NO_ERROR = re.compile(
    r"\b(?:0|no|without) (?:errors?|failed|failures?)\b|\b(?:error|errno|failed)\w* ?[=:] ?0\b|\w\.invalid\b",
    re.IGNORECASE,
)
_AD_OR_CONFIG_LINE = re.compile(r"[\w.]+ = ")


def has_an_error_word(line: str) -> bool:
    return any(_SOUGHT[index] != _RESERVED_DOMAIN for index, _, _ in _STEM_FINDER.find_matches_as_indexes(line))


class Suspects(Lexicon):
    """The meaning of a line that has an error word and is not in the catalogue. None if it is no error after all."""

    def __missing__(self, body: str) -> Meaning | None:
        known = super().__missing__(body)
        meaning = known or _by_its_words(body)
        if len(body) < LOOKED_AT:
            self[body] = meaning
        return meaning


@cache
def suspects(daemon: str) -> Suspects:
    return Suspects((*notices_of(daemon), *HARMLESS))


def _by_its_words(body: str) -> Meaning | None:
    """A word inside a path, an argument or a dump of an ad is a submitter's, and not the daemon's."""
    first_line = body[:LOOKED_AT].partition("\n")[0]
    if _AD_OR_CONFIG_LINE.match(first_line):
        return None
    words = _NO_ERROR.sub("", own_words_of(first_line))
    for message, pattern in ((UNFAMILIAR, _ERROR_WORDS), (HINT, HINT_WORDS)):
        if pattern.search(words):
            return Meaning(message.kind, message, {"reason": first_line}, job=None, pid=None)
    return None
