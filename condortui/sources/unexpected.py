"""What we say about a bug of our own. An exception's message can hold anything, so all of it is masked."""

import logging
import re

from condortui.model.jobs.arguments import without_arguments
from condortui.model.words import one_line
from condortui.sources.secrets.secrets import clean

ADVICE = "This is a bug in condortui. Run it with --debug-log FILE to keep the traceback."

_SHORTEST_INSIDE_A_WORD = 4  # A shorter answer, such as the 1 that chooses a second factor, is part of many words.

_log = logging.getLogger(__name__)
_typed: set[str] = set()


def never_show(secret: str) -> None:
    """For a passphrase or a password, which no pattern could recognise. It is also hidden as `repr` writes it."""
    if secret:
        as_bytes = repr(secret.encode(errors="surrogateescape")).removeprefix("b")
        _typed.update((secret, repr(secret)[1:-1], as_bytes[1:-1]))


def masked(text: str) -> str:
    for secret in sorted(_typed, key=len, reverse=True):
        pattern = re.escape(secret)
        if len(secret) < _SHORTEST_INSIDE_A_WORD:
            pattern = rf"(?<!\w){pattern}(?!\w)"
        text = re.sub(pattern, "***", text)
    return without_arguments(clean(text.encode(errors="backslashreplace")))


def note_bug(error: Exception) -> str:
    """Puts the traceback in the debug log, and returns one line for the host's report."""
    _log.error("unexpected error", exc_info=error)
    return one_line(masked(f"stopped reading after an unexpected error: {type(error).__name__}: {error}"))
