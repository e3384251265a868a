"""Every command that is ever run on a host to ask how things are. All only read. docs/ssh.md lists them.

A daemon is asked only from its own host, because a query from elsewhere may fail and land in the logs that we diagnose.
"""

import shlex
from typing import NamedTuple

from condortui.model.ads import AdType
from condortui.model.answer import Question

HISTORY_JOBS = 2000
"""The most jobs that are taken from a schedd's history at once."""


class Query(NamedTuple):
    question: Question
    shown: str  # The command as a person would type it.
    script: str  # What `sh` runs. $T limits a command's time.
    columns: tuple[str, ...] = ()
    subject: str = ""


_JOB_ATTRIBUTES = (
    "ClusterId", "ProcId", "Owner", "JobStatus", "EnteredCurrentStatus", "QDate", "JobUniverse", "Cmd", "Args",
    "Arguments", "RequestCpus", "RequestMemory", "RequestDisk", "RequestGPUs", "Requirements", "AutoClusterId",
    "RemoteHost", "LastRemoteHost", "NumJobStarts", "HoldReason", "HoldReasonCode", "HoldReasonSubCode", "RemoveReason",
    "DeferralTime", "JobCoolDownExpiration", "LastRejMatchReason",
    "ExitCode", "ExitSignal", "DAGManJobId", "DAGNodeName", "GridResource", "GridResourceUnavailableTime",
    "DagFolder", "DAG_NodesTotal", "DAG_NodesDone", "DAG_NodesFailed", "AcctGroup", "ConcurrencyLimits",
    "DAG_Status", "MemoryUsage", "ResidentSetSize", "DiskUsage", "VacateReason",
)  # fmt: skip
_POOL_ATTRIBUTES = (
    "MyType", "Name", "Machine", "LastHeardFrom", "DaemonStartTime", "IsTransient", "State", "Activity",
    "EnteredCurrentActivity", "SlotType", "GlobalJobId", "RemoteOwner", "Cpus", "Memory", "GPUs", "TotalSlotCpus",
    "TotalSlotMemory", "TotalSlotGPUs", "TotalLoadAvg", "DrainReason", "SlotBrokenReason",
)  # fmt: skip
_FACTORY_ATTRIBUTES = (
    "ClusterId", "Owner", "QDate", "TotalSubmitProcs", "JobMaterializeNextProcId", "JobMaterializePaused",
    "JobMaterializePauseReason",
)  # fmt: skip
# These columns are expressions, because we want the text of the attribute or a mix of several.
_EXPRESSIONS = {
    "Requirements": "ifThenElse(JobStatus == 1, unparse(Requirements), undefined)",
    "DagFolder": "ifThenElse(JobUniverse == 7, Iwd, undefined)",
    "IsTransient": "Offline =?= true || Absent =?= true || IS_GLIDEIN =?= true || GLIDEIN_Site =!= undefined",
}

# Of the defaults, only these are wanted. The rest would make the reply 25 times as long.
_WANTED_DEFAULTS = (
    "DAEMON_LIST|LOG|[A-Z_]+_LOG|DEBUG_TIME_FORMAT|COLLECTOR_HOST|CONDOR_HOST|(MASTER_)?UPDATE_INTERVAL|"
    "(SCHEDD|NEGOTIATOR)_INTERVAL|START|EXECUTE|SPOOL|SHARED_PORT_PORT|FULL_HOSTNAME"
)
_KEEP_WANTED = (
    # A value of several lines stands between `KNOB @=end` and `@end`. It is joined into one line, as is its raw form.
    'raw && /^ #     / { $1 = ""; raw = raw $0; next } '
    'raw { print raw; raw = "" } END { if (raw) print raw } '
    'keep && long && /^ # raw: / { raw = " # raw:"; next } '
    '/^[^ #]/ && $2 ~ /^@=/ { name = $1; knob = name " ="; long = inside = 1; next } '
    "inside && /^@/ { inside = 0; next } "
    'inside { $1 = $1; knob = knob " " $0; next } '
    "/^[^ #]/ { knob = $0; name = $1; long = 0; next } "
    f"/^ # at: / {{ keep = $0 !~ /^ # at: </ || name ~ /^({_WANTED_DEFAULTS})$/; if (keep) print knob }} "
    "keep && (/^ # at: / || /^ # raw: /)"
)


def processes(log_dir: str) -> Query:
    """Process 1 shows whether other users' processes are visible at all. If they are not, the master is asked."""
    owners = shlex.join([log_dir, f"{log_dir}/MasterLog"])
    return Query(
        Question.PROCESSES,
        "ps -A",
        "all=$($T ps -A -o pid= -o uid= -o etime= -o stat= -o comm=) && { "
        f"""ls -ldnL {owners} 2>/dev/null | awk '{{ print "owner", $3 }}'; """
        """printf '%s\\n' "$all" | awk '$1 == 1 || $5 ~ /(^|\\/)condor_/ && $5 !~ /condor_(shadow|exec)/'; """
        """printf '%s\\n' "$all" | grep -q '^ *1 ' || $T condor_who -quick 2>&1; true; }""",
    )


def config() -> Query:
    return Query(
        Question.CONFIG,
        "condor_config_val -verbose -dump",
        "all=$($T condor_config_val -verbose -dump -expand) && { "
        f"""printf '%s\\n' "$all" | awk {shlex.quote(_KEEP_WANTED)}; """
        "$T condor_config_val -config 2>/dev/null | while read -r file; do "
        """[ -f "$file" ] && echo "# changed $(date -r "$file" +%s) $file"; done; """
        """for folder in $($T condor_config_val LOCAL_CONFIG_DIR | tr , ' '); do for file in "$folder"/*; do """
        """[ -f "$file" ] && [ ! -r "$file" ] && echo "# unreadable $file"; done; done; true; }"""
        # HTCondor says the same of a file that is missing and of one that only root may read. ls tells them apart.
        """ || { status=$?; [ $status = 1 ] && $T condor_config_val LOG 2>&1 | """
        """sed -n 's/^ERROR: Can.t read config source //p' | """
        """while read -r file; do LC_ALL=C ls -d -- "$file" >/dev/null; done; (exit $status); }""",
    )


def collector() -> Query:
    types = " || ".join(f'MyType == "{ad_type}"' for ad_type in AdType)
    return _ads(Question.COLLECTOR, "condor_status -any", f"-constraint {shlex.quote(types)}", _POOL_ATTRIBUTES)


def startd(log_dir: str) -> Query:
    address = f'"$(head -1 {shlex.quote(f"{log_dir}/.startd_address")})"'
    return _ads(Question.STARTD, "condor_status -direct", address, _POOL_ATTRIBUTES)


def queue() -> Query:
    return _ads(Question.QUEUE, "condor_q -allusers", "-stream-results", _JOB_ATTRIBUTES)


def factories() -> Query:
    return _ads(Question.FACTORIES, "condor_q -allusers -factory", "", _FACTORY_ATTRIBUTES)


def history(since: float) -> Query:
    """The jobs that left the queue since then, by the host's clock."""
    options = f"-match {HISTORY_JOBS} -since 'EnteredCurrentStatus < {since:.0f}'"
    return _ads(Question.HISTORY, "condor_history", options, _JOB_ATTRIBUTES)


def _ads(question: Question, shown: str, options: str, columns: tuple[str, ...]) -> Query:
    """With `-af:Vt` each ad starts a line, with tabs between its values and with its strings quoted."""
    wanted = shlex.join(_EXPRESSIONS.get(column, column) for column in columns)
    return Query(question, shown, f"$T {shown} {options} -af:Vt {wanted}", columns)
