"""The files of a log folder, by name."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from condortui.model.jobs.dag_files import LOG_SUFFIX
from condortui.model.logs.registry import DAGMAN, LOG_TYPES, log_type_of

FILES = {log_type.daemon: log_type.files[0] for log_type in LOG_TYPES if log_type.essential}
"""The usual file name of each essential log, by daemon."""

MATCH_LOG = "MatchLog"

_SECOND_LOGS = (MATCH_LOG, "SchedAuditLog")  # Whatever these tell of a fault is in their daemon's own log too.

_DAEMONS = {file: log_type.daemon for log_type in LOG_TYPES for file in log_type.files}

# StartLog.old, StartLog.20261225T010000 or kern.log-20261225, each perhaps compressed.
_ROTATED = re.compile(
    r"(?P<log>.+?)(?:\.(?P<old>old)|[.-](?P<date>\d{8}(?:T\d{6})?))?(?P<compressed>\.gz|\.bz2|\.xz)?", re.DOTALL
)
# logrotate's StartLog.1, or HTCondor's EventLog.1. The number in StarterLog.1 is part of the log's own name.
_NUMBERED = re.compile(r"(?P<log>(?!StarterLog).*(?:[Ll]og|[Ee]vents)|messages|dmesg)\.(?P<number>\d{1,3})", re.DOTALL)
# HTCondor's own dates have a time after them, and logrotate puts a dash before its dates.
_NAMED_FOR_A_CLUSTER = re.compile(r"StarterLog\.\d+")
# StartLog, or StarterLog.slot1_3.
_DAEMON_LOG = re.compile(r"(?P<name>[A-Z][A-Za-z0-9]*Log)(?:\.[\w.@-]+)?")
# A daemon that cannot write its log leaves a note in dprintf_failure.STARTD, or the like.
_DPRINTF_FAILURE = "dprintf_failure."
_OFF_LIMITS = re.compile(
    r"\.|ProcLog|core(?:\.|$)|job_queue|Accountant|ShadowReconnectLog|.*(?:history|claim_id|Lock$|\.lock$|RestartReport)"
)


class _Age(IntEnum):
    """The ways in which a log's files are named, from oldest to newest."""

    DATED = 0
    NUMBERED = 1
    OLD = 2
    CURRENT = 3


class LogPart(NamedTuple):
    log: str
    order: tuple[int, int]  # A key that sorts the files of one log from oldest to newest.


@lru_cache(65536)
def log_of(name: str) -> LogPart:
    """The log that a file is part of, and its place in that log."""
    found = _ROTATED.fullmatch(name)
    assert found is not None  # Every part of the pattern after the name is optional.
    if found["date"] and not _NAMED_FOR_A_CLUSTER.fullmatch(name.removesuffix(found["compressed"] or "")):
        day, _, time = found["date"].partition("T")
        return LogPart(found["log"], (_Age.DATED, int(day + (time or "000000"))))
    log = f"{found['log']}.{found['date']}" if found["date"] else found["log"]
    if numbered := _NUMBERED.fullmatch(log):
        return LogPart(numbered["log"], (_Age.NUMBERED, -int(numbered["number"])))
    age = _Age.OLD if found["old"] else _Age.CURRENT
    compressed_first = -1 if found["compressed"] else 0
    return LogPart(log, (age, compressed_first))


@lru_cache(65536)
def daemon_of(file: str) -> str | None:
    """Who writes a log of this name. None if only its content can say."""
    if file in _DAEMONS:
        return _DAEMONS[file]
    if file.endswith(LOG_SUFFIX):
        return DAGMAN
    if file.startswith(_DPRINTF_FAILURE):
        return file.removeprefix(_DPRINTF_FAILURE).lower()
    if found := _DAEMON_LOG.fullmatch(file):
        return _DAEMONS.get(found["name"], found["name"].removesuffix("Log").lower())
    return None


def is_main_log(log: str) -> bool:
    """Whether a host cannot be called well without this log."""
    daemon = daemon_of(log)
    if daemon is None or log in _SECOND_LOGS or log.startswith(_DPRINTF_FAILURE):
        return False
    return log_type_of(daemon).essential


def is_off_limits(name: str) -> bool:
    """Whether a file must never be opened. These are not logs, and some hold live secrets."""
    return _OFF_LIMITS.match(name) is not None


def file_of(daemon: str) -> str:
    """The usual name of a daemon's log."""
    return log_type_of(daemon).files[0]


def subsystem_of(daemon: str) -> str:
    """A daemon's name in HTCondor's config, such as `JOB_ROUTER` for `jobrouter`."""
    return log_type_of(daemon).subsystem or daemon.upper()
