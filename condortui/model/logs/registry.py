"""Every type of log that condortui knows. To add one, add an entry to `LOG_TYPES`.

A log that is not listed is still read, with only the common messages. Its name does not prove that a daemon writes it.
"""

from functools import lru_cache

from condortui.model.intake import CENSUS_FILE, KERNEL_FILE
from condortui.model.logs.event import CENSUS, COMMAND, EVENT_LOG, KERNEL, SYSTEMD
from condortui.model.logs.log_type import FoldName, Format, Lifetime, LogType, Prefix, Role

UNKNOWN_DAEMON = "daemon"
"""The writer of pasted lines that any daemon could have written."""

DAGMAN = "dagman"
"""It logs as a daemon does, but is a user's job."""

_OTHER_STOCK_DAEMONS = ("defrag", "gangliad", "had", "kbdd", "replication", "rooster")

_KERNEL_FILES = tuple(
    name + suffix for name in (KERNEL_FILE, "kern", "messages", "syslog", "journal") for suffix in ("", ".log", ".txt")
)

LOG_TYPES = (
    LogType(
        daemon="master",
        files=("MasterLog",),
        subsystem="MASTER",
        role=Role.ANY,
        lifetime=Lifetime.LONG_LIVED,
        catalogue="master",
        own_words=("restarting /", "Sending obituary", "Preen pid", "Daemons::"),
        essential=True,
    ),
    LogType(
        daemon="collector",
        files=("CollectorLog",),
        subsystem="COLLECTOR",
        role=Role.CENTRAL_MANAGER,
        lifetime=Lifetime.LONG_LIVED,
        catalogue="collector",
        own_words=("Got QUERY_", "Query info", r"\w+Ad *: (?:Inserting|Updating)", "Housekeeper"),
        essential=True,
    ),
    LogType(
        daemon="negotiator",
        files=("NegotiatorLog", "MatchLog"),
        subsystem="NEGOTIATOR",
        role=Role.CENTRAL_MANAGER,
        lifetime=Lifetime.LONG_LIVED,
        catalogue="negotiator",
        own_words=(r"Phase \d", "Negotiating with ", r"Request \d{5}", "Public ads include", "-+ Finished Negotiation"),
        fold=FoldName.NEGOTIATOR,
        essential=True,
    ),
    LogType(
        daemon="schedd",
        files=("SchedLog", "ScheddLog", "SchedAuditLog"),
        subsystem="SCHEDD",
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.LONG_LIVED,
        catalogue="schedd",
        own_words=(
            "Negotiating for ",
            "Sent ad to ",
            "Finished negotiating",
            "Out of (?:servers|jobs)",
            "Number of Active Workers",
            "TransferQueueManager",
            "Activity on stashed",
            "Rebuilt prioritized",
            r"match \(",
        ),
        fold=FoldName.SCHEDD,
        transfers_files=True,
        essential=True,
    ),
    LogType(
        daemon="shadow",
        files=("ShadowLog",),
        subsystem="SHADOW",
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.PER_JOB,
        catalogue="shadow",
        own_words=(r"Initializing a \w+ shadow",),
        fold=FoldName.SHADOW,
        prefix=Prefix.JOB_AND_PID,
        transfers_files=True,
        essential=True,
    ),
    LogType(
        daemon="startd",
        files=("StartLog", "StartdLog"),
        subsystem="STARTD",
        role=Role.EXECUTE_HOST,
        lifetime=Lifetime.LONG_LIVED,
        catalogue="startd",
        own_words=(
            r"(?:\w{0,30}slot|vm)\d[\d_]*(?:\[[\d.]+\])?: ",  # A slot's prefix: `slot1: ` or `slot1_3[35.0]: `.
            "State change: ",
            "Request accepted",
            "match_info called",
            "Called deactivate_claim",
            "Starter pid ",
        ),
        fold=FoldName.STARTD,
        prefix=Prefix.SLOT,
        essential=True,
    ),
    LogType(
        daemon="starter",
        files=("StarterLog",),
        subsystem="STARTER",
        role=Role.EXECUTE_HOST,
        lifetime=Lifetime.PER_JOB,
        catalogue="starter",
        own_words=("Submitting machine is", "About to exec ", "IWD: ", "Initialized IO Proxy", "All jobs have exited"),
        fold=FoldName.STARTER,
        transfers_files=True,
        essential=True,
        short_history=True,
    ),
    LogType(
        daemon="shared_port",
        files=("SharedPortLog",),
        subsystem="SHARED_PORT",
        role=Role.ANY,
        lifetime=Lifetime.LONG_LIVED,
        essential=True,
    ),
    LogType(
        daemon="jobrouter",
        files=("JobRouterLog",),
        subsystem="JOB_ROUTER",
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.LONG_LIVED,
        own_words=("JobRouter",),
    ),
    LogType(
        daemon="cred",
        files=("CredLog",),
        subsystem="CREDD",
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.LONG_LIVED,
    ),
    LogType(
        daemon=DAGMAN,
        files=("dagman.out",),
        subsystem="DAGMAN",
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.UNTRACKED,
        catalogue="dagman",
        own_words=("DAGMAN_[A-Z_]+ setting", "DAG status: ", "Event: ULOG_", r"Parsing \d+ dagfiles", "Dag contains"),
        fold=FoldName.DAGMAN,
    ),
    LogType(
        daemon="procd",
        files=("ProcLog",),
        subsystem="PROCD",
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
    ),
    LogType(
        daemon="preen",
        files=("PreenLog",),
        subsystem="PREEN",
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
    ),
    LogType(
        daemon="xferstats",
        files=("XferStatsLog",),
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
        short_history=True,
    ),
    LogType(
        daemon=UNKNOWN_DAEMON,
        files=("DaemonLog",),
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
    ),
    LogType(
        daemon=EVENT_LOG,
        files=("EventLog",),
        subsystem=None,
        role=Role.ACCESS_POINT,
        lifetime=Lifetime.UNTRACKED,
        catalogue="eventlog",
        fold=FoldName.EVENT_LOG,
        format=Format.JOB_EVENTS,
        essential=True,
    ),
    LogType(
        daemon=KERNEL,
        files=_KERNEL_FILES,
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
        catalogue="kernel",
        format=Format.LOOSE_LINES,
    ),
    LogType(
        daemon=SYSTEMD,
        files=("systemd journal",),
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
        catalogue="systemd",
        format=Format.LOOSE_LINES,
    ),
    LogType(
        daemon=COMMAND,
        files=("tool output",),
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
        catalogue="command",
        format=Format.LOOSE_LINES,
    ),
    LogType(
        daemon=CENSUS,
        files=(CENSUS_FILE,),
        subsystem=None,
        role=Role.ANY,
        lifetime=Lifetime.UNTRACKED,
        catalogue="census",
        fold=FoldName.CENSUS,
        format=Format.CENSUS,
    ),
)


@lru_cache(1024)
def log_type_of(daemon: str) -> LogType:
    """The entry for a daemon, by our name for it or by HTCondor's in lower case: `cred` or `credd`.

    A daemon that is not listed gets an entry that follows HTCondor's usual naming.
    """
    for log_type in LOG_TYPES:
        if daemon == log_type.daemon or (log_type.subsystem and daemon == log_type.subsystem.lower()):
            return log_type
    return LogType(
        daemon=daemon,
        files=(daemon.title().replace("_", "") + "Log",),
        subsystem=daemon.upper(),
        role=Role.ANY,
        lifetime=Lifetime.LONG_LIVED,
    )


def daemon_of_subsystem(name: str) -> str | None:
    """Our name for an entry of DAEMON_LIST. None for a name of the site's own, whose program we cannot know."""
    log_type = log_type_of(name.lower())
    return log_type.daemon if log_type in LOG_TYPES or log_type.daemon in _OTHER_STOCK_DAEMONS else None


def program_of(daemon: str) -> str:
    """What follows `condor_` in the name of its program."""
    return (log_type_of(daemon).subsystem or daemon).lower()
