"""The one wording of why a daemon is down, whichever rule reports it."""

from collections.abc import Sequence

from condortui.diagnose.detect.reasons import who_signalled
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time, opening, quoted, sentences
from condortui.diagnose.tell.remedies import (
    DMESG,
    START_HTCONDOR,
    WAIT_FOR_ORPHANS,
    apply_daemon_list,
    is_down,
    start_again,
    start_command,
    thaw,
    turn_on,
)
from condortui.diagnose.tell.suspects import why_it_may_not_start
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.condor.codes import DaemonStatus, Errno, Signal, signal_name
from condortui.model.logs.files import subsystem_of
from condortui.model.words import brief, length_of_time
from condortui.state.daemons.deaths import log_failure
from condortui.state.daemons.outages import How, Why

_A_LOOP = 3
_NOTHING_TO_DO = "There is nothing to do."
_DAEMON_LIST = ("DAEMON_LIST",)
_SHUT_IT_DOWN = ("STARTD_NOCLAIM_SHUTDOWN", "DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST")
_OFF = ("", "0", "false")


def outage_story(why: Why, signs: Sequence[AnySign], since: float, scene: Scene, effect: str = "") -> Story:
    """`since` is that of the latest sign. `effect` is what the rule has to say of what follows."""
    story = _Words(why, signs, since, scene).story()
    return story._replace(cause=sentences(story.cause, effect))


def are_past(signs: Sequence[AnySign]) -> bool:
    return all(sign.downtime for sign in signs)


class _Words:
    def __init__(self, why: Why, signs: Sequence[AnySign], since: float, scene: Scene) -> None:
        self.why, self.daemon, self.signs, self.since, self.scene = why, why.daemon, signs, since, scene
        self.who = Who(signs, scene)
        self.host = signs[-1].host
        self.hosts = self.who.hosts(scene.role(why.daemon))
        self.the_daemon = f"The {why.daemon} on {self.hosts}"
        self.subject = f"HTCondor on {self.hosts}" if why.daemon == "master" else self.the_daemon
        self.when = f"{'last ' if len({sign.host for sign in signs}) > 1 else ''}at {clock_time(since)}"
        self.start = start_command(why.daemon, self.host, scene)
        self.keeps_dying = sum(sign.count for sign in signs) >= _A_LOOP

    def story(self) -> Story:
        if are_past(self.signs):
            return self.past()
        match self.why.how:
            case How.RESTARTED | How.STOPPING | How.CHOSE_TO_EXIT | How.STOPPED:
                return self.stopped()
            case How.REBOOTED | How.RESET | How.REAPPEARED:
                return self.came_back()
            case How.VANISHED | How.NOT_STARTED | How.NOT_STARTED_AT_BOOT if self.daemon == "master":
                return self.no_master()
            case How.NOT_LISTED:
                return self.not_listed()
            case How.NOT_STARTED | How.NOT_STARTED_AT_BOOT:
                return self.not_started()
            case How.CANNOT_SPAWN:
                return self.cannot_spawn()
            case How.VANISHED | How.DIED:
                return self.not_running()
            case How.FATAL_ERROR:
                return self.fatal_error()
            case How.EXITED:
                return self.exited()
            case How.CRASHED:
                return self.crashed()
            case How.FROZEN:
                return self.frozen()
            case How.STUCK:
                return self.stuck()
            case How.NO_CYCLES:
                return self.no_cycles()

    def past(self) -> Story:
        *earlier, latest = dict.fromkeys(sign.downtime for sign in self.signs if sign.downtime)
        span = f"from {clock_time(latest.began)} to {clock_time(latest.ended)}"
        if not self.scene.pool.hosts[latest.host].clock.may_have_jumped(latest.began, latest.ended):
            span = f"for {length_of_time(latest.seconds)}, {span}"
        when = f"It was down {span}."
        if earlier:
            where = self.scene.name(latest.host, "this host")
            when = f"That happened {len(earlier) + 1:,} times. The last time, on {where}, it was down {span}."
        how = "shut itself down" if self.why.how is How.CHOSE_TO_EXIT else "was stopped on purpose"
        return Story(f"{self.subject} {how}, and runs again", when, _NOTHING_TO_DO)

    def stopped(self) -> Story:
        advice = Advice("If it should run, run ", self.start, f" on {self.hosts}.")
        if self.why.how is How.RESTARTED:
            return Story(
                f"{self.subject} was stopped or restarted on purpose",
                f"It was told to stop {self.when}. The errors logged at that time come from the stop, and do not mean "
                "that anything is broken.",
                _NOTHING_TO_DO,
            )
        if self.why.how is How.STOPPING:
            return Story(
                f"{self.subject} is shutting down on purpose, and takes no new jobs",
                f"It was told to stop or restart {self.when}, and waits for its jobs to end.",
                Advice(
                    "The stop cannot be cancelled. If it was not a restart, ",
                    self.start,
                    f" on {self.hosts} makes it start again once its last job has ended.",
                ),
            )
        if self.why.how is How.CHOSE_TO_EXIT:
            return Story(
                f"{self.subject} shut itself down, and stays down",
                f"It exited {self.when} with status 99, which tells the master not to start it again. DAEMON_SHUTDOWN "
                "or STARTD_NOCLAIM_SHUTDOWN makes it do that.",
                advice,
                knobs=("DAEMON_SHUTDOWN", "STARTD_NOCLAIM_SHUTDOWN"),
            )
        config = self.scene.config(self.host) if self.daemon == "master" else None
        for knob in _SHUT_IT_DOWN:
            if config and config.value(knob, "master").lower() not in _OFF:
                return Story(
                    f"{self.subject} was shut down, perhaps by {knob}, and is still down",
                    f"It stopped in an orderly way {self.when}. That knob makes it do so by itself.",
                    Advice(advice, " ", where_set(knob, self.host, self.scene, "master")),
                    knobs=(knob,),
                )
        doubts = why_it_may_not_start(self.host, self.scene) if self.daemon == "master" else []
        still = ", and is still down" if is_down(self.daemon, self.host, self.scene) else ""
        how = f"It was shut down in an orderly way {self.when}, as by condor_off or systemctl."
        return Story(
            f"{self.subject} was stopped on purpose{still}",
            sentences(how, "Its master is down too." if self.has_no_master else "", *doubts),
            Advice("If a start was tried and failed, correct that first. " if doubts else "", advice),
        )

    @property
    def has_no_master(self) -> bool:
        return self.daemon != "master" and is_down("master", self.host, self.scene)

    def came_back(self) -> Story:
        when = self.when if len(self.signs) == 1 else f"(last at {clock_time(self.since)})"
        if self.why.how is How.REBOOTED:
            cause = "HTCondor was stopped in good order first, and has started again."
            return Story(f"{opening(self.hosts)} was rebooted {when}", cause, _NOTHING_TO_DO)
        if self.why.how is How.RESET:
            journal = Command("journalctl", "-b", "-1", "-e")
            return Story(
                f"{opening(self.hosts)} rebooted {when}, without stopping HTCondor first",
                "That points to a power cut, a kernel panic or a reset. Jobs that ran there were lost. HTCondor has "
                "started again.",
                Advice(f"On {self.hosts}, ", journal, " shows the last lines before it."),
            )
        return Story(
            f"{self.subject} ended without warning, and started again {when}",
            "Its logs have no line about a stop. It was killed, or the host lost power or was reset.",
            f"Read the system log on {self.hosts} before that time.",
        )

    def no_master(self) -> Story:
        what, when = f"HTCondor is not running on {self.hosts}", f" {self.when}" if len(self.signs) == 1 else ""
        if self.why.how is How.NOT_STARTED_AT_BOOT:
            advice = Advice(f"On {self.hosts}, run ", Command("systemctl", "enable", "--now", "condor"), ".")
            cause = f"The host rebooted{when}, and its condor_master has not started."
            return Story(what, cause, advice, why="it did not start after a reboot")
        if self.why.how is How.NOT_STARTED:
            cause = "Its condor_master does not run, and no log shows that it ever ran."
            return Story(what, cause, Advice(f"On {self.hosts}, run ", START_HTCONDOR, "."))
        more, wait = f"The logs there end{when}." if when else "", ""
        if any(self.scene.lives(sign.host).has_orphans for sign in self.signs if sign.host):
            what = f"{self.the_daemon} is not running"
            more, wait = "Its daemons will exit when they notice.", WAIT_FOR_ORPHANS
        return Story(
            what,
            sentences("Its condor_master is gone, and its log tells of no orderly stop. It was probably killed.", more),
            Advice(
                f"On {self.hosts}, look in ",
                DMESG,
                f" and the system log for what killed it.{wait} Then run ",
                START_HTCONDOR,
                ".",
            ),
        )

    def not_listed(self) -> Story:
        name = subsystem_of(self.daemon)
        return Story(
            f"{opening(self.hosts)} {self.who.by_hosts('runs', 'run')} no {self.daemon}",
            "",
            Advice(
                f"If that is not meant, add {name} to DAEMON_LIST on {self.hosts}, then run ",
                apply_daemon_list(self.host, self.scene),
                " there. ",
                where_set("DAEMON_LIST", self.host, self.scene),
            ),
            why=f"DAEMON_LIST lacks {name}",
            knobs=_DAEMON_LIST,
        )

    def not_started(self) -> Story:
        if self.has_no_master:
            return self.not_running()
        config, check = self.scene.config(self.host), Advice()
        cause = "It is in DAEMON_LIST, but the master may have read its config before that was so."
        if self.daemon == "shared_port":
            cause = "The master starts it without being told to, and has not managed that."
        elif config is None or config.unreadable:
            cause = f"The master started {self.when}, and no {self.daemon} has run there since."
            setting = where_set("DAEMON_LIST", self.host, self.scene)
            check = Advice(f"Check that DAEMON_LIST has {subsystem_of(self.daemon)}. ", setting, " ")
        return Story(
            f"{self.the_daemon} is not running",
            cause,
            Advice(
                check,
                f"On {self.hosts}, run ",
                Command("condor_reconfig", "-daemon", "master"),
                f". If it still does not start, read the end of {self.who.log('master')}.",
            ),
            why="the master has not started it",
            knobs=() if self.daemon == "shared_port" else _DAEMON_LIST,
        )

    def cannot_spawn(self) -> Story:
        return Story(
            f"The master on {self.hosts} cannot start {self.why.detail}",
            self.who.quote("It is in DAEMON_LIST, and the master says"),
            Advice(
                f"On {self.hosts}, install that program and run ",
                self.start,
                ". Or take its daemon out of DAEMON_LIST and run ",
                apply_daemon_list(self.host, self.scene),
                ".",
            ),
            knobs=_DAEMON_LIST,
            errno=Errno.worded_in(self.signs[-1].detail),
        )

    def not_running(self) -> Story:
        master_runs = "Its master runs." if self.host and self.scene.lives(self.host).started("master") else ""
        return Story(
            f"{self.the_daemon} is not running",
            "Its master is down too." if self.has_no_master else master_runs,
            Advice(f"Read the end of {self.who.log(self.daemon)}. Then run ", self.start, f" on {self.hosts}."),
            is_a_mystery=self.why.how is How.VANISHED and not self.has_no_master,
        )

    def fatal_error(self) -> Story:
        error = next(sign.detail for sign in reversed(self.signs) if sign.detail)
        advice = f"Fix what the error names; the lines before it in {self.who.log(self.daemon)} may say more."
        if is_corrupt := self.daemon == "schedd" and "corrupt log record" in error:
            advice = "Make a copy of job_queue.log in SPOOL, and then remove the damaged record from it."
        return Story(
            f"{self.the_daemon} {'keeps dying' if self.keeps_dying else 'died'}",
            self.who.quote(f"It stopped{self.who.times} with a fatal error"),
            advice if self.daemon == "starter" else self.then_start(advice),
            why=brief(error, 70),
            knobs=("SPOOL",) if is_corrupt else (),
            errno=Errno.worded_in(error),
        )

    def exited(self) -> Story:
        number, times = self.why.detail, self.who.times
        if number == DaemonStatus.CANNOT_LOG and (failure := self.scene.ask(log_failure, self.host)):
            return Story(
                f"{self.the_daemon} cannot write its log",
                f"It exited with status 44{times}. Its dprintf_failure file says: {quoted(failure.words)}",
                self.then_start(f"On {self.hosts}, let the condor user write that file and its folder."),
                why=failure.error,
                errno=Errno.worded_in(failure.error),
            )
        status, log = DaemonStatus.of(number), self.who.log(self.daemon)
        return Story(
            f"{self.the_daemon} exited with status {number}",
            f"condor_{self.daemon} exited with status {number}{times}{f': {status.words}' if status else ''}.",
            self.then_start(f"Read the last lines before that in {log}, and fix what they name."),
        )

    def then_start(self, remedy: str) -> Advice:
        return Advice(remedy, " ", start_again(self.daemon, self.host, self.scene))

    def crashed(self) -> Story:
        signal, log = self.why.detail, self.who.log(self.daemon)
        once = again = "crashed"
        if signal:
            once, again = f"died on {signal_name(signal)}", f"keeps dying on {signal_name(signal)}"
        advice = f"Keep the stack dump in {log} and any core file beside it, and look for a fix in a newer release."
        if self.why.sender_uid:
            advice = "Find out who or what sent the signal at that time."
        elif signal == Signal.KILL:
            advice = Advice(
                "Look in ", DMESG, " there for a kill for memory. If there is none, a person or script did it."
            )
        sender = who_signalled([event for sign in self.signs for event in sign.evidence], signal)
        cause = sentences(f"condor_{self.daemon} {once}{self.who.times}.", sender)
        return Story(f"{self.the_daemon} {again if self.keeps_dying else once}", cause, advice)

    def frozen(self) -> Story:
        return Story(
            f"{self.the_daemon} is suspended",
            "Its process is there but does no work: it got SIGSTOP, or a debugger holds it.",
            thaw(self.daemon, [sign.host for sign in self.signs], self.scene),
        )

    def stuck(self) -> Story:
        what = f"{self.the_daemon} runs, but does not answer"
        hosts = (self.scene.pool.hosts[sign.host] for sign in self.signs if sign.host)
        uids = {process.acts_as for host in hosts for process in (host.processes_of(self.daemon) or ())[:1]}
        if len(uids) > 1 or not (uid := uids.pop()):
            return Story(
                what,
                "It is probably waiting for a file system that does not answer.",
                f"On {self.hosts}, look for a hung mount or disk. Read the end of {self.who.log(self.daemon)}.",
            )
        return Story(
            what,
            f"It has taken the uid {uid}, as it does to work on a user's file. It is probably waiting for such a file: "
            "a job's log that is a named pipe, or one on a mount that hangs.",
            Advice(
                f"On {self.hosts}, ",
                Command("getent", "passwd", uid),
                " names that user. Look for a hung mount or a named pipe where their jobs keep their logs. The "
                f"{self.daemon} goes on once the file answers; after a restart it may wait for the same file again.",
            ),
        )

    def no_cycles(self) -> Story:
        return Story(
            f"{self.the_daemon} has finished no cycle for {length_of_time(self.signs[-1].last - self.since)}",
            f"It runs, but matches no jobs. The last cycle that it finished was at {clock_time(self.since)}.",
            Advice(
                f"Read the end of {self.who.log(self.daemon)}. If it is stuck, run ",
                # condor_restart would speak to the stuck daemon itself. The master kills one that does not stop.
                Command("condor_off", "-fast", "-daemon", "NEGOTIATOR"),
                " there, and then ",
                turn_on(self.daemon),
                ". Running jobs go on.",
            ),
        )
