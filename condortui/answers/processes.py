"""Asks which daemons run: of `ps` or, where other users' processes are hidden, of the master."""

import re
import shlex
from collections import defaultdict
from posixpath import basename

from condortui.answers.query import Query
from condortui.answers.rows import unexpected
from condortui.model.answer import Question, Reply, UnreadableReply
from condortui.model.processes import Process, Processes

_OWNER = re.compile(r"owner (?P<uid>\d+)")
_PROCESS = re.compile(
    r" *(?P<pid>\d+) +(?P<uid>\d+) +(?:(?:(?P<days>\d{1,5})-)?(?P<hours>\d\d):)?(?P<minutes>\d\d):(?P<seconds>\d\d)"
    r" +(?P<state>\S+) +(?P<program>\S.*)"
)
_MASTERS_VIEW = re.compile(r'(?P<daemon>[A-Z_0-9]+) = "(?P<state>Alive|Hung|Startup)"')
_NO_MASTER = re.compile(r"cannot connect to <|Master <.* Exited with code|[Nn]o (?:master|address)")
_ROOT = "0"
_INIT = "1"


def processes_query(log_dir: str) -> Query:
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


def processes(reply: Reply) -> Processes:
    lines = [line for line in reply.output.split("\n") if line.strip()]
    listed = [found for line in lines if (found := _PROCESS.fullmatch(line))]
    init = next((found for found in listed if found["pid"] == _INIT), None)
    if init is None:
        return _as_the_master_sees_them(lines)
    # A job, such as a glidein, can run programs of the same names. Only root's and condor's own count.
    log_owners = {found["uid"] for line in lines if (found := _OWNER.fullmatch(line))}
    owners = {_ROOT, *log_owners}
    by_name: defaultdict[str, list[Process]] = defaultdict(list)
    for found in listed:
        program, is_zombie = basename(found["program"].split()[0]), found["state"].startswith("Z")
        if program.startswith("condor_") and found["uid"] in owners and not is_zombie:
            process = Process(found["pid"], _age(found), is_frozen=found["state"].startswith("T"))
            by_name[program.removeprefix("condor_")].append(process)
    running = {name: tuple(found) for name, found in by_name.items()}
    return Processes(running, uptime=_age(init), root_owns_the_logs=log_owners == {_ROOT})


def _age(found: re.Match[str]) -> float:
    hours = int(found["days"] or 0) * 24 + int(found["hours"] or 0)
    return (hours * 60 + int(found["minutes"])) * 60 + int(found["seconds"])


def _as_the_master_sees_them(lines: list[str]) -> Processes:
    """Seeing no process proves nothing here. That the master's port is closed is the second sign."""
    states = [found for line in lines if (found := _MASTERS_VIEW.fullmatch(line))]
    if states:
        by_name = {found["daemon"].lower(): (Process("", None, found["state"] == "Hung"),) for found in states}
        return Processes(by_name, uptime=None)
    if any(_NO_MASTER.match(line) for line in lines):
        return Processes({}, uptime=None)
    others = [line for line in lines if not _OWNER.fullmatch(line) and not _PROCESS.fullmatch(line)]
    if others:
        raise unexpected(others[0])
    raise UnreadableReply("shows no other user's processes, and the master did not answer")
