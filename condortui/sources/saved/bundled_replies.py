"""Reads the replies in a bundle. They come from someone else, so they are checked and masked as if a host gave them."""

import json
from collections.abc import Iterator
from typing import Any

from condortui.model.answer import Question, Reply
from condortui.model.words import one_line
from condortui.sources.secrets.secrets import clean, clean_output

_LATEST_INSTANT = 1e10  # A larger number of seconds would overflow the arithmetic on dates.


def replies_in(data: bytes, host: str) -> Iterator[Reply]:
    """`data` has a JSON object on each line. A question that only a later release knows is left out."""
    for line in data.splitlines():
        saved = json.loads(line)
        if saved["question"] in list(Question):
            yield _reply(saved, host)


def label(value: object) -> str:
    """Any value from a bundle, as one masked line."""
    return one_line(clean(_bytes(value)))


def instant(value: float) -> float:
    if not 0 <= value < _LATEST_INSTANT:
        raise ValueError(value)
    return float(value)


def _reply(saved: dict[str, Any], host: str) -> Reply:
    question = Question(saved["question"])
    columns = tuple(label(column) for column in saved["columns"])
    return Reply(
        host=host,
        question=question,
        command=label(saved["command"]),
        at=instant(saved["at"]),
        output=clean_output(_bytes(saved["output"]), question, columns),
        error=clean(_bytes(saved["error"])),
        status=None if saved["status"] is None else int(saved["status"]),
        seconds=instant(saved["seconds"]),
        columns=columns,
        subject=label(saved["subject"]),
    )


def _bytes(value: object) -> bytes:
    return str(value).encode(errors="replace")
