"""What every transport must provide, and how it reports a failure."""

import re
from enum import StrEnum
from typing import NamedTuple, Protocol

from condortui.model.words import one_line


class ConnectionStep(StrEnum):
    """The steps of reading a host, in order."""

    RESOLVE = "resolve"
    CONNECT = "connect"
    HOST_KEY = "host key"
    LOGIN = "login"
    LOG_FOLDER = "log folder"
    READABLE_FILES = "readable files"
    CLOCK = "clock"
    DISCOVER = "discover"
    QUESTIONS = "questions"
    CONDORTUI = "condortui"  # No step of the host's: a bug of ours, which can come at any of them.


STEPS: tuple[str, ...] = tuple(
    step
    for step in ConnectionStep
    if step not in (ConnectionStep.DISCOVER, ConnectionStep.QUESTIONS, ConnectionStep.CONDORTUI)
)
"""The steps that every host goes through."""

UNKNOWN_NAME_ADVICE = "Check the spelling, or give it a HostName in your SSH config."

_HUNG_UP = re.compile("closed the connection|connection closed|connection reset|broken pipe", re.IGNORECASE)


def wrong_folder_advice(host: str) -> str:
    return f"Give the log folder as {host}:/path, or give your user read access to it."


class SshError(Exception):
    """`retry` is false when trying again cannot help, as after a refused password."""

    def __init__(self, step: str, reason: str, advice: str = "", retry: bool = True) -> None:
        super().__init__(one_line(reason))
        self.step = step
        self.advice = one_line(advice)
        self.retry = retry

    @property
    def was_dropped(self) -> bool:
        """The host took the connection, and then hung up. One that refuses it or stays silent has dropped nothing."""
        return self.step == ConnectionStep.CONNECT and _HUNG_UP.search(str(self)) is not None


class Check(NamedTuple):
    """How one step went, for `condortui doctor`."""

    step: str
    passed: bool
    detail: str = ""
    advice: str = ""


class PastFailure(NamedTuple):
    """Kept so that hosts that were waiting for the same server can fail at once."""

    at: float  # By `time.monotonic`.
    error: SshError


class Pipe(Protocol):
    """The standard input and output of a remote program."""

    def sendall(self, data: bytes, /) -> None: ...

    def recv(self, size: int, /) -> bytes: ...

    def settimeout(self, seconds: float, /) -> None: ...

    def close(self) -> None: ...


class Connection(Protocol):
    notes: list[str]  # For the user, such as that a new host key was accepted.

    def open(self, command: str | None) -> Pipe:
        """Runs a command on the host. None starts the SFTP subsystem."""
        ...

    def got_in(self) -> bool:
        """After a pipe has failed: whether the login itself had worked."""
        ...

    def explain(self, error: OSError) -> SshError:
        """Why a pipe closed or fell silent."""
        ...

    def close(self) -> None: ...
