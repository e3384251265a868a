"""How a job's own program ended."""

from functools import lru_cache
from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import Signal, signal_name
from condortui.model.logs.event import Event

_CANNOT_RUN = 126
_NOT_FOUND = 127
_SIGNAL_BASE = 128  # A shell exits with this plus the number of the signal that killed its command.
_LAST_SIGNAL = 31

_SIGNAL_MEANINGS: dict[str, str] = {
    Signal.ILL: "the CPU lacks an instruction that the program uses",
    Signal.KILL: "something killed it, often the kernel when memory runs out",
    Signal.SEGV: "the program crashed, as it may with a wrong version of a library",
}


class Exit(NamedTuple):
    """It has a status or a signal, never both."""

    status: int | None = None
    signal: int | None = None

    @property
    def failed(self) -> bool:
        return self.status != 0

    @property
    def words(self) -> str:
        """As in "status 127", or "SIGSEGV"."""
        return f"status {self.status}" if self.signal is None else signal_name(str(self.signal))

    @property
    def meaning(self) -> str:
        """A sentence, or nothing where only the program's author knows."""
        if self.status == _NOT_FOUND:
            return "Status 127 usually means that a command or a shared library was not found."
        if self.status == _CANNOT_RUN:
            return "Status 126 usually means that a command was found, but may not or cannot be run."
        if self.status and _SIGNAL_BASE < self.status <= _SIGNAL_BASE + _LAST_SIGNAL:
            signal = signal_name(str(self.status - _SIGNAL_BASE))
            return f"Status {self.status} from a shell means that its command was killed by {signal}."
        if meaning := _SIGNAL_MEANINGS.get(str(self.signal)):
            return f"That signal usually means that {meaning}."
        return ""


def exit_in(event: Event) -> Exit | None:
    if "signal" in event.fields:
        return Exit(signal=int(event.fields["signal"]))
    return _status(event.fields["exit"]) if "exit" in event.fields else None


@lru_cache(512)
def _status(digits: str) -> Exit:
    """Runs that exited alike share one object."""
    return Exit(status=int(digits))


def exit_of_ad(ad: JobAd) -> Exit | None:
    if ad.exit_signal:
        return Exit(signal=ad.exit_signal)
    return None if ad.exit_code is None else Exit(status=ad.exit_code)
