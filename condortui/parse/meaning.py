"""Looks a record's words up in the catalogue."""

from collections.abc import Iterable
from functools import cache

from condortui.model.event import Message, job_number
from condortui.model.kinds import Kind
from condortui.parse.catalogue import leads, regex

LOOKED_AT = 4000
"""Patterns see this much of a record, which bounds their time on a long one."""

OTHER = Message(Kind.OTHER, "", "{body}", "")

Meaning = tuple[Kind, Message, dict[str, str], str | None, str | None]
"""The kind, the message, its fields, and the job and pid among them."""

_REMEMBERED = 20_000


class Lexicon(dict[str, Meaning | None]):
    """Meanings by text. Most records repeat word for word, so they share one lookup and one set of fields."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._messages = tuple(messages)
        self._by_start: dict[str, list[Message]] = {}

    def __missing__(self, body: str) -> Meaning | None:
        start = body[:5]
        if (candidates := self._by_start.get(start)) is None:
            candidates = self._by_start[start] = [
                message for message in self._messages if any(start.startswith(lead[:5]) for lead in leads(message))
            ]
        found = None
        for message in candidates:
            if body.startswith(leads(message)) and (found := understand(message, body)):
                break
        if len(self) >= _REMEMBERED:
            self.clear()
            self._by_start.clear()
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
    return message.kind, message, fields, job, fields.get("pid")
