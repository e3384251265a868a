"""An HTCondor-CE is a second HTCondor on a host, with its own queue, config, log folder and commands.

It is kept as a host of its own, under a name such as `ce1:condor-ce`, so that its jobs are never taken for others.
"""

import re
from pathlib import PurePosixPath

from condortui.model.advice import Command

CE_FOLDER = "condor-ce"
UNNAMED_CE = "HTCondor-CE"
"""The name of a CE whose host is not known."""

_CE_NAME = re.compile(rf"(?:(?P<machine>.+):{CE_FOLDER}|{UNNAMED_CE})\+*")  # A plus keeps namesakes apart.
_CE_CONFIG = "CONDOR_CONFIG=/etc/condor-ce/condor_config"
_HAVE_A_CE_FORM = {
    "config_val", "history", "hold", "off", "on", "ping", "q", "qedit", "reconfig", "release", "reschedule", "restart",
    "rm", "status", "submit", "version",
}  # fmt: skip


def is_ce_folder(path: str) -> bool:
    return PurePosixPath(path).name == CE_FOLDER


def ce_on(machine: str | None) -> str:
    return f"{machine}:{CE_FOLDER}" if machine else UNNAMED_CE


def is_ce(host: str | None) -> bool:
    return _CE_NAME.fullmatch(host or "") is not None


def machine_of_ce(host: str) -> str | None:
    found = _CE_NAME.fullmatch(host)
    return found["machine"] if found else None


def for_ce(command: Command) -> Command:
    """The command that does the same to a CE."""
    program = command.program
    arguments = [for_ce(word) if isinstance(word, Command) else word for word in command.arguments]
    tool = program.removeprefix("condor_")
    if program == "systemctl":
        return Command(program, *("condor-ce" if word == "condor" else word for word in arguments))
    if tool == program:
        return Command(program, *arguments)
    if tool in _HAVE_A_CE_FORM:
        return Command(f"condor_ce_{tool}", *arguments)
    return Command("env", _CE_CONFIG, program, *arguments)
