"""Asks a host for its clock, log folder and kernel lines. All are optional: an SFTP-only account answers none."""

import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from condortui.model.intake import InputError
from condortui.model.logs.zones import parse_zone
from condortui.model.settings import MIB
from condortui.sources.secrets.secrets import clean
from condortui.sources.ssh.transport.connection import Connection

_MARK = "@@condortui "  # The script prints this, and a command's name, before the output of each command.
_MOST_OUTPUT = 16 * MIB
_RECEIVE_SIZE = 64 * 1024

# $T runs a command with a time limit, if the host has `timeout`.
_PRELUDE = "T=; command -v timeout >/dev/null && T='timeout 5'\n"

_CLOCK = re.compile(r"(?P<epoch>\d{9,10}) (?P<offset>[+-][01]\d[0-5]\d)")
_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:[/\\]")
_KERNEL_LINE = re.compile(r"\[ *(?P<since_boot>\d+)\.\d+\].*")


class KernelLine(NamedTuple):
    epoch: int
    text: str


@dataclass(frozen=True)
class Basics:
    log_dir: str | None
    zone: str | None
    skew: float | None  # Seconds that the host's clock is ahead of ours.
    kernel: Sequence[KernelLine] = ()  # Only the lines about HTCondor.
    has_shell: bool = True


class _Output:
    """The lines that each command of a script printed, by the command's name."""

    def __init__(self, text: str, is_late: bool) -> None:
        self.is_late = is_late  # We stopped waiting for the rest.
        self._lines: dict[str, list[str]] = {}
        _login_banner, *sections = text.split(_MARK)
        for section in sections:
            name, *lines = section.split("\n")
            self._lines[name] = [line for line in lines if line]

    def lines(self, name: str) -> list[str]:
        return self._lines.get(name, [])

    def text(self, name: str) -> str:
        return "".join(self.lines(name))


class Questions:
    def __init__(self, connection: Connection, timeout: float) -> None:
        self._connection = connection
        self._timeout = timeout

    def basics(self) -> Basics:
        asked_at = time.time()
        output = self._run(
            clock="date '+%s %z'",
            zone="readlink /etc/localtime || cat /etc/timezone",
            log="$T condor_config_val LOG",
            uptime="cut -d. -f1 /proc/uptime",
            kernel="dmesg | grep condor_ | tail -n 200",
        )
        answered_at = time.time()
        log_dir = next((line for line in output.lines("log") if _ABSOLUTE_PATH.match(line)), None)
        clock = _CLOCK.fullmatch(output.text("clock"))
        if clock is None:
            # Any shell can tell the time. But a login that is only slow must still be asked, and be seen not to answer.
            return Basics(log_dir, zone=None, skew=None, has_shell=output.is_late)
        host_time = int(clock["epoch"])
        return Basics(
            log_dir,
            zone=_zone(output.text("zone"), clock["offset"], host_time),
            skew=round(_proven_skew(host_time, asked_at, answered_at)),
            kernel=_kernel_lines(host_time, output),
        )

    def _run(self, **commands: str) -> _Output:
        """The script goes in on standard input, so the login shell, which may be csh, never parses it."""
        script = _PRELUDE
        for name, command in commands.items():
            script += f"echo; echo '{_MARK}{name}'; {{ {command}; }} 2>/dev/null </dev/null\n"
        script += "exit\n"
        data = b""
        deadline = time.monotonic() + self._timeout
        is_late = False
        try:
            with closing(self._connection.open("exec /bin/sh")) as pipe:
                pipe.settimeout(self._timeout)
                pipe.sendall(script.encode(errors="replace"))
                while len(data) < _MOST_OUTPUT and (more := pipe.recv(_RECEIVE_SIZE)):
                    data += more
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (OSError, EOFError) as error:
            is_late = isinstance(error, TimeoutError)
        whole_lines = data[: data.rfind(b"\n") + 1]
        return _Output(clean(whole_lines), is_late)


def _proven_skew(host_time: int, asked_at: float, answered_at: float) -> float:
    """The smallest skew that fits. The host read its clock at some time between the question and the answer."""
    if host_time > answered_at:
        return host_time - answered_at
    latest_host_time = host_time + 1  # `date` drops the fraction of the second.
    if latest_host_time < asked_at:
        return latest_host_time - asked_at
    return 0.0


def _zone(zone_file: str, offset: str, host_time: int) -> str:
    """The zone's name if it agrees with the offset that `date` printed. If not, that offset."""
    _, _, name = zone_file.rpartition("zoneinfo/")
    try:
        offset_of_name = datetime.fromtimestamp(host_time, parse_zone(name)).strftime("%z")
    except InputError:
        return offset
    return name if offset_of_name == offset else offset


def _kernel_lines(host_time: int, output: _Output) -> list[KernelLine]:
    """This is often empty, because most hosts let only root read the kernel log."""
    uptime = output.text("uptime")
    if not uptime.isdecimal():
        return []
    boot_time = host_time - int(uptime)
    lines = []
    for line in output.lines("kernel"):
        if found := _KERNEL_LINE.match(line):
            lines.append(KernelLine(boot_time + int(found["since_boot"]), found.group()))
    return lines
