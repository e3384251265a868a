"""MasterLog."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import ERROR, PID

_THE_DAEMON = rf"The (?P<daemon>[A-Z][A-Z_0-9]*) \(pid {PID}\)"

# fmt: off
MESSAGES = (
    Message(Kind.DAEMON_SPAWNED, rf'Started (?:DaemonCore )?process "[^"\n]*condor_(?P<daemon>\w+)[^"/\\\n]*", pid and pgroup = {PID}', "started the {daemon}",
        'Started DaemonCore process "/usr/sbin/condor_startd", pid and pgroup = 13'),
    Message(Kind.CANNOT_SPAWN, r"/(?P<path>[^:\n]*): Cannot execute(?: \(errno=\d+, (?P<reason>[^)\n]*))?", "{body}",
        "/usr/sbin/condor_credmon_oauth: Cannot execute (errno=2, No such file or directory)", ERROR),
    Message(Kind.DAEMON_STOPPING, r"Sent SIG(?:TERM|QUIT|KILL) to (?P<daemon>[A-Z][A-Z_0-9]*) ", "told the {daemon} to stop",
        "Sent SIGQUIT to COLLECTOR (pid 13)"),
    # A daemon exits with 99 to ask the master not to restart it.
    Message(Kind.DAEMON_REAPED, rf"{_THE_DAEMON} exited with status (?P<status>0|99)\b", "the {daemon} stopped",
        "The STARTD (pid 13) exited with status 0"),
    Message(Kind.DAEMON_HUNG, rf"{_THE_DAEMON} was killed because it was no longer responding", "the {daemon} was killed for not responding",
        "The STARTD (pid 13) was killed because it was no longer responding", ERROR),
    Message(Kind.DAEMON_CRASH, rf"{_THE_DAEMON} exited with status (?P<status>-?\d+)", "the {daemon} exited with status {status}",
        "The STARTD (pid 34) exited with status 44", ERROR),
    Message(Kind.DAEMON_CRASH, rf"{_THE_DAEMON} died due to (?:signal (?P<signal>\d+)|(?P<reason>.*))", "the {daemon} died: {signal}{reason}",
        "The SCHEDD (pid 13) died due to signal 11 (Segmentation fault)", ERROR),
)
