"""Takes the text of a ClassAd expression apart. Nothing is evaluated here: that is left to HTCondor."""

import re
from collections.abc import Callable
from typing import NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_PIECE = re.compile(rf"{_STRING}|&&|\|\||=\?=|[()\[\]{{}}?]")
_ATTRIBUTE = re.compile(rf"{_STRING}|(?<![\w.])(?:(?P<scope>MY|TARGET)\.)?(?P<name>[a-z_]\w*+)(?! *\()", re.IGNORECASE)
_DEEPEST = 100  # Any user can write an expression, so what is nested deeper than this stays one clause.
_KEYWORDS = frozenset({"true", "false", "undefined", "error", "is", "isnt"})
_OPERATORS = {"is": "=?=", "isnt": "=!="}
_WORD_OPERATOR = re.compile(rf"{_STRING}|(?<= )(?:is|isnt)(?= )")
_EQUALS_TEXT = re.compile(r'(?:TARGET\.)?(?P<name>\w+) *(?:==|=\?=|\bis\b) *"(?P<text>[^"]*)"', re.IGNORECASE)


class Reference(NamedTuple):
    scope: str  # MY, TARGET, or empty if it may be either.
    name: str


class Comparison(NamedTuple):
    name: str
    text: str


def clauses_of(expression: str) -> list[str]:
    """The parts that must all be true, without their outer brackets."""
    return _clauses(expression, depth=0)


def _clauses(expression: str, depth: int) -> list[str]:
    expression = expression.strip()
    if depth > _DEEPEST:
        return [expression]
    ands, is_a_choice, first_closes_at = _top_level(expression)
    if expression.startswith("(") and first_closes_at == len(expression):
        return _clauses(expression[1:-1], depth + 1)
    if is_a_choice or not ands:
        return [expression] if expression else []
    starts, ends = [0, *(at + len("&&") for at in ands)], [*ands, len(expression)]
    parts = [expression[start:end] for start, end in zip(starts, ends, strict=True)]
    return [clause for part in parts for clause in _clauses(part, depth + 1)]


def references_in(expression: str) -> list[Reference]:
    found = (
        Reference((one["scope"] or "").upper(), one["name"]) for one in _ATTRIBUTE.finditer(expression) if one["name"]
    )
    return list(dict.fromkeys(reference for reference in found if reference.name.lower() not in _KEYWORDS))


def with_references(expression: str, replacement: Callable[[Reference], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        if not found["name"] or found["name"].lower() in _KEYWORDS:
            return found.group()
        return replacement(Reference((found["scope"] or "").upper(), found["name"]))

    return _ATTRIBUTE.sub(replaced, expression)


def comparison_in(clause: str) -> Comparison | None:
    """If the whole clause compares one attribute with a text."""
    found = _EQUALS_TEXT.fullmatch(clause)
    return Comparison(found["name"], found["text"]) if found else None


def as_a_string(text: str) -> str:
    """In the syntax of HTCondor's tools, where only a quote is escaped."""
    return '"' + text.replace('"', '\\"') + '"'


def with_operators(expression: str) -> str:
    """With `is` and `isnt` spelt as `=?=` and `=!=`, as people write them."""
    return _WORD_OPERATOR.sub(lambda found: _OPERATORS.get(found[0], found[0]), expression)


def _top_level(expression: str) -> tuple[list[int], bool, int]:
    """Where `&&` stands outside all brackets, whether `||` or `?` does, and where the first bracket is closed."""
    ands: list[int] = []
    depth, is_a_choice, first_closes_at = 0, False, 0
    for piece in _PIECE.finditer(expression):
        match piece.group():
            case "(" | "[" | "{":
                depth += 1
            case ")" | "]" | "}":
                depth -= 1
                if depth == 0 and not first_closes_at:
                    first_closes_at = piece.end()
            case "&&" if depth == 0:
                ands.append(piece.start())
            case "||" | "?" if depth == 0:
                is_a_choice = True
    return ands, is_a_choice, first_closes_at
