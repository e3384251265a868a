"""What to do about a problem. Commands are kept apart from text, because the reader runs them as root."""

import re
import shlex
from typing import Self

from condortui.model.condor.host_config import HostSetting
from condortui.model.words import without_backticks

_UNSAFE_IN_QUOTES = re.compile(r"[`\x00-\x1f\x7f]")
_PLAIN = re.compile(r"[\w./:@%+=, -]")


class Command:
    """A program and its arguments. Each argument is quoted, so text from a log stays one harmless word.

    An argument that is itself a Command stands for that command's output.
    """

    def __init__(self, program: str, *arguments: "str | Command") -> None:
        self.program, self.arguments = program, arguments
        self.line = " ".join(_quoted(word) for word in (program, *arguments))

    @classmethod
    def of_line(cls, line: str) -> Self:
        """For one that was quoted when it was stored."""
        command = cls(line.partition(" ")[0])
        command.line = line
        return command

    def __repr__(self) -> str:
        return f"Command({self.line!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Command) and other.line == self.line

    def __hash__(self) -> int:
        return hash(self.line)


Part = str | Command


class Advice(str):
    """Text and commands, in order. As a string it has each command between backticks, and no other backticks."""

    parts: tuple[Part, ...]
    cites: tuple[HostSetting, ...]  # The settings whose value, file and line it gives.

    def __new__(cls, *pieces: Part, cites: tuple[HostSetting, ...] = ()) -> Self:
        """A piece that is itself Advice brings its commands and its settings along."""
        parts: list[Part] = []
        for piece in pieces:
            if isinstance(piece, Advice):
                parts += piece.parts
                cites += piece.cites
            elif isinstance(piece, Command):
                parts.append(piece)
            elif piece:
                parts.append(without_backticks(piece))
        text = "".join(f"`{part.line}`" if isinstance(part, Command) else part for part in parts)
        advice = super().__new__(cls, text)
        advice.parts, advice.cites = tuple(parts), cites
        return advice


def parts_of(advice: str) -> tuple[Part, ...]:
    """A plain string is all text, whatever it contains."""
    return advice.parts if isinstance(advice, Advice) else (advice,)


def _quoted(word: Part) -> str:
    if isinstance(word, Command):
        return f'"$({word.line})"'
    if not _UNSAFE_IN_QUOTES.search(word):
        return shlex.quote(word)
    # A backtick would end the command on the page, so the word is spelt with the shell's own escapes.
    spelt = (char if _PLAIN.match(char) or not char.isascii() else f"\\x{ord(char):02x}" for char in word)
    return f"$'{''.join(spelt)}'"
