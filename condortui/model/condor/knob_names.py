"""Tells the knobs that HTCondor defines from a site's own, which may hold anything."""

import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

SUBSYSTEMS = frozenset(
    """MASTER COLLECTOR NEGOTIATOR SCHEDD SHADOW STARTD STARTER SHARED_PORT JOB_ROUTER CREDD DAGMAN PROCD PREEN DEFRAG
    GANGLIAD GRIDMANAGER HAD REPLICATION KBDD ROOSTER TOOL SUBMIT DEFAULT ALL CREDMON_OAUTH CREDMON_KRB VIEW_SERVER
    C_GAHP ADSTASH""".split()  # noqa: SIM905
)

_LEVEL = (
    "(?:DEFAULT|CLIENT|READ|WRITE|ADMINISTRATOR|OWNER|CONFIG|DAEMON|NEGOTIATOR|ADVERTISE(?:_(?:MASTER|STARTD|SCHEDD))?)"
)
_NAME = r"(?P<name>[\w.-]+?)"
_DAEMON = r"(?P<daemon>\w+?)"
# HTCondor makes these knobs' names from a level of access, a number, a daemon, or a name that the site has chosen.
_FAMILIES = tuple(
    re.compile(family, re.IGNORECASE)
    for family in (
        rf"SEC_{_LEVEL}_(?:AUTHENTICATION(?:_METHODS|_TIMEOUT)?|ENCRYPTION|INTEGRITY|NEGOTIATION|CRYPTO_METHODS"
        r"|SESSION_(?:DURATION|LEASE))",
        rf"(?:(?:HOST)?(?:ALLOW|DENY)|SETTABLE_ATTRS)_{_LEVEL}(?:_{_DAEMON})?",
        r"(?:NUM_SLOTS|SLOT)_TYPE_\d+(?:_PARTITIONABLE|_BACKFILL|_NAME_PREFIX)?|SLOT\d+_(?:USER|CPU_AFFINITY)",
        r"(?:APPEND_(?:REQ|RANK)|DEFAULT_RANK|(?:WANT_)?SUSPEND|WANT_VACATE|CONTINUE|PREEMPT|KILL)_(?:VANILLA|VM)",
        rf"(?:MAX_NUM_|MAX_|TRUNC_)?{_DAEMON}_(?:AUDIT_|MATCH_|STATS_)?LOG(?:_ON_OPEN|_KEEP_OPEN)?",
        rf"(?:SYSTEM_)?{_DAEMON}_(?:DEBUG|LOCK|ATTRS|EXPRS|ARGS|ENVIRONMENT|NAME|USERID|ADMIN_EMAIL|(?:SUPER_)?ADDRESS_FILE"
        r"|DAEMON_AD_FILE|MAX_FILE_DESCRIPTORS|NOT_RESPONDING_TIMEOUT|TIMEOUT_MULTIPLIER|CLASSAD_USER_MAP_NAMES)",
        rf"MASTER_{_DAEMON}_(?:CONTROLLER|BACKOFF_(?:CEILING|CONSTANT|FACTOR)|RECOVER_FACTOR)",
        rf"HA_{_DAEMON}_(?:LOCK_HOLD_TIME|LOCK_URL|POLL_PERIOD)",
        rf"(?:(?:STARTD|SCHEDD)_CRON|BENCHMARKS)_{_NAME}_(?:ARGS|CONDITION|CWD|ENV|EXECUTABLE|JOB_LOAD|KILL|METRICS|MODE"
        r"|PERIOD|PREFIX|RECONFIG|RECONFIG_RERUN|SLOTS)",
        rf"{_NAME}_HOOK_(?:EVICT_CLAIM|FETCH_WORK|JOB_(?:CLEANUP|EXIT|FINALIZE)|REPLY_(?:CLAIM|FETCH)|TRANSLATE_JOB"
        r"|(?:SHADOW_)?PREPARE_JOB(?:_BEFORE_TRANSFER)?|UPDATE_JOB_INFO)(?:_ARGS|_TIMEOUT)?",
        rf"(?:SYSTEM_PERIODIC_(?:HOLD|RELEASE|REMOVE|VACATE)(?:_REASON|_SUBCODE)?|SUBMIT_REQUIREMENT)_{_NAME}"
        r"(?:_REASON|_SUBCODE|_IS_WARNING)?",
        rf"GROUP_(?:QUOTA(?:_DYNAMIC)?|ACCEPT_SURPLUS|AUTOREGROUP|PRIO_FACTOR)_{_NAME}",
        r"(?:JOB_TRANSFORM|JOB_ROUTER_(?:ROUTE|TRANSFORM)|(?:OFFLINE_)?MACHINE_RESOURCE(?:_INVENTORY)?|CONSUMPTION"
        r"|CONCURRENCY_LIMIT_DEFAULT|CLASSAD_USER_MAPFILE|MASTER_SHUTDOWN|SCHEDD_ROUND_ATTR"
        rf"|STATISTICS_WINDOW_(?:QUANTUM|SECONDS)|DOCKER_VOLUME_DIR)_{_NAME}(?:_MOUNT_IF)?",
        r"(?:JOB_DEFAULT_REQUEST|MODIFY_REQUEST_EXPR_REQUEST|ENVIRONMENT_FOR_ASSIGNED)(?P<name>[A-Z]+)",
        rf"{_NAME}_(?:CLIENT_SECRET_FILE|TEST_URL|(?P<limit>LIMIT))",
    )
)
# As in STARTD.START, SCHEDD.SCHEDD2.SPOOL or SLOT1_START.
_PREFIX = re.compile(r"\w+\.|SLOT(?:_TYPE_)?\d+_", re.IGNORECASE)
_NUMBER = re.compile(r"[\d.]{0,9}")


@cache
def fixed_knobs() -> frozenset[str]:
    """In upper case. `scripts/htcondor_words.py` makes the list."""
    return frozenset(files(__package__).joinpath("htcondor_knobs.txt").read_text().split())


def spellings(knob: str) -> list[str]:
    """The knob in upper case, and the same without each of its prefixes."""
    names = [knob.upper()]
    while prefix := _PREFIX.match(names[-1]):
        names.append(names[-1][prefix.end() :])
    return names


def is_defined(knob: str, value: str = "", daemons: Collection[str] = ()) -> bool:
    """`daemons` are those of DAEMON_LIST. Any name may be a concurrency limit's, so that counts only with a number."""
    for name in spellings(knob):
        if name in fixed_knobs() or name in daemons:
            return True
        for family in filter(None, (family.fullmatch(name) for family in _FAMILIES)):
            daemon, is_a_limit = family.groupdict().get("daemon"), family.groupdict().get("limit")
            if (not daemon or daemon in SUBSYSTEMS or daemon in daemons) and (
                not is_a_limit or _NUMBER.fullmatch(value)
            ):
                return True
    return False


def chosen_part(knob: str) -> tuple[int, int] | None:
    """Where the name that the site chose stands in a knob of a family. It is empty if the family has none."""
    for family in _FAMILIES:
        if found := family.fullmatch(knob):
            spans = (found.span(group) for group in ("name", "daemon") if found.groupdict().get(group))
            return next(spans, (0, 0))
    return None
