"""What systemd says of HTCondor's unit, and so of the master: in its journal, and in `systemctl status`."""

from condortui.model.advice import Command
from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.model.logs.notice import Notice
from condortui.parse.catalogue.shapes import ERROR

# systemd gives a signal as `status=9/KILL` in its journal, and as `signal=KILL` in a unit's status.
_HOW_IT_ENDED = (
    r"code=(?:exited, status=(?P<status>[1-9]\d*)|(?:killed|dumped), (?:status=(?P<signal>\d+)|signal=(?P<reason>\w+)))"
)

# fmt: off
MESSAGES = (
    Message(Kind.DAEMON_SPAWNED, r"(?:: Started |Active: active )", "started HTCondor",
        ": Started Condor Distributed High-Throughput-Computing."),
    Message(Kind.DAEMON_STOPPING, r": Stopping ", "told HTCondor to stop",
        ": Stopping Condor Distributed High-Throughput-Computing..."),
    Message(Kind.DAEMON_CRASH, rf"(?:Main process exited, |main process exited, |Active: failed |Active: activating )(?:.*?{_HOW_IT_ENDED}|(?<=failed ))", "the master died: {status}{signal}{reason}",
        "Main process exited, code=exited, status=4/NOPERMISSION", ERROR),
    Notice(
        slug="unit-not-started",
        pattern=r"Active: inactive \(dead\)(?! since)",
        example="Active: inactive (dead)",
        what="HTCondor is not running on {host}",
        meaning="systemd has no record of starting it, as when the unit is not enabled and the host has booted since.",
        advice=("If it should run, run ", Command("systemctl", "enable", "--now", "condor"), " there."),
    ),
    Message(Kind.DAEMON_REAPED, r"(?P<for_good>: Stopped |: Succeeded|: Deactivated successfully|Active: inactive )", "HTCondor is stopped",
        ": Stopped Condor Distributed High-Throughput-Computing."),
    Notice(
        slug="master-reports-problems",
        pattern=r'Status: "Problems: (?P<daemons>[^"]{1,200})',
        example='Status: "Problems: SCHEDD=Dead"',
        what="the master on {host} has daemons that do not run",
        why="{daemons}",
        meaning="The master itself runs.",
        advice=("MasterLog there says how each of them ended, and its own log says why. Paste the last lines of both.",),
        severity=ERROR,
    ),
)
# fmt: on
