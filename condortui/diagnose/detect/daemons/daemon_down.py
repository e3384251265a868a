from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.daemons.daemon_stopped import CENTRE
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, Misconfigured, Starved
from condortui.diagnose.tell.phrases import NO_LINE_SAYS_WHY, clock_time, sentences
from condortui.diagnose.tell.remedies import (
    DMESG,
    START_HTCONDOR,
    WAIT_FOR_ORPHANS,
    apply_daemon_list,
    start_command,
    thaw,
    turn_on,
)
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.logs.kinds import Kind
from condortui.pool.faults import Burst
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import SLACK, How, Outage

_SERVE_JOBS = ("master", "shared_port", "schedd", "startd")
_STILL_THERE = (How.FROZEN, How.STUCK)
_LONGEST_BACKOFF = 3600  # The master tries a daemon again at least this often.


@dataclass(frozen=True, slots=True)
class Down:
    daemon: str
    how: How
    program: str = ""  # Set if the master could not execute it.
    after_a_reboot: bool = False
    others_run: bool = False  # The master is gone, but some of its daemons are still there.


@dataclass(kw_only=True, slots=True, eq=False)
class Absence(Sign[Down]):
    daemons: list[str]  # All that are down because of it.
    since: float


class DaemonNotRunning(Rule[Absence]):
    """A daemon that should run does not, and no line tells of a crash or a stop. Or it is suspended or stuck."""

    kind = "daemon-down"
    symptom = "daemon down", "daemons down"

    def of_pool(self, scene: Scene) -> Iterator[Absence]:
        unstartable = list(scene.faults.of(Kind.CANNOT_SPAWN))
        yield from (_cannot_spawn(burst, scene) for burst in unstartable)
        for host in scene.watched():
            lives = scene.lives(host.name)
            if master := lives.outage("master"):
                if master.how not in (How.STOPPED, How.CRASHED):
                    yield _absence(host, "master", master, scene)
                continue
            is_told = any(burst.last.log.host == host.name for burst in unstartable)
            for daemon in lives.should_run:
                if hang := lives.hang(daemon):
                    yield _absence(host, daemon, hang, scene)
                outage = lives.outage(daemon)
                if outage is None or outage.how in (How.STOPPED, How.CRASHED) or daemon in CENTRE:
                    continue
                if (outage.lines or outage.answers) and not (is_told and outage.how is How.NEVER_STARTED):
                    yield _absence(host, daemon, outage, scene)

    def explains(self, sign: Absence, scene: Scene) -> Iterator[DaemonDown | HostDown]:
        yield from (DaemonDown(sign.host, daemon) for daemon in sign.daemons)
        if any(daemon in _SERVE_JOBS for daemon in sign.daemons):
            yield HostDown(sign.host)

    def asks(self, sign: Absence, scene: Scene) -> Iterator[Misconfigured | Starved]:
        yield Misconfigured(sign.host)
        if sign.host and sign.key.how is How.NEVER_STARTED:
            yield Starved(sign.host, "master")

    def is_unexplained(self, signs: list[Absence]) -> bool:
        return signs[0].key.how not in _STILL_THERE and not signs[0].key.after_a_reboot

    def story(self, signs: list[Absence], scene: Scene) -> Story:
        who, down = Who(signs, scene), signs[0].key
        host = who.hosts("this host")
        if down.program:
            return Story(
                f"The master on {host} cannot start {down.program}",
                who.quote("It is in DAEMON_LIST, and the master says"),
                Advice(
                    f"On {host}, install that program and run ",
                    start_command(down.daemon, signs[-1].host, scene),
                    ". Or take its daemon out of DAEMON_LIST and run ",
                    apply_daemon_list(signs[-1].host, scene),
                    ".",
                ),
            )
        if down.how is How.FROZEN:
            return Story(
                f"The {down.daemon} on {host} is suspended",
                "Its process is there but does no work: it got SIGSTOP, or a debugger holds it.",
                thaw(down.daemon, [sign.host for sign in signs], scene),
            )
        if down.how is How.STUCK:
            return _stuck_story(signs, who, scene)
        if down.daemon == "master":
            return _master_story(signs, who)
        if down.how is How.NEVER_STARTED:
            return Story(
                f"The {down.daemon} on {host} is not running: the master has not started it",
                "The master starts it without being told to, and has not managed that."
                if down.daemon == "shared_port"
                else "It is in DAEMON_LIST, but the master may have read its config before that was so.",
                Advice(
                    f"On {host}, run ",
                    Command("condor_reconfig", "-daemon", "master"),
                    f". If it still does not start, read the end of {who.log('master')}.",
                ),
            )
        return Story(
            f"The {down.daemon} on {host} is not running",
            f"Its master runs. {NO_LINE_SAYS_WHY}",
            Advice(f"Read the end of {who.log(down.daemon)}. Then run ", turn_on(down.daemon), f" on {host}."),
        )

    def mended(self, sign: Absence, scene: Scene) -> bool:
        """Any other sign of this rule is there only while the daemon is down."""
        return bool(sign.key.program) and scene.next_start(sign.host, sign.key.daemon, sign.last) < inf


def _absence(host: Host, daemon: str, outage: Outage, scene: Scene) -> Absence:
    lives = scene.lives(host.name)
    daemons, others_run, since = [daemon], False, outage.since
    if daemon == "master" and outage.how not in _STILL_THERE:
        daemons += [other for other in host.daemons() if other != daemon and host.is_down(other)]
        others_run = any(host.processes_of(other) for other in host.daemons())
        since = host.latest if host.latest and not others_run else since
    after_a_reboot = daemon == "master" and lives.booted is not None and lives.booted - SLACK > since > 0
    noticed = outage.answers[0].at if outage.answers else since
    return Absence(
        key=Down(daemon, outage.how, after_a_reboot=after_a_reboot, others_run=others_run),
        evidence=outage.lines,
        answers=outage.answers,
        host=host.name,
        first=noticed,
        last=noticed,
        before=noticed - host.last_word(daemon) + 1,
        after=inf,
        is_current=True,
        daemons=daemons,
        since=lives.booted if after_a_reboot and lives.booted else since,
    )


def _cannot_spawn(burst: Burst, scene: Scene) -> Absence:
    program = f"/{burst.last.fields['path']}"
    daemon = program.rpartition("/")[2].removeprefix("condor_")
    return Absence(
        key=Down(daemon, How.NEVER_STARTED, program),
        evidence=burst.evidence,
        host=burst.last.log.host,
        count=burst.count,
        detail=burst.last.body,
        after=_LONGEST_BACKOFF,
        daemons=[daemon],
        since=scene.time(burst.first),
    )


def _stuck_story(signs: list[Absence], who: Who, scene: Scene) -> Story:
    daemon, host = signs[0].key.daemon, who.hosts("this host")
    summary = f"The {daemon} on {host} runs, but does not answer"
    uids = {one.acts_as for sign in signs for one in (scene.pool.hosts[sign.host or ""].processes_of(daemon) or ())[:1]}
    if len(uids) > 1 or not (uid := uids.pop()):
        return Story(
            summary,
            "It is probably waiting for a file system that does not answer.",
            f"On {host}, look for a hung mount or disk. Read the end of {who.log(daemon)}.",
        )
    return Story(
        summary,
        f"It has taken the uid {uid}, as it does to work on a user's file. It is probably waiting for such a file: "
        "a job's log that is a named pipe, or one on a mount that hangs.",
        Advice(
            f"On {host}, ",
            Command("getent", "passwd", uid),
            " names that user. Look for a hung mount or a named pipe where their jobs keep their logs. "
            f"The {daemon} goes on once the file answers; after a restart it may wait for the same file again.",
        ),
    )


def _master_story(signs: list[Absence], who: Who) -> Story:
    down, host = signs[0].key, who.hosts("this host")
    when = f" at {clock_time(signs[0].since)}" if len(signs) == 1 else ""
    if down.after_a_reboot:
        return Story(
            f"HTCondor is not running on {host}: it did not start after a reboot",
            f"The host rebooted{when}, and its condor_master has not started.",
            Advice(f"On {host}, run ", Command("systemctl", "enable", "--now", "condor"), "."),
        )
    if down.how is How.NEVER_STARTED:
        return Story(
            f"HTCondor is not running on {host}",
            "Its condor_master does not run, and no log shows that it ever ran.",
            Advice(f"On {host}, run ", START_HTCONDOR, "."),
        )
    if down.others_run:
        more = "Its daemons will exit when they notice."
    else:
        more = f"The logs there end{when}." if when else ""
    return Story(
        f"The master on {host} is not running" if down.others_run else f"HTCondor is not running on {host}",
        sentences(
            "Its condor_master is gone, and its log tells of no orderly stop. It was probably killed.",
            more,
        ),
        Advice(
            f"On {host}, look in ",
            DMESG,
            " and the system log for what killed it.",
            WAIT_FOR_ORPHANS if down.others_run else "",
            " Then run ",
            START_HTCONDOR,
            ".",
        ),
    )
