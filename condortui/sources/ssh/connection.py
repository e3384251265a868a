"""The little that a transport must do, and how it fails."""

from typing import Protocol

from condortui.model.words import one_line

STEPS = ("resolve", "connect", "host key", "login", "log folder", "readable files", "clock")


class SshError(Exception):
    """`retry` is false when trying again could only annoy the host, as with a refused password."""

    def __init__(self, step: str, reason: str, advice: str = "", retry: bool = True) -> None:
        super().__init__(one_line(reason))
        self.step, self.advice, self.retry = step, one_line(advice), retry


class Pipe(Protocol):
    def sendall(self, data: bytes, /) -> None: ...

    def recv(self, size: int, /) -> bytes: ...

    def settimeout(self, seconds: float, /) -> None: ...

    def close(self) -> None: ...


class Connection(Protocol):
    notes: list[str]

    def open(self, command: str | None) -> Pipe:
        """Runs a command, or with None the SFTP subsystem."""
        ...

    def got_in(self) -> bool:
        """Whether a pipe that just failed got past the login."""
        ...

    def explain(self, error: OSError) -> SshError:
        """Why a pipe closed or fell silent."""
        ...

    def close(self) -> None: ...
