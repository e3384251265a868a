"""A host may run several schedds. The tools ask one of them unless told otherwise, and it goes by its host's name."""

import re
from posixpath import basename
from typing import NamedTuple

from condortui.model.host_config import HostConfig

_PROGRAM = "condor_schedd"
_OPTION = r"(?:^|[\s\"']){}\s+(?P<value>[^\s\"']+)"
_VARIABLE = r"(?i)_condor_{}=(?P<value>[^\s\"';]+)"


class OtherSchedd(NamedTuple):
    """One of the others."""

    full_name: str  # What `condor_q -name` takes: schedd2@ap1.example.org.
    entry: str  # In DAEMON_LIST.
    local_name: str  # The prefix of its own knobs.
    log_file: str

    @property
    def name(self) -> str:
        return self.full_name.partition("@")[0]


def other_schedds(config: HostConfig) -> list[OtherSchedd]:
    entries = (entry for entry in config.words("DAEMON_LIST") if entry.upper() != "SCHEDD")
    return [_other_schedd(entry, config) for entry in entries if basename(config.value(entry)) == _PROGRAM]


def schedd_id(host: str, name: str) -> str:
    """As it stands before the # in a job's id. `name` is empty for the host's usual schedd."""
    return f"{name}@{host}" if name else host


def _other_schedd(entry: str, config: HostConfig) -> OtherSchedd:
    arguments, environment = config.value(f"{entry}_ARGS"), config.value(f"{entry}_ENVIRONMENT")
    local_name = _found(_OPTION.format("-local-name"), arguments) or entry

    def own(knob: str) -> str:
        prefixed = config.value(f"SCHEDD.{local_name}.{knob}") or config.value(f"{local_name}.{knob}")
        return prefixed or _found(_VARIABLE.format(knob), environment)

    name = _found(_OPTION.format("-name"), arguments) or own("SCHEDD_NAME") or local_name.lower()
    full_name = name if "@" in name else f"{name}@{config.value('FULL_HOSTNAME')}"
    return OtherSchedd(full_name, entry, local_name, basename(own("SCHEDD_LOG") or config.value(f"{entry}_LOG")))


def _found(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found["value"] if found else ""
