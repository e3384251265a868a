from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.daemons.absence import FELT_BEFORE, Absence, AbsenceRule, what_is_down
from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import is_explained
from condortui.diagnose.detect.scene import Scene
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
from condortui.model.condor.codes import DaemonStatus
from condortui.model.jobs.job import Ending, Job
from condortui.model.logs.kinds import Kind
from condortui.pool.faults import shape
from condortui.state.daemons.deaths import deaths
from condortui.state.daemons.outages import How, Why

_FELT_AFTER = 120  # Peers feel a death for a while after the daemon is back.


@dataclass(kw_only=True, slots=True, eq=False)
class Death(Absence):
    pids: tuple[str | None, ...] = ()
    is_one_of_many: bool = False


class DaemonCrash(AbsenceRule[Death]):
    """A daemon died on a signal or a fatal error. Shadows, and starters killed by a signal, have their own kinds.

    Each manner of death is its own finding. A daemon that died more than once is not recovered until it has stayed up
    for ten minutes.
    """

    kind = "daemon-crash"
    symptom = "daemon crash", "daemon crashes"
    needs = (Kind.FATAL_ERROR,)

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
                    key=Why("starter", How.FATAL_ERROR, shape(first.reason)),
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
            told: defaultdict[Why, Counter[Kind]] = defaultdict(Counter)
            for why, burst in witnessed:
                told[why][burst.last.kind] += burst.count
            counted_by = {why: counts.most_common(1)[0][0] for why, counts in told.items()}
            for why, burst in witnessed:
                last = scene.time(burst.last)
                yield Death(
                    key=why,
                    incident=host,
                    evidence=burst.evidence,
                    host=host,
                    count=burst.count if burst.last.kind is counted_by[why] else 0,
                    detail=burst.last.reason if burst.last.kind is Kind.FATAL_ERROR else "",
                    before=FELT_BEFORE,
                    after=scene.next_start(host, daemon, last) - last + _FELT_AFTER,
                    is_current=scene.pool.hosts[host].is_down(daemon),
                    pids=tuple(event.pid for event in burst.evidence),
                    is_one_of_many=max(told[why].values()) > 1 or len(told) > 1,
                )

    def explains(self, sign: Death, scene: Scene) -> Iterator[DaemonDown | HostDown | NoMatchmaking]:
        if sign.run:
            return
        yield from what_is_down(sign.host, [sign.key.daemon])
        if sign.key.daemon == "collector":
            yield DaemonDown(None, "collector")
            yield NoMatchmaking()

    def asks(self, sign: Death, scene: Scene) -> Iterator[SameLine | Killed | CannotLog | Starved | Misconfigured]:
        daemon, how, detail, _ = sign.key
        if sign.run or not sign.host:
            return
        if how is How.CRASHED and detail:
            yield from (Killed(sign.host, daemon, pid, detail) for pid in sign.pids)
        elif how is How.EXITED and detail == DaemonStatus.CANNOT_LOG:
            yield CannotLog(sign.host, daemon)
        else:
            yield from map(SameLine.of, sign.evidence)
            yield Starved(sign.host, daemon)
            if sign.is_current:
                yield Misconfigured(sign.host)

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
