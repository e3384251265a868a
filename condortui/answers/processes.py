"""Asks which daemons run: of `ps` or, where other users' processes are hidden, of the master."""

import re
import shlex
from collections import defaultdict
from posixpath import basename

from condortui.answers.query import Query
from condortui.answers.rows import unexpected
from condortui.model.answer import Question, Reply, UnreadableReply
from condortui.model.condor.processes import ASK_THE_MASTER, Process, Processes

_OWNER = re.compile(r"owner (?P<uid>\d+)")
# A bundle may have only the effective uid.
_PROCESS = re.compile(
    r" *(?P<pid>\d+) +(?:(?P<real_uid>\d+) +)?(?P<uid>\d+)"
    r" +(?:(?:(?P<days>\d{1,5})-)?(?P<hours>\d\d):)?(?P<minutes>\d\d):(?P<seconds>\d\d)"
    r" +(?P<state>\S+) +(?P<program>\S.*)"
)
_MASTERS_VIEW = re.compile(r'(?P<daemon>[A-Z_0-9]+) = "(?P<state>[A-Za-z]+)"')
_MASTERS_PID = re.compile(r"(?P<daemon>[A-Z_0-9]+)_PID = (?P<pid>[1-9][0-9]*)")
_NO_MASTER = re.compile(r"cannot connect to <|Master <.* Exited with code|[Nn]o (?:master|address)")
_RUNS = ("Alive", "Hung", "Startup")
_SUSPENDED = ("T", "t")
_ZOMBIE = "Z"
_ROOT = "0"
_INIT = "1"


def processes_query(log_dir: str) -> Query:
    """Process 1 shows whether other users' processes are visible at all. If they are not, the master is asked."""
    owners = shlex.join([log_dir, f"{log_dir}/MasterLog"])
    return Query(
        Question.PROCESSES,
        "ps -A",
        "all=$($T ps -A -o pid= -o ruid= -o uid= -o etime= -o stat= -o comm=) && { "
        f"""ls -ldnL {owners} 2>/dev/null | awk '{{ print "owner", $3 }}'; """
        """printf '%s\\n' "$all" | awk '$1 == 1 || / condor_|\\/condor_/ && !/condor_(shadow|exec)/'; """
        f"""printf '%s\\n' "$all" | grep -q '^ *1 ' || $T {ASK_THE_MASTER} 2>&1; true; }}""",
    )


def processes(reply: Reply) -> Processes:
    lines = [line for line in reply.output.split("\n") if line.strip()]
    listed = [found for line in lines if (found := _PROCESS.fullmatch(line))]
    init = next((found for found in listed if found["pid"] == _INIT), None)
    if init is None:
        return _as_the_master_sees_them(lines)
    log_owners = {found["uid"] for line in lines if (found := _OWNER.fullmatch(line))}
    owners = {_ROOT, *log_owners}
    with_a_master = {found["uid"] for found in listed if _program(found) == "condor_master"}
    by_name: defaultdict[str, list[Process]] = defaultdict(list)
    said: dict[str, str] = {}
    for found in sorted(listed, key=_age, reverse=True):  # A daemon is older than the children that it forks.
        if not _program(found).startswith("condor_"):
            continue
        name, state = _program(found).removeprefix("condor_"), found["state"]
        words = f"{_program(found)} has pid {found['pid']}, uid {found['uid']} and state {state}"
        # A job, such as a glidein, can run programs of the same names. Only those that root or condor started count.
        if _started_by(found, with_a_master) not in owners:
            said.setdefault(name, f"{words}; there is none of root's or condor's")
        elif state.startswith(_ZOMBIE):
            said.setdefault(name, f"{words}, a zombie")
        else:
            if name not in by_name:
                said[name] = words
            user = None if found["uid"] in owners else found["uid"]
            by_name[name].append(Process(found["pid"], _age(found), state.startswith(_SUSPENDED), acts_as=user))
    running = {name: tuple(found) for name, found in by_name.items()}
    return Processes(running, _age(init), said, root_owns_the_logs=log_owners == {_ROOT})


def _program(found: re.Match[str]) -> str:
    return basename(found["program"].split()[0])


def _started_by(found: re.Match[str], with_a_master: set[str]) -> str:
    """The real uid. Where that is not given, a schedd is a user's own only if that user runs a master too."""
    has_borrowed_the_uid = _program(found) == "condor_schedd" and found["uid"] not in with_a_master
    return found["real_uid"] or (_ROOT if has_borrowed_the_uid else found["uid"])


def _age(found: re.Match[str]) -> float:
    hours = int(found["days"] or 0) * 24 + int(found["hours"] or 0)
    return (hours * 60 + int(found["minutes"])) * 60 + int(found["seconds"])


def _as_the_master_sees_them(lines: list[str]) -> Processes:
    """Seeing no process proves nothing here. That the master's port is closed is the second sign."""
    states = {found["daemon"].lower(): found for line in lines if (found := _MASTERS_VIEW.fullmatch(line))}
    pids = {found["daemon"].lower(): found["pid"] for line in lines if (found := _MASTERS_PID.fullmatch(line))}
    by_name = {
        name: (Process(pids.get(name, ""), None, is_hung=found["state"] == "Hung"),)
        for name, found in states.items()
        if found["state"] in _RUNS
    }
    if by_name:
        said = {name: found.group() for name, found in states.items()}
        return Processes(by_name, None, said, f"it lists only {', '.join(said).upper()}", asked_the_master=True)
    if complaint := next(filter(_NO_MASTER.match, lines), None):
        return Processes({}, None, {}, complaint, asked_the_master=True)
    others = [line for line in lines if not _OWNER.fullmatch(line) and not _PROCESS.fullmatch(line)]
    if others:
        raise unexpected(others[0])
    raise UnreadableReply("shows no other user's processes, and the master did not answer")
