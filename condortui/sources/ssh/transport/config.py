"""A host's settings, as OpenSSH itself resolves them: Include, Match and all."""

import getpass
import os
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, TimeoutExpired

from condortui.sources.ssh.transport.children import Children, kill
from condortui.sources.ssh.transport.connection import ConnectionStep, SshError
from condortui.sources.targets import is_safe_host, is_safe_user

DEFAULT_PORT = 22

_TOKEN = re.compile(r"%(?P<letter>.)|\$\{(?P<variable>\w+)\}")


@dataclass(frozen=True)
class SshConfig:
    alias: str  # The name that the user gave.
    options: dict[str, list[str]]  # The values of each option, by its name in lower case.
    connection_hash: str = "%C"  # The value of that token, if an option uses it.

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
        return int(self.get("port", str(DEFAULT_PORT)))

    @property
    def user(self) -> str:
        return self.get("user")

    def paths(self, option: str, split: bool = False) -> list[Path]:
        """`split` is for options that list several files on one line."""
        values = self.options.get(option, [])
        if split:
            values = [part for value in values for part in value.split()]
        return [Path(os.path.expanduser(self.expand(value))) for value in values if value != "none"]

    def expand(self, text: str) -> str:
        """Fills in tokens such as %h and ${HOME}, which `ssh -G` leaves in some values. Unknown ones stay."""
        own_name = socket.gethostname()
        own_short_name, _, _ = own_name.partition(".")
        letters = {
            "%": "%",
            "C": self.connection_hash,
            "d": os.path.expanduser("~"),
            "h": self.hostname,
            "i": str(os.getuid()),
            "j": self.get("proxyjump"),
            "k": self.get("hostkeyalias", self.alias),
            "l": own_name,
            "L": own_short_name,
            "n": self.alias,
            "p": str(self.port),
            "r": self.user,
            "u": getpass.getuser(),
        }

        def value_of(token: re.Match[str]) -> str:
            if token["letter"]:
                return letters.get(token["letter"], token.group())
            return os.environ.get(token["variable"], token.group())

        return _TOKEN.sub(value_of, text)


def ssh_command(file: str | None, host: str, user: str | None, *options: str) -> list[str]:
    """Every ssh that we run is built here, so no name from a log can become an option."""
    if not is_safe_host(host) or (user and not is_safe_user(user)):
        raise SshError(ConnectionStep.RESOLVE, "not a valid host or user name", retry=False)
    command = ["ssh"]
    if file:
        command += ["-F", file]
    if user:
        command += ["-l", user]
    return [*command, *options, "--", host]


def resolve(
    file: str | None, host: str, user: str | None, timeout: float, *options: str, children: Children
) -> SshConfig:
    values = _options(ssh_command(file, host, user, "-G", *options), timeout, children)
    if not any("%C" in value for listed in values.values() for value in listed):
        return SshConfig(host, values)
    # What goes into this hash depends on OpenSSH's version, so ssh works it out. It does so for ControlPath.
    command = ssh_command(file, host, user, "-G", "-o", "ControlPath=%C", *options)
    with_hash = SshConfig(host, _options(command, timeout, children))
    return SshConfig(host, values, with_hash.get("controlpath", "%C"))


def _options(command: list[str], timeout: float, children: Children) -> dict[str, list[str]]:
    try:
        ssh = children.start(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True, errors="replace")
    except FileNotFoundError:
        advice = "Install the OpenSSH client on this machine."
        raise SshError(ConnectionStep.RESOLVE, "the ssh program is not installed", advice, retry=False) from None
    with ssh:
        try:
            printed, complaint = ssh.communicate(timeout=timeout)
        except TimeoutExpired:
            kill(ssh)
            advice = "Check whether a `Match exec` command in your SSH config hangs."
            raise SshError(ConnectionStep.RESOLVE, f"`ssh -G` did not finish in {timeout:g} s", advice) from None
    if ssh.returncode != 0:
        first_line, _, _ = complaint.strip().partition("\n")
        raise SshError(ConnectionStep.RESOLVE, first_line, "Correct this in your SSH config.", retry=False)
    values: dict[str, list[str]] = {}
    for line in printed.splitlines():
        option, _, value = line.partition(" ")
        values.setdefault(option, []).append(value)
    return values
