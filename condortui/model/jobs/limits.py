"""Which limit a reason names, when a site has put it in words of its own."""

import re
from enum import Enum

_OVER = re.compile(
    r"exceed|\bover\b|above|(?:more|longer|greater|larger) than|too (?:much|long|big|large)|limit|>|\bmax"
)
_UNDER = re.compile(r"\b(?:under|below|less than|unused|underus|wast|over-?request)")


class JobLimit(Enum):
    """Each with the words that name it, and what the job's owner can do."""

    MEMORY = r"memory|\bram\b|\brss\b|residentsetsize", "Raise request_memory in the submit file, or use less memory."
    DISK = r"disk|scratch", "Raise request_disk in the submit file, or write less to the job's scratch folder."
    RUN_TIME = (
        r"(?:run|wall|cpu|execut\w*|job)[ _-]?(?:clock)?[ _-]?(?:time|duration)"
        r"|time limit|\b(?:ran|running) (?:for|too|longer)",
        "Ask for a longer run time in the way that this site offers, or make the job shorter or let it checkpoint.",
    )

    def __init__(self, words: str, advice: str) -> None:
        self.words, self.advice = re.compile(words), advice


def limit_in(reason: str) -> JobLimit | None:
    """The first that it names, if it says that the job went over it."""
    text = reason.lower()
    if not _OVER.search(text) or _UNDER.search(text):
        return None
    named = {limit: found.start() for limit in JobLimit if (found := limit.words.search(text))}
    return min(named, key=named.__getitem__, default=None)
