"""A master may run a second schedd or startd under a local name. The usual one goes by its host's name."""

import posixpath
import re
from typing import NamedTuple

from condortui.model.condor.host_config import HostConfig
from condortui.model.logs.event import Log

_OPTION = r"""(?<![^\s"']){}\s+(?P<value>[\w.@-]+)"""
_VARIABLE = r"""(?i)_condor_{}=(?P<value>[^\s"';]+)"""


class LocalDaemon(NamedTuple):
    full_name: str  # What a tool's `-name` takes: schedd2@ap1.example.org.
    entry: str  # In DAEMON_LIST.
    local_name: str  # The prefix of its own knobs.
    log_path: str  # It may be relative to the host's log folder.

    @property
    def name(self) -> str:
        return self.full_name.rpartition("@")[0]


def local_daemons(config: HostConfig, subsystem: str) -> list[LocalDaemon]:
    """Of one subsystem, such as SCHEDD."""
    return [
        _local_daemon(entry, subsystem, config)
        for entry in config.words("DAEMON_LIST")
        if entry.upper() != subsystem and posixpath.basename(config.value(entry)) == f"condor_{subsystem.lower()}"
    ]


def schedd_id(host: str, name: str) -> str:
    """As it stands before the # in a job's id. `name` is empty for the host's usual schedd."""
    return f"{name}@{host}" if name else host


def log_of_schedd(schedd: LocalDaemon) -> str:
    """The name that its log is read under, wherever it is. This is also the one that HTCondor would give it."""
    return _usual_log(schedd.local_name)


def writes(schedd: LocalDaemon, log: Log) -> bool:
    return log.file in (log_of_schedd(schedd), posixpath.basename(schedd.log_path))


def _usual_log(local_name: str) -> str:
    return f"{local_name.title().replace('_', '')}Log"


def _local_daemon(entry: str, subsystem: str, config: HostConfig) -> LocalDaemon:
    arguments, environment = config.value(f"{entry}_ARGS"), config.value(f"{entry}_ENVIRONMENT")
    local_name = _found(_OPTION.format("-local-name"), arguments) or entry

    def own(knob: str) -> str:
        prefixed = config.value(f"{subsystem}.{local_name}.{knob}") or config.value(f"{local_name}.{knob}")
        return prefixed or _found(_VARIABLE.format(knob), environment)

    name = _found(_OPTION.format("-name"), arguments) or own(f"{subsystem}_NAME") or local_name
    full_name = name if "@" in name else f"{name}@{config.value('FULL_HOSTNAME')}"
    usual_log = posixpath.join(own("LOG"), _usual_log(local_name))
    return LocalDaemon(full_name, entry, local_name, own(f"{subsystem}_LOG") or usual_log)


def _found(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found["value"] if found else ""
