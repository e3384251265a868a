"""The HTCondor daemons that run on a host."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

ASK_THE_MASTER = "condor_who -quick"

_Value = TypeVar("_Value")
_SHORTEST_CUT_NAME = 15 - len("condor_")


class Process(NamedTuple):
    pid: str
    age: float | None  # Seconds since it started.
    is_frozen: bool = False  # It was suspended with SIGSTOP, or by a debugger.
    is_hung: bool = False  # Its master says so.
    acts_as: str | None = None  # A user's uid. A daemon takes one while it works on that user's files.


class Processes(NamedTuple):
    by_name: Mapping[str, tuple[Process, ...]]  # Such as "startd". The kernel cuts long names short: "negotiat".
    uptime: float | None  # Seconds since the host, or its container, was started.
    said: Mapping[str, str]  # By name, what the reply says, even of a process that is not the host's own daemon.
    said_of_others: str = ""  # What it says of any other name, where that is more than that there is no such process.
    asked_the_master: bool = False  # Other users' processes are hidden from `ps`.
    root_owns_the_logs: bool = False

    def of(self, program: str) -> tuple[Process, ...]:
        return _look_up(self.by_name, program) or ()

    def words_on(self, program: str) -> str:
        return _look_up(self.said, program) or self.said_of_others or f"no condor_{program} process"


def _look_up(table: Mapping[str, _Value], program: str) -> _Value | None:
    return table.get(program) or table.get(program[:_SHORTEST_CUT_NAME])
