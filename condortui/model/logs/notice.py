"""Catalogue entries for lines that need no rule of their own."""

from dataclasses import dataclass
from enum import Enum, auto

from condortui.model.advice import Part
from condortui.model.finding import Scope
from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind, Severity


class Effect(Enum):
    """What follows from a notice, and so what can hang beneath it."""

    NONE = auto()
    DAEMON_CANNOT_WORK = auto()  # The daemon that logged it exits, or is of no use to the pool.
    CUT_OFF = auto()  # The host cannot connect to others, or authenticate with them.
    FEWER_SLOTS = auto()  # The host offers less than it should: slots, GPUs, or a universe.
    ATTRIBUTES_MISSING = auto()  # From the host's slots.
    STARTS_NO_JOBS = auto()  # The schedd that logged it.
    REFUSES_SUBMITS = auto()  # The schedd that logged it.
    RUN_FAILS = auto()  # The run in whose lines it stands.


class Lasts(Enum):
    """How long the fault stands after its line. A line that is logged only once says nothing by its silence."""

    WHILE_LOGGED = auto()
    UNTIL_RECONFIG = auto()  # Each reconfig tests it again, so one that logs nothing shows a repair outside the config.
    UNTIL_NEW_CONFIG = auto()
    UNTIL_RESTART = auto()
    UNTIL_STABLE = auto()  # It is logged as the daemon starts, and is over if the daemon then stays up.


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Notice(Message):
    """A fault that one line tells in full. Its story is written here, with {blanks} for the pattern's groups.

    `{host}` and `{daemon}` are also filled in. Lines that differ in a blank of `what` or `why` are different findings.
    """

    kind: Kind = Kind.NOTICE
    slug: str  # Its name in ids, and so in stored silences. No two share one, and none is ever changed.
    pattern: str
    example: str
    what: str
    why: str = ""  # The reason in a few words, to follow a colon.
    knobs: tuple[str, ...] = ()  # Those whose value, file and line the finding gives. They may have blanks.
    meaning: str  # A sentence or two. The line itself is quoted after it.
    advice: tuple[Part, ...]  # Text may have blanks. A command is fixed, so that no log text can enter it.
    says: str = "{body}"
    severity: Severity = Severity.WARNING
    effect: Effect = Effect.NONE
    scope: Scope = Scope.POOL
    lasts: Lasts = Lasts.WHILE_LOGGED
    is_a_guard: bool = False  # Someone was refused what they should be, which on a live pool is information.
    is_common: bool = False  # Other faults cause it, and healthy pools log it now and then: a `daemon-warning`.


def harmless(pattern: str, example: str, reason: str) -> Message:
    """A line that looks like an error, and is logged on healthy pools or needs nothing done."""
    return Message(Kind.HARMLESS, pattern, reason, example)


def echo(pattern: str, example: str, reason: str) -> Message:
    """A line that only reports the consequence of a fault, such as a closed socket. It is never quoted as a cause."""
    return Message(Kind.ECHO, pattern, reason, example)
