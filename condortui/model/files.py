"""The files of a log folder, by name."""

import re
from functools import lru_cache

from condortui.model.event import CENSUS, EVENT_LOG, KERNEL
from condortui.model.intake import CENSUS_FILE

FILES = {
    "master": "MasterLog",
    "collector": "CollectorLog",
    "negotiator": "NegotiatorLog",
    "schedd": "SchedLog",
    "shadow": "ShadowLog",
    "startd": "StartLog",
    "starter": "StarterLog",
    "shared_port": "SharedPortLog",
    EVENT_LOG: "EventLog",
}
_DAEMONS = {file: daemon for daemon, file in FILES.items()} | {
    "MatchLog": "negotiator",
    "ScheddLog": "schedd",
    "StartdLog": "startd",
}
_ROTATED = re.compile(r"(.+?)(?:\.(old)|[.-](\d{8}(?:T\d{6})?))?(\.gz|\.bz2|\.xz)?", re.DOTALL)
_NUMBERED = re.compile(r"((?!StarterLog).*(?:Log|\.log)|messages|syslog|dmesg)\.(\d{1,3})", re.DOTALL)
_DAEMON_LOG = re.compile(r"([A-Z][A-Za-z0-9]*Log)(?:\.[\w.@-]+)?")
_KERNEL_LOG = re.compile(r"(?:dmesg|kern|messages|syslog|journal)(?:\.log|\.txt)?")
_NEVER = re.compile(r"\.|ProcLog|core(?:\.|$)|job_queue|Accountant|.*(?:history|claim_id|Lock$|\.lock$|RestartReport)")


@lru_cache(65536)
def log_of(name: str) -> tuple[str, tuple[int, int]]:
    """The log that a file is part of, and its place in that log: oldest sorts first."""
    found = _ROTATED.fullmatch(name)
    assert found is not None  # Every part of the pattern is optional.
    base, old, stamp, packed = found.groups()
    if stamp:
        return base, (0, int(stamp.replace("T", "").ljust(14, "0")))
    if numbered := _NUMBERED.fullmatch(base):
        return numbered[1], (1, -int(numbered[2]))
    return base, (2 if old else 3, -bool(packed))


@lru_cache(65536)
def daemon_of(file: str) -> str | None:
    """Who writes a log of this name. None if only its content can say."""
    if file == CENSUS_FILE:
        return CENSUS
    if _KERNEL_LOG.fullmatch(file):
        return KERNEL
    if file.startswith("dprintf_failure."):
        return file.partition(".")[2].lower()
    if found := _DAEMON_LOG.fullmatch(file):
        return _DAEMONS.get(found[1]) or found[1].removesuffix("Log").lower()
    return None


def is_off_limits(name: str) -> bool:
    """Not logs, and some hold live secrets: never opened."""
    return _NEVER.match(name) is not None


def file_of(daemon: str) -> str:
    return FILES.get(daemon, f"{daemon.title().replace('_', '')}Log")
