"""A host's settings, as OpenSSH itself resolves them: Include, Match and all."""

import getpass
import os
import re
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from condortui.sources.ssh.connection import SshError
from condortui.sources.targets import is_safe_host, is_safe_user


@dataclass(frozen=True)
class SshConfig:
    alias: str
    options: dict[str, list[str]]

    def get(self, option: str, default: str = "") -> str:
        value = self.options.get(option, [default])[0]
        return default if value == "none" else value

    def is_on(self, option: str) -> bool:
        return self.get(option) in ("yes", "true", "unbound", "host-bound")

    @property
    def hostname(self) -> str:
        return self.get("hostname")

    @property
    def port(self) -> int:
        return int(self.get("port", "22"))

    @property
    def user(self) -> str:
        return self.get("user")

    def paths(self, option: str, split: bool = False) -> list[Path]:
        values = [part for value in self.options.get(option, ()) for part in (value.split() if split else [value])]
        return [Path(os.path.expanduser(self.expand(value))) for value in values if value != "none"]

    def expand(self, text: str) -> str:
        """`ssh -G` leaves tokens in some values."""
        tokens = {
            "%": "%", "h": self.hostname, "n": self.alias, "p": str(self.port), "r": self.user, "u": getpass.getuser(),
            "d": os.path.expanduser("~"), "i": str(os.getuid()), "k": self.get("hostkeyalias", self.alias),
            "l": socket.gethostname(), "L": socket.gethostname().partition(".")[0],
        }  # fmt: skip
        return re.sub(
            r"%(.)|\$\{(\w+)\}", lambda m: tokens.get(m[1], m[0]) if m[1] else os.environ.get(m[2], m[0]), text
        )


def ssh_command(file: str | None, host: str, user: str | None, *options: str) -> list[str]:
    """Every ssh that we run is built here, so no name from a log can become an option."""
    if not is_safe_host(host) or (user and not is_safe_user(user)):
        raise SshError("resolve", "not a valid host or user name", retry=False)
    return ["ssh", *(["-F", file] if file else []), *(["-l", user] if user else []), *options, "--", host]


def resolve(file: str | None, host: str, user: str | None, timeout: float, *options: str) -> SshConfig:
    command = ssh_command(file, host, user, "-G", *options)
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=timeout, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        raise SshError(
            "resolve", "the ssh program is not installed", "Install OpenSSH's client.", retry=False
        ) from None
    except subprocess.TimeoutExpired:
        raise SshError("resolve", "ssh -G did not answer", "Check any `Match exec` in your SSH config.") from None
    if run.returncode:
        raise SshError("resolve", run.stderr.strip().partition("\n")[0], "Mend your SSH config.", retry=False)
    values: dict[str, list[str]] = {}
    for line in run.stdout.splitlines():
        option, _, value = line.partition(" ")
        values.setdefault(option, []).append(value)
    return SshConfig(host, values)
