"""Looks a record's words up in the catalogue."""

from collections.abc import Iterable
from functools import cache

from condortui.model.event import Message, job_number
from condortui.model.kinds import Kind
from condortui.parse.catalogue import leads, regex

LOOKED_AT = 4000
"""Patterns see this much of a record, which bounds their time on a long one."""

OTHER = Message(Kind.OTHER, "", "{body}", "")

Meaning = tuple[Message, dict[str, str], str | None, str | None]
"""The message, its fields, and the job and pid among them."""

_REMEMBERED = 5000


class Lexicon(dict[str, Meaning | None]):
    """Meanings by text. Most records repeat word for word, so they share one lookup and one set of fields."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._by_start: dict[str, list[Message]] = {}
        self._anything: list[Message] = []
        for message in messages:
            for start in dict.fromkeys(lead[:2] for lead in leads(message)):
                (self._by_start.setdefault(start, []) if start else self._anything).append(message)

    def __missing__(self, body: str) -> Meaning | None:
        found = None
        for message in (*self._by_start.get(body[:2], ()), *self._anything):
            if body.startswith(leads(message)) and (found := understand(message, body)):
                break
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(body) < LOOKED_AT:
            self[body] = found
        return found


@cache
def lexicon(messages: tuple[Message, ...]) -> Lexicon:
    return Lexicon(messages)


def understand(message: Message, body: str) -> Meaning | None:
    if not (match := regex(message).match(body, 0, LOOKED_AT)):
        return None
    fields = match.groupdict()
    if None in fields.values():
        fields = {name: value for name, value in fields.items() if value is not None}
    job = fields.get("job")
    if job and ("," in job or job[0] == "0" or (".0" in job and not job.endswith(".0"))):
        job = job_number(*job.replace(",", ".").split("."))
    return message, fields, job, fields.get("pid")
