"""Looks a record's words up in the catalogue."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

from condortui.model.logs.event import Message, job_number
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue import leads, regex
from condortui.parse.paste.blanked import fillings, is_stand_in

LOOKED_AT = 4000
"""Patterns see this many characters of a record, which bounds their time on a long one."""

OTHER = Message(Kind.OTHER, "", "{body}", "")
"""The message of a line that is not in the catalogue."""

_REMEMBERED = 20_000  # Texts that a lexicon keeps before it starts afresh.
_START_LENGTH = 5  # This many characters narrow a text down to a few messages.


class Meaning(NamedTuple):
    kind: Kind
    message: Message
    fields: dict[str, str]
    job: str | None
    pid: str | None


class Lexicon(dict[str, Meaning | None]):
    """Meanings by text. Most records repeat word for word, so they share one lookup and one set of fields."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._messages = tuple(messages)
        self._by_start: dict[str, dict[Message, tuple[str, ...]]] = {}

    def __missing__(self, body: str) -> Meaning | None:
        start = body[:_START_LENGTH]
        candidates = self._by_start.get(start)
        if candidates is None:
            candidates = self._by_start[start] = self._candidates(start)
        found = None
        for message, first_words in candidates.items():
            if body.startswith(first_words) and (found := understand(message, body)):
                break
        if found is None:
            found = _with_blanks([message for message, words in candidates.items() if body.startswith(words)], body)
        if len(self) >= _REMEMBERED:
            self.clear()
            self._by_start.clear()
        if len(body) < LOOKED_AT:
            self[body] = found
        return found

    def _candidates(self, start: str) -> dict[Message, tuple[str, ...]]:
        """The messages that can begin with these characters, each with its leads."""
        return {
            message: leads(message)
            for message in self._messages
            if any(start.startswith(lead[:_START_LENGTH]) for lead in leads(message))
        }


def _with_blanks(messages: list[Message], body: str) -> Meaning | None:
    """A blanked job or pid is none, since any number of them may look the same."""
    if not messages:
        return None
    filled_in = list(fillings(body[:LOOKED_AT]))
    for message, filled in product(messages, filled_in):
        meaning = understand(message, filled.text)
        if meaning and (fields := filled.restored(meaning.fields)) is not None:
            job = None if is_stand_in(meaning.job) else meaning.job
            pid = None if is_stand_in(meaning.pid) else meaning.pid
            return Meaning(meaning.kind, message, fields, job, pid)
    return None


@cache
def lexicon(messages: tuple[Message, ...]) -> Lexicon:
    return Lexicon(messages)


def understand(message: Message, body: str) -> Meaning | None:
    """None if the text is not this message."""
    match = regex(message).match(body, 0, LOOKED_AT)
    if match is None:
        return None
    fields = match.groupdict()
    if None in fields.values():
        fields = {name: value for name, value in fields.items() if value is not None}
    job = fields.get("job")
    if job:
        # Old versions write job 12.3 as `12, 3` or `012.003`.
        may_be_padded = job[0] == "0" or (".0" in job and not job.endswith(".0"))
        if may_be_padded or "," in job:
            cluster, proc = job.replace(",", ".").split(".")
            job = job_number(cluster, proc)
    # This is faster than Meaning(...), and runs for every line that has not been seen before.
    return tuple.__new__(Meaning, (message.kind, message, fields, job, fields.get("pid")))
