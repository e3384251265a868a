"""What ties a knob or a line to a fault, other than that it came at about the same time."""

import re
from itertools import filterfalse
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.model.condor.host_config import Setting
from condortui.model.jobs.job import Ending
from condortui.pool.hosts.host import Host


class Governs(NamedTuple):
    """Knobs that govern a step, and the kinds of problem in which that step failed."""

    kinds: str
    knobs: str  # A pattern for the whole name.
    if_lines_say: str = ""  # A pattern, for kinds that cover many steps.


_NETWORK = r"""
    \w*NETWORK_\w+ | \w*CCB_\w+ | TCP_FORWARDING_HOST | \w*SHARED_PORT\w* | \w*(LOW|HIGH)PORT | BIND_ALL_INTERFACES
    | \w+_IPV[46] | NO_DNS | DEFAULT_DOMAIN_NAME | HOST_ALIAS | \w+_WITH_TCP | \w*TIMEOUT_MULTIPLIER | DAEMON_SOCKET_DIR
"""
_SECURITY = r"(SEC|AUTH|KERBEROS|SCITOKENS)_\w+ | TRUST_DOMAIN\w* | CERTIFICATE_MAPFILE | FS_\w+_DIR"
_ACCESS = r"(HOST)?(ALLOW|DENY)_\w+"
_COLLECTOR = r"CONDOR_HOST | COLLECTOR_\w+ | \w*UPDATE_INTERVAL | CLASSAD_LIFETIME | DAEMON_LIST | STARTD_NAME"
_JOBS_USER = r"\w*UID_DOMAIN | STARTER_ALLOW_RUNAS_OWNER | \w*SLOT\w*_USER | DEDICATED_EXECUTE_\w+"
_JOBS_SETTING = r"""
    USER_JOB_WRAPPER | \w*JOB_\w*ENVIRONMENT | \w*EXECUTE | MOUNT_\w+ | \w*CHROOT | \w*HOOK_\w+ | \w*CGROUP\w*
    | (SINGULARITY|DOCKER|CONTAINER|LVM|STARTER_RLIMIT)\w* | \w*_NAMESPACES | STARTER | JOB_TRANSFORM_\w+
"""
_RUN_FAILS = (
    "exec-failed black-hole host-fails-jobs batch-fails restart-loop starter-crash shadow-exception job-disconnected"
)
_FILE_FAILS = "job-held exec-failed transfer-failed"
_NOT_REACHED = "collector-unreachable host-missing no-negotiator connect-failed claim-failed match-timeout"

GOVERNS = (
    Governs(f"{_NOT_REACHED} name-resolution job-disconnected lease-expired", _NETWORK),
    Governs("authentication-failed host-missing claim-failed match-timeout", _SECURITY),
    Governs("host-missing claim-failed match-timeout", _ACCESS),
    Governs("collector-unreachable host-missing no-negotiator", _COLLECTOR),
    Governs("no-negotiator job-not-started match-timeout", r"NEGOTIATOR\w* | MATCH_TIMEOUT"),
    Governs("claim-failed", r"START | IS_OWNER | \w*CLAIM\w* | CONSUMPTION_\w+ | MODIFY_REQUEST_EXPR_\w+"),
    Governs("job-disconnected lease-expired shadow-exception", r"\w*LEASE\w* | \w*ALIVE\w*"),
    Governs("daemon-hung", r"\w*NOT_RESPONDING_\w+"),
    Governs("daemon-down", r"DAEMON_LIST | START_(MASTER|DAEMONS) | \w*DAEMON_SHUTDOWN\w* | CONDOR_IDS"),
    Governs("slots-missing", r"NUM_(CPUS|SLOTS\w*) | SLOT_TYPE_\w+ | MEMORY | RESERVED_\w+ | MACHINE_RESOURCE_\w+"),
    Governs("resources-lost", r"\w*MACHINE_RESOURCE_\w+ | GPU_DISCOVERY_\w+ | STARTD_DETECT_GPUS"),
    Governs("fd-exhaustion", r"\w*MAX_FILE_DESCRIPTORS"),
    Governs("transfer-failed", r"\w*TRANSFER\w*", r"(?i)plugin|queue|timed? ?out"),
    Governs(_RUN_FAILS, f"{_JOBS_USER} | {_JOBS_SETTING}"),
    Governs(_FILE_FAILS, _JOBS_USER, r"(Failed to open|Cannot access initial|Failed to execute).*Permission denied"),
    Governs(_FILE_FAILS, r"FILESYSTEM_DOMAIN", r"(Failed to open|Cannot access initial).*No such file"),
)
"""A knob here is a suspect only if it is new, or unlike that of hosts that work."""

ANY_KNOB_CAN_CAUSE = frozenset(
    f"{_RUN_FAILS} daemon-crash daemon-down daemon-hung host-missing no-negotiator slots-missing claim-failed "
    "match-timeout job-not-started transfer-failed".split()
)
"""For these no list could be complete, so it also counts that nothing has worked since a knob came."""

_ONLY_KEEPS_RECORDS = re.compile(r"\w*_DEBUG|(MAX|TRUNC)_\w*LOG\w*|EVENT_LOG\w*|MAX_HISTORY\w*|CONDOR_ADMIN")
_OF_ONE_DAEMON = re.compile(r"(?:NEGOTIATOR|SCHEDD|STARTD)(?=_)(?!_HOST)")
_A_KNOB = re.compile(r"(?<![\w/$(.-])[A-Z][A-Z0-9]*_\w+(?![\w/(-])")
_A_PATH_OR_ADDRESS = re.compile(r"(?<![\w/])(?:/[\w.-]+){2,}|\b\d+(?:\.\d+){3}\b|\b[\w.-]+:\d{2,5}\b")
_FOLDERS_FOR_EVERYTHING = ("LOCAL_DIR", "RELEASE_DIR", "ETC")
_WORD = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}|[A-Z][a-z]{3}")
_IN_MANY_LINES = re.compile(
    "condor|master|startd|starter|schedd|shadow|collector|negotiator|daemon|host|machine|slot|jobs|files?|names?"
    "|default|request|error|failed|with|from|time|user|start|list|type|status|claim|pool|allow"
)


def governs(setting: Setting, kind: str, lines: str) -> bool:
    knob = _plain_name(setting)
    return any(
        kind in row.kinds.split() and re.fullmatch(row.knobs, knob, re.VERBOSE) and re.search(row.if_lines_say, lines)
        for row in GOVERNS
    )


def can_break_things(setting: Setting, host: Host) -> bool:
    """A pool's hosts often share a file, of which each heeds only its own daemons' knobs."""
    name = _plain_name(setting)
    daemon = _OF_ONE_DAEMON.match(name)
    is_heeded = daemon is None or daemon[0].lower() in host.expected_daemons()
    return is_heeded and not _ONLY_KEEPS_RECORDS.fullmatch(name)


def knobs_in(lines: str) -> list[str]:
    """The words of HTCondor's that look like knobs."""
    return list(dict.fromkeys(_A_KNOB.findall(lines)))


def is_named_in(setting: Setting, lines: str) -> bool:
    """Whether the lines have its name, or a path or an address that is in its value."""
    return _plain_name(setting) in map(str.upper, knobs_in(lines)) or has_value_in(setting, lines)


def has_value_in(setting: Setting, lines: str) -> bool:
    if _plain_name(setting) in _FOLDERS_FOR_EVERYTHING:
        return False
    telling = _A_PATH_OR_ADDRESS.findall(setting.shown)
    return any(re.search(rf"(?<![\w.]){re.escape(part)}(?!\w)", lines) for part in telling)


def shared_words(setting: Setting, lines: str) -> int:
    """A log shortens words that a knob has in full, as with "auth" for AUTHENTICATION."""
    words = tuple(filterfalse(_IN_MANY_LINES.fullmatch, set(map(str.lower, _WORD.findall(lines)))))
    parts = filterfalse(_IN_MANY_LINES.fullmatch, set(_plain_name(setting).lower().split("_")))
    return sum(part.startswith(words) for part in parts)


def ran_a_job(host: str, since: float, until: float, scene: Scene) -> bool:
    """Whether a run that began on the host in that time did not fail. What was there is then not to blame."""
    runs = (run for runs in scene.pool.jobs.runs_on.get(host, {}).values() for run in runs)
    began = (run for run in runs if since < run.start < until and run.began and not run.exit_failed)
    return any(scene.went_well(run) or run.ending is Ending.VACATED for run in began)


def did_its_work(host: str, since: float, until: float, scene: Scene) -> bool:
    """As `ran_a_job`, for a host of any role."""
    jobs = (job for job in scene.pool.jobs.by_id.values() if host == job.schedd or host in scene.collectors)
    return ran_a_job(host, since, until, scene) or any(
        since < run.start < until and scene.went_well(run) for job in jobs for run in job.runs
    )


def _plain_name(setting: Setting) -> str:
    return setting.knob.rpartition(".")[2].upper()
