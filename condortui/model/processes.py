"""The HTCondor daemons that run on a host."""

from collections.abc import Mapping
from typing import NamedTuple


class Process(NamedTuple):
    pid: str
    age: float | None  # Seconds since it started.
    is_frozen: bool = False  # It was suspended with SIGSTOP, or its master finds it hung.


class Processes(NamedTuple):
    by_name: Mapping[str, tuple[Process, ...]]  # Such as "startd". The kernel cuts long names short: "negotiat".
    uptime: float | None  # Seconds since the host, or its container, was started.
    root_owns_the_logs: bool = False

    def of(self, daemon: str) -> tuple[Process, ...]:
        return self.by_name.get(daemon) or self.by_name.get(daemon[:SHORTEST_CUT_NAME], ())


SHORTEST_CUT_NAME = 15 - len("condor_")
