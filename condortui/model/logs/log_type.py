"""What condortui needs to know about one type of log. The types themselves are listed in `registry.py`."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Role(StrEnum):
    """The kind of host that writes a log. The values fit into a sentence."""

    CENTRAL_MANAGER = "central manager"
    ACCESS_POINT = "access point"
    EXECUTE_HOST = "execute host"
    ANY = "host"


class Lifetime(Enum):
    LONG_LIVED = auto()  # It should stay up, so its host shows it as up or down.
    PER_JOB = auto()  # One is started for each job, so its starts and exits are routine.
    UNTRACKED = auto()  # A helper that comes and goes, or not a process at all.


class Format(Enum):
    """How a log is written, which decides its parser."""

    DAEMON_LOG = auto()
    JOB_EVENTS = auto()
    LOOSE_LINES = auto()  # A message may start anywhere in its line, which may have any time or none.
    CENSUS = auto()  # A host's answers in a bundle of format 1, as lines with a daemon log's header.


class Prefix(Enum):
    """What stands between a line's time and its message."""

    NONE = auto()
    SLOT = auto()  # slot1_3:
    JOB_AND_PID = auto()  # (35.0) (4653):


class FoldName(Enum):
    """Which class in `pool/folds` turns a log's events into jobs and slots."""

    PLAIN = auto()  # It notes starts, exits and faults, which is enough for most daemons.
    NEGOTIATOR = auto()
    SCHEDD = auto()
    SHADOW = auto()
    STARTD = auto()
    STARTER = auto()
    EVENT_LOG = auto()
    DAGMAN = auto()
    CENSUS = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class LogType:
    daemon: str
    """The writer's name in results and filters, and in `Log.daemon`."""

    files: tuple[str, ...]
    """The names that its file can have, with the usual one first."""

    subsystem: str | None
    """The prefix of its config knobs, and the name in its banner: `(CONDOR_SCHEDD) STARTING UP`."""

    role: Role
    lifetime: Lifetime

    catalogue: str | None = None
    """The module in `parse/catalogue` that holds its own messages. Every daemon gets the common ones too."""

    own_words: tuple[str, ...] = ()
    """Patterns for the start of lines that only it writes. With its catalogue, they identify a pasted line."""

    fold: FoldName = FoldName.PLAIN
    format: Format = Format.DAEMON_LOG
    prefix: Prefix = Prefix.NONE

    transfers_files: bool = False
    """Whether it also writes the messages in `parse/catalogue/transfer.py`."""

    essential: bool = False
    """Whether a host's view is incomplete when this log exists and cannot be read."""

    short_history: bool = False
    """Whether to read only a little of its past on connecting, because there are many such files or they say little."""
