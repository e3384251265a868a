from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import (
    CannotUpdate,
    ClaimsFail,
    HostDown,
    JobWaits,
    ShutOut,
    TroubleOn,
)
from condortui.diagnose.link.waiting import WaitTopic, what_it_waits_for
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.wait_words import although, obstacle_clause
from condortui.diagnose.tell.who import ACCESS_POINT, CENTRAL_MANAGER, Who
from condortui.model.advice import Advice, Command
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Severity
from condortui.model.words import brief, counted
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.reasons import (
    IdleClaims,
    LimitTooSmall,
    Obstacle,
    PassedOver,
    QuotaReached,
    QuotaTooSmall,
    RareCycles,
    ScheddPolicy,
    SuspectKnob,
    UnknownObstacle,
)

_HOSTS_ASKED_ABOUT = 20


@dataclass(kw_only=True, slots=True, eq=False)
class Stuck(Sign[Obstacle]):
    free_hosts: list[str]


class JobNotStarted(Rule[Stuck]):
    """A job has waited for 3 cycles beside an unused slot that would take it, or needs no slot and is not started.

    It names a limit or quota too small for even one job, another user's idle claims, or a knob that keeps jobs from
    slots. If there is none, it says so. A limit that running jobs have used up is no problem, unless it is a quota that
    leaves most of the pool free. It also tells of a user with the better priority who starts nothing while others do.
    """

    kind = "job-not-started"
    symptom = "job is not started", "jobs are not started"

    def of_pool(self, scene: Scene) -> Iterator[Stuck]:
        return (_stuck(group, why, scene) for group, why, _ in scene.waits if isinstance(why, Obstacle))

    def identity(self, key: Obstacle) -> Identity:
        return Identity(self.kind, key.variant, (key.host, key.knob.upper(), key.subject))

    def explains(self, sign: Stuck, scene: Scene) -> Iterator[JobWaits]:
        if sign.job:
            yield JobWaits(sign.job.id)

    def asks(
        self, sign: Stuck, scene: Scene
    ) -> Iterator[JobWaits | WaitTopic | CannotUpdate | ShutOut | ClaimsFail | TroubleOn]:
        if sign.job is None:
            return
        schedd = sign.job.schedd
        yield HostDown(schedd)
        if sign.key.is_certain:
            return
        yield JobWaits(sign.job.id)
        yield from what_it_waits_for(sign.job, scene)
        yield from (CannotUpdate(schedd), ShutOut(schedd))
        yield from (topic(host) for host in sign.free_hosts for topic in (HostDown, CannotUpdate, ClaimsFail))
        yield from map(TroubleOn, (schedd, *scene.collectors, *sign.free_hosts))

    def is_unexplained(self, signs: list[Stuck]) -> bool:
        return isinstance(signs[0].key, UnknownObstacle)

    def scope(self, signs: list[Stuck]) -> Scope:
        obstacle = signs[0].key
        return Scope.JOB if isinstance(obstacle, ScheddPolicy) and not obstacle.knob else Scope.POOL

    def story(self, signs: list[Stuck], scene: Scene) -> Story:
        who, obstacle = Who(signs, scene), signs[0].key
        jobs = f"{sentence(who.jobs)} of {who.owners} {who.by_jobs('does', 'do')} not start"
        cause = sentences(_cause(signs, scene), who.quote("The negotiator's last word was"))
        if not obstacle.knob:
            what, advice = (
                f"{jobs}, although {although(obstacle, who.by_jobs('it', 'them'))}",
                _where_to_look(obstacle, who, scene),
            )
            knobs = ("DAEMON_LIST",) if isinstance(obstacle, PassedOver) and obstacle.is_bigger else ()
            return Story(
                what, cause, advice, is_a_mystery=self.is_unexplained(signs), knobs=knobs, names_the_owners=True
            )
        advice = Advice(
            f"If that is not meant, change {obstacle.knob} on {who.hosts()} and run ",
            RECONFIG,
            " there. ",
            where_set(obstacle.knob, obstacle.host, scene, obstacle.daemon),
        )
        if isinstance(obstacle, QuotaReached):
            free = counted(scene.census.free_cores, "free core")
            what = f"{obstacle_clause(obstacle, scene)}, so {who.jobs} {who.by_jobs('waits', 'wait')} beside {free}"
            return Story(what, cause, advice, knobs=_of_surplus(obstacle))
        return Story(jobs, cause, advice, obstacle_clause(obstacle, scene), names_the_owners=True)

    def verdict(self, signs: list[Stuck], scene: Scene) -> str:
        return obstacle_clause(signs[0].key, scene)

    def mended(self, sign: Stuck, scene: Scene) -> bool:
        return False  # A job that no longer waits is no sign.


def _stuck(group: IdleGroup, obstacle: Obstacle, scene: Scene) -> Stuck:
    first, *others = group.jobs
    machines = dict.fromkeys(slot.machine for slot in group.unused_slots)
    cores_each, free = group.ad.request_cpus or 1, sum(slot.cpus or 0 for slot in group.unused_slots)
    return Stuck(
        key=obstacle,
        incident=obstacle.host or first.schedd,
        evidence=(),
        answers=[group.listing.excerpt],
        severity=Severity.WARNING,
        host=obstacle.host or first.schedd,
        peers=scene.collectors if isinstance(obstacle, UnknownObstacle) else [first.schedd or ""],
        job=first,
        like_jobs=others,
        cores=min(len(group.jobs) * cores_each, free) if obstacle.is_certain and obstacle.knob else 0,
        count=len(group.jobs),
        inferred=not obstacle.is_certain,
        detail=group.listing.ad.last_rejection or "",
        first=group.listing.since,
        last=scene.now,
        is_current=True,
        standing=Standing.ONLY_AS_ROOT,
        free_hosts=[scene.resolve(machine) for machine in list(machines)[:_HOSTS_ASKED_ABOUT]],
    )


def _cause(signs: list[Stuck], scene: Scene) -> str:
    who, obstacle = Who(signs, scene), signs[0].key
    free = scene.names((host for sign in signs for host in sign.free_hosts), "some hosts")
    unused = f"Slots on {free} would take {who.by_jobs('it', 'them')}, and sit unused."
    match obstacle:
        case ScheddPolicy():
            dags = " DAGMan runs in that universe." if obstacle.subject == "scheduler" else ""
            are_nodes = any(sign.job and sign.job.dagman_id for sign in signs)
            running = "none but DAGs that wait for such jobs" if are_nodes and dags else "none"
            return f"The schedd itself starts jobs of the {obstacle.subject} universe, and it runs {running}.{dags}"
        case LimitTooSmall():
            return f"The concurrency limit {obstacle.subject} is less than one job needs, so none can ever start."
        case QuotaReached():
            return f"The group may take no surplus. {_of_surplus(obstacle)[0]} = true would let it."
        case PassedOver():
            return (
                f"The priority of {who.owners} is {obstacle.priority:,.0f}, and that of {brief(obstacle.rival)} is "
                f"{obstacle.rivals_priority:,.0f}; the lower should win. Meanwhile {counted(obstacle.starts, 'job')} "
                f"of {brief(obstacle.rival)} started on hosts that suit {who.by_jobs('it', 'them')}."
            )
        case QuotaTooSmall() if share := scene.matchmaking.shares.of_group(obstacle.subject):
            return (
                f"The quota of the group {obstacle.subject} comes to {share.quota or 0:.4g} cores, which is less than "
                "one such job needs, and the group may take no surplus."
            )
        case QuotaTooSmall() if obstacle.subject:
            return f"{unused} No job of the group {obstacle.subject} runs, so its quota seems too small for even one."
        case QuotaTooSmall():
            return f"{unused} The pool is shared out by group quotas, which seem to leave none for jobs with no group."
        case RareCycles():
            return "Slots are free, but the negotiator waits that many seconds before its next cycle."
        case IdleClaims():
            return (
                "They have been Claimed and Idle for several cycles. A job's keep_claim_idle makes its schedd do that."
            )
        case SuspectKnob():
            return f"{unused} No line says why, but that knob can keep jobs from slots."
        case _:
            return unused


def _of_surplus(obstacle: Obstacle) -> tuple[str, ...]:
    return f"GROUP_ACCEPT_SURPLUS_{obstacle.subject}", "GROUP_ACCEPT_SURPLUS"


def _where_to_look(obstacle: Obstacle, who: Who, scene: Scene) -> Advice:
    if isinstance(obstacle, PassedOver) and obstacle.is_bigger:
        return Advice(
            "Smaller jobs take each core that comes free, so a partitionable slot never has room. Add DEFRAG to "
            "DAEMON_LIST on the central manager, so that a host is drained now and then."
        )
    if isinstance(obstacle, PassedOver):
        return Advice(
            "A schedd runs job after job on a claim until CLAIM_WORKLIFE has passed, so check that on the execute "
            "hosts. Check too that the waiting jobs do not ask for more memory or disk than comes free at once."
        )
    if isinstance(obstacle, ScheddPolicy):
        analyze = who.run_for_one_job("condor_q", "-long")
        return Advice("The job's own Requirements must be true on the access point. To see them, ", analyze, ".")
    if isinstance(obstacle, IdleClaims):
        return Advice(
            f"Have {brief(obstacle.subject)} lower keep_claim_idle. To list the slots, run ",
            Command("condor_status", "-claimed"),
            ". Running ",
            Command("condor_vacate", "SLOT"),
            " frees one, and would evict a job that has started there since.",
        )
    manager = scene.names(scene.collectors, CENTRAL_MANAGER)
    return Advice(
        f"Look for {who.owners} in NegotiatorLog on {manager}, and for the job in SchedLog on "
        f"{who.hosts(ACCESS_POINT)}."
    )
