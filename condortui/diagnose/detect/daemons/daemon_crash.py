from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import is_explained, who_signalled
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import (
    CannotLog,
    DaemonDown,
    HostDown,
    Killed,
    Misconfigured,
    NoMatchmaking,
    SameLine,
    Starved,
)
from condortui.diagnose.tell.phrases import quoted, sentences
from condortui.diagnose.tell.remedies import DMESG, start_again
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import DaemonStatus, Signal, signal_name
from condortui.model.condor.job import Ending, Job
from condortui.model.logs.kinds import Kind
from condortui.model.words import brief
from condortui.pool.faults import shape
from condortui.state.daemons.deaths import Manner, deaths, log_failure

_VITAL_TO_A_HOST = ("master", "shared_port", "schedd", "startd")
_A_LOOP = 3
_FELT_BEFORE = 10  # Peers feel a death before the master logs it.
_FELT_AFTER = 120  # And for a while after the daemon is back.


@dataclass(frozen=True, slots=True)
class Crash:
    daemon: str
    manner: Manner


@dataclass(kw_only=True, slots=True, eq=False)
class Death(Sign[Crash]):
    pids: tuple[str | None, ...] = ()
    is_one_of_many: bool = False


class DaemonCrash(Rule[Death]):
    """A daemon died on a signal or a fatal error. Shadows, and starters killed by a signal, have their own kinds.

    Each manner of death is its own finding. A daemon that died more than once is not recovered until it has stayed up
    for ten minutes.
    """

    kind = "daemon-crash"
    symptom = "daemon crash", "daemon crashes"

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Death]:
        """A starter's fatal error that nothing else explains."""
        for run in job.runs_with(Kind.FATAL_ERROR):
            if not run.troubled or run.ending is Ending.COMPLETED or run.events(Kind.EXEC_FAILED, Kind.TRANSFER_FAILED):
                continue
            # A starter that was already stopping, or had lost its shadow, dies of that.
            endings = run.events(Kind.FATAL_ERROR, Kind.DAEMON_STOPPING, Kind.JOB_DISCONNECTED)
            first = next((event for event in endings if event.log.daemon == "starter"), None)
            if first and first.kind is Kind.FATAL_ERROR and not is_explained(first):
                yield Death(
                    key=Crash("starter", Manner(fatal_error=shape(first.reason))),
                    incident=first.log.host,
                    evidence=[first],
                    host=first.log.host,
                    job=job,
                    run=run,
                    detail=first.reason,
                )

    def of_pool(self, scene: Scene) -> Iterator[Death]:
        for (host, daemon), witnessed in deaths(scene.pool).items():
            # The master, the daemon and the kernel may each tell of the same deaths. Only one of them is counted.
            told: defaultdict[Manner, Counter[Kind]] = defaultdict(Counter)
            for manner, burst in witnessed:
                told[manner][burst.last.kind] += burst.count
            counted_by = {manner: counts.most_common(1)[0][0] for manner, counts in told.items()}
            for manner, burst in witnessed:
                last = scene.time(burst.last)
                yield Death(
                    key=Crash(daemon, manner),
                    incident=host,
                    evidence=burst.evidence,
                    host=host,
                    count=burst.count if burst.last.kind is counted_by[manner] else 0,
                    detail=burst.last.reason if burst.last.kind is Kind.FATAL_ERROR else "",
                    before=_FELT_BEFORE,
                    after=scene.next_start(host, daemon, last) - last + _FELT_AFTER,
                    is_current=scene.pool.hosts[host].is_down(daemon),
                    pids=tuple(event.pid for event in burst.evidence),
                    is_one_of_many=max(told[manner].values()) > 1 or len(told) > 1,
                )

    def explains(self, sign: Death, scene: Scene) -> Iterator[DaemonDown | HostDown | NoMatchmaking]:
        if sign.run:
            return
        yield DaemonDown(sign.host, sign.key.daemon)
        if sign.key.daemon == "collector":
            yield DaemonDown(None, "collector")
            yield NoMatchmaking()
        if sign.key.daemon in _VITAL_TO_A_HOST:
            yield HostDown(sign.host)

    def asks(self, sign: Death, scene: Scene) -> Iterator[SameLine | Killed | CannotLog | Starved | Misconfigured]:
        daemon, manner = sign.key.daemon, sign.key.manner
        if sign.run or not sign.host:
            return
        if manner.signal:
            yield from (Killed(sign.host, daemon, pid, manner.signal) for pid in sign.pids)
        elif manner.status == DaemonStatus.CANNOT_LOG:
            yield CannotLog(sign.host, daemon)
        else:
            yield from map(SameLine.of, sign.evidence)
            yield Starved(sign.host, daemon)
            if sign.is_current:
                yield Misconfigured(sign.host)

    def is_unexplained(self, signs: list[Death]) -> bool:
        return signs[0].key.manner.signal is None

    def story(self, signs: list[Death], scene: Scene) -> Story:
        who, daemon, manner = Who(signs, scene), signs[0].key.daemon, signs[0].key.manner
        keeps_dying = sum(sign.count for sign in signs) >= _A_LOOP
        subject, log = f"The {daemon} on {who.hosts(scene.role(daemon))}", who.log(daemon)
        if manner.fatal_error:
            error = next(sign.detail for sign in reversed(signs) if sign.detail)
            advice = f"Fix what the error names; the lines before it in {log} may say more. "
            if daemon == "schedd" and "corrupt log record" in error:
                advice = "Make a copy of job_queue.log in SPOOL, and then remove the damaged record from it. "
            return Story(
                f"{subject} {'keeps dying' if keeps_dying else 'died'}: {brief(error, 70)}",
                who.quote(f"It stopped{who.times} with a fatal error"),
                advice.strip() if daemon == "starter" else Advice(advice, start_again(daemon, signs[-1].host, scene)),
            )
        if manner.status == DaemonStatus.CANNOT_LOG and (failure := scene.ask(log_failure, signs[-1].host)):
            return Story(
                f"{subject} cannot write its log: {failure.error}",
                f"It exited with status 44{who.times}. Its dprintf_failure file says: {quoted(failure.words)}",
                Advice(
                    f"On {who.hosts(scene.role(daemon))}, let the condor user write that file and its folder. ",
                    start_again(daemon, signs[-1].host, scene),
                ),
            )
        if manner.status:
            status = DaemonStatus.of(manner.status)
            meaning = f": {status.words}" if status else ""
            return Story(
                f"{subject} exited with status {manner.status}",
                f"condor_{daemon} exited with status {manner.status}{who.times}{meaning}.",
                Advice(
                    f"Read the last lines before that in {log}, and fix what they name. ",
                    start_again(daemon, signs[-1].host, scene),
                ),
            )
        how = f"died on {signal_name(manner.signal)}" if manner.signal else "crashed"
        sender = who_signalled([event for sign in signs for event in sign.evidence], manner.signal)
        if manner.sender_uid:
            advice = Advice("Find out who or what sent the signal at that time.")
        elif manner.signal == Signal.KILL:
            advice = Advice(
                "Look in ", DMESG, " there for a kill for memory. If there is none, a person or script did it."
            )
        else:
            advice = Advice(
                f"Keep the stack dump in {log} and any core file beside it, and look for a fix in a newer release."
            )
        summary = f"{subject} {how.replace('died', 'keeps dying') if keeps_dying else how}"
        return Story(summary, sentences(f"condor_{daemon} {how}{who.times}.", sender), advice)

    def mended(self, sign: Death, scene: Scene) -> bool:
        if sign.run:
            return scene.ran_well(sign.host, sign.last)
        daemon, config = sign.key.daemon, scene.config(sign.host)
        if scene.was_stable(sign.host, daemon, sign.last):
            return True
        if (
            config
            and daemon not in scene.lives(sign.host or "").should_run
            and scene.was_restarted(sign.host, sign.last)
        ):
            return True  # It has been taken out of DAEMON_LIST.
        return not sign.is_one_of_many and scene.stayed_up(sign.host, sign.key.daemon, sign.last)
