"""Checks on values from our state files, which a person may have edited. Each raises `TypeError`."""

from condortui.model.words import one_line


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return one_line(value)


def names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise TypeError(value)
    return tuple(map(text, value))
