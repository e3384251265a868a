"""The few read-only commands that we run on a host. All are optional: an SFTP-only account answers none."""

import re
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from condortui.model.intake import InputError
from condortui.model.zones import parse_zone
from condortui.sources.secrets import clean
from condortui.sources.ssh.connection import Connection
from condortui.sources.targets import is_safe_host

_MARK = "@@condortui "
_MOST_OUTPUT = 16 << 20

# A daemon is asked only from its own host and only if FS can work: a failed login would land in its log.
_PRELUDE = """
T=; command -v timeout >/dev/null && T='timeout 5'
knob() { $T condor_config_val "$1" 2>/dev/null; }
may_ask() { case "$(knob SEC_READ_AUTHENTICATION_METHODS || knob SEC_DEFAULT_AUTHENTICATION_METHODS || echo FS)" in
  *FS*) ;; *) false;; esac; }
"""


_KERNEL = {"uptime": "cut -d. -f1 /proc/uptime", "kernel": "dmesg | grep condor_ | tail -n 200"}


@dataclass(frozen=True)
class Basics:
    log_dir: str | None
    zone: str | None
    skew: float | None
    kernel: Sequence[tuple[int, str]] = ()  # Lines about HTCondor, each with its epoch.


class Questions:
    def __init__(self, connection: Connection, timeout: float) -> None:
        self._connection, self._timeout = connection, timeout

    def basics(self) -> Basics:
        before = time.time()
        said = self._run(
            clock="date '+%s %z'", zone="readlink /etc/localtime || cat /etc/timezone", log="knob LOG", **_KERNEL
        )
        after = time.time()
        log_dir = next(iter(said.get("log", ())), None)
        if not (clock := re.fullmatch(r"(\d{9,10}) ([+-][01]\d[0-5]\d)", "".join(said.get("clock", ())))):
            return Basics(log_dir, None, None)
        # The reading lies somewhere in the time that the question took; claim no more skew than that proves.
        skew = max(int(clock[1]) - after, min(0.0, int(clock[1]) + 1 - before))
        kernel = _kernel_lines(int(clock[1]), said)
        name = "".join(said.get("zone", ())).rpartition("zoneinfo/")[2]
        with suppress(InputError):
            if datetime.fromtimestamp(int(clock[1]), parse_zone(name)).strftime("%z") == clock[2]:
                return Basics(log_dir, name, round(skew), kernel)
        return Basics(log_dir, clock[2], round(skew), kernel)

    def census(self, log_dir: str) -> str:
        """Slots too quiet to have logged, and who owns the jobs."""
        address = shlex.quote(f"{log_dir}/.startd_address")
        said = self._run(
            clock="date +%s",
            Slot=f'[ -s {address} ] && may_ask && $T condor_status -direct "$(head -1 {address})" '
            "-af Name State Activity EnteredCurrentActivity SlotType GlobalJobId RemoteOwner",
            Queued=f'[ "$(knob LOG)" = {shlex.quote(log_dir)} ] && [ -s "$(knob SCHEDD_ADDRESS_FILE)" ] && may_ask && '
            "$T condor_q -allusers -limit 10000 -af GlobalJobId Owner JobStatus EnteredCurrentStatus "
            "HoldReasonCode HoldReason",
        )
        stamp = "".join(said.get("clock", ()))
        return "".join(
            f"{stamp} {word} {line}\n" for word in ("Slot", "Queued") for line in said.get(word, ()) if stamp.isdigit()
        )

    def pool_hosts(self) -> list[str] | None:
        """None if the collector did not answer."""
        said = self._run(hosts="may_ask && $T condor_status -master -af Machine && echo .")
        names = said.get("hosts", [])
        return sorted(set(filter(is_safe_host, names))) if "." in names else None

    def _run(self, **commands: str) -> dict[str, list[str]]:
        """The script goes in on standard input, so the login shell, which may be csh, never parses it."""
        script = "".join(
            f"echo; echo '{_MARK}{name}'; {{ {command}; }} 2>/dev/null </dev/null\n"
            for name, command in commands.items()
        )
        data, deadline = b"", time.monotonic() + self._timeout
        with suppress(OSError, EOFError):
            pipe = self._connection.open("exec /bin/sh")
            try:
                pipe.settimeout(self._timeout)
                pipe.sendall(f"{_PRELUDE}{script}exit\n".encode(errors="replace"))
                while len(data) < _MOST_OUTPUT and time.monotonic() < deadline and (more := pipe.recv(1 << 16)):
                    data += more
            finally:
                pipe.close()
        sections = (section.split("\n") for section in clean(data[: data.rfind(b"\n") + 1]).split(_MARK)[1:])
        return {name: list(filter(None, lines)) for name, *lines in sections}


def _kernel_lines(now: int, said: dict[str, list[str]]) -> list[tuple[int, str]]:
    """Most hosts let only root read these."""
    uptime = "".join(said.get("uptime", ()))
    lines = (re.match(r"\[ *(\d+)\.\d+\].*", line) for line in said.get("kernel", ()))
    return [(now - int(uptime) + int(found[1]), found[0]) for found in lines if found and uptime.isdecimal()]
