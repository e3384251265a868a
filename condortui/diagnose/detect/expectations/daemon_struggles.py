from collections.abc import Callable, Iterator
from dataclasses import replace

from condortui.diagnose.detect.expectations.expectation import Breach, Expectation, ExpectationRule, always, information
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, StartsNoJobs, Unreachable
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time, sentence
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.vitals import Vital
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.logs.kinds import Severity
from condortui.model.words import counted, length_of_time
from condortui.state.daemons.vitals import AnswerTime, Vitals, answer_times, vital_signs

_SLOW_SECONDS = 5
_TIMES_SLOWER_THAN_ITS_HOST = 10
_LONG_SILENCE = 60  # Seconds.
_BUSY = 0.95  # HTCondor's own tools mark a daemon down from here. At 0.98 a schedd asks for no more matches.
_MANY_LOST = 0.2
_WARM_UP = 3  # Cycles. A daemon is busy while it starts.
_LONG_CYCLE = 5  # Intervals between cycles, as is the next.
_LONG_WAIT = 5


def _is_slow(one: AnswerTime, scene: Scene) -> bool:
    enough = max(_SLOW_SECONDS, _TIMES_SLOWER_THAN_ITS_HOST * one.seconds_for_the_host)
    return one.has_timed_out or one.seconds >= enough


def _an_error_if_it_is_silent(one: AnswerTime) -> Severity:
    has_logged = one.silent_for is not None and one.silent_for < _LONG_SILENCE
    return Severity.ERROR if one.has_timed_out and not has_logged else Severity.WARNING


def _slow_story(found: list[AnswerTime], who: Who, scene: Scene) -> Story:
    one = max(found, key=lambda one: (one.has_timed_out, one.seconds))
    took = length_of_time(one.seconds)
    how = f"It gave no answer in {took}" if one.has_timed_out else f"It took {took} to answer a short question"
    silent_for = one.silent_for if one.has_timed_out else None
    silence = f" Its log had been silent for {length_of_time(silent_for)}." if silent_for else ""
    return Story(
        f"The {one.daemon} on {who.hosts()} " + ("runs, but does not answer" if one.has_timed_out else "is slow"),
        f"{how}, although its host answers.{silence}",
        f"Read the end of {who.log(one.daemon)}. On {who.hosts()}, look for a slow or hung disk under LOG and SPOOL, "
        "for slow DNS, and for a user who asks it in a loop.",
    )


def _above(vital: Vital, limit: Callable[[Scene], float], *daemons: str) -> Callable[[Vitals, Scene], bool]:
    """An ad is renewed only every few minutes, so one from before a restart or a new config does not count."""

    def is_above(one: Vitals, scene: Scene) -> bool:
        if one.daemon not in daemons or one.figures.get(vital, 0) < limit(scene):
            return False
        is_warm = (one.uptime or 0) >= _WARM_UP * scene.matchmaking.cycle
        return is_warm and one.as_of > scene.matchmaking.last_new_config(one.host)

    return is_above


def _worst(found: list[Vitals], vital: Vital) -> tuple[Vitals, float, str]:
    one = max(found, key=lambda one: one.figures[vital])
    return one, one.figures[vital], f"as of {clock_time(one.as_of)}"


def _busy_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    one, duty_cycle, when = _worst(found, Vital.DUTY_CYCLE)
    effect = "Above 98% it asks for no more matches." if one.daemon == "schedd" else "It then drops updates."
    return Story(
        f"The {one.daemon} on {who.hosts()} is overloaded",
        f"It was busy {duty_cycle:.0%} of the time, {when}. {effect}",
        f"Read the end of {who.log(one.daemon)} for what keeps it busy. Usual causes are very short jobs, a user who "
        "asks it in a loop, a high debug level and a slow disk.",
    )


def _cycle_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    _one, seconds, when = _worst(found, Vital.CYCLE_SECONDS)
    return Story(
        f"The negotiator on {who.hosts()} took {length_of_time(seconds)} for a cycle",
        f"That was its last cycle {when}. Slots that come free stay unused for that long.",
        f"In {who.log('negotiator')}, look for the schedd or the user that takes the time.",
    )


def _out_of_time_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    _, count, when = _worst(found, Vital.SUBMITTERS_OUT_OF_TIME)
    return Story(
        f"The negotiator on {who.hosts()} ran out of time for {counted(int(count), 'submitter')}",
        f"That was in its last cycle {when}. Not all their jobs were offered a slot.",
        f"In {who.log('negotiator')}, see who they are, and whether their schedd is slow or their jobs all differ.",
        knobs=("NEGOTIATOR_MAX_TIME_PER_SUBMITTER", "NEGOTIATOR_MAX_TIME_PER_SCHEDD", "NEGOTIATOR_MAX_TIME_PER_CYCLE"),
    )


def _transfer_queue_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    one, seconds, when = _worst(found, Vital.TRANSFER_WAIT_SECONDS)
    waiting, active = (int(one.figures.get(vital, 0)) for vital in (Vital.TRANSFERS_WAITING, Vital.TRANSFERS))
    return Story(
        f"File transfers on {who.hosts()} wait up to {length_of_time(seconds)} for their turn",
        f"{waiting:,} waited and {active:,} were under way, {when}. Each holds a slot meanwhile.",
        f"On {who.hosts()}, look for a transfer that hangs, or a user with very large files. If its disk and network "
        "have room, raise MAX_CONCURRENT_UPLOADS or MAX_CONCURRENT_DOWNLOADS.",
        knobs=("MAX_CONCURRENT_UPLOADS", "MAX_CONCURRENT_DOWNLOADS"),
    )


def _lost_updates_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    _, ratio, when = _worst(found, Vital.LOST_UPDATES)
    return Story(
        f"The collector on {who.hosts()} lost {ratio:.0%} of its recent updates",
        f"That is over 20 minutes, {when}. What it says of slots may be old.",
        "If that lasts, look for a network that drops packets, and for hosts that send their updates by UDP.",
        knobs=("UPDATE_COLLECTOR_WITH_TCP",),
    )


def _at_their_limit(scene: Scene) -> Iterator[Vitals]:
    """Schedds that run as many jobs as they may, with the jobs that could start. The queue is newer than the ad."""
    for one in vital_signs(scene.pool):
        schedd, limit = scene.resolve(one.name), one.figures.get(Vital.MAX_JOBS_RUNNING)
        if limit is None or one.as_of <= scene.matchmaking.last_new_config(one.host):
            continue
        own = [wait.group for wait in scene.waits if wait.group.jobs[0].schedd_id == schedd]
        groups = [group for group in own if group.has_waited_long and group.analysis and group.has_a_free_slot]
        running = (ad for job, ad in scene.matchmaking.running if job.schedd_id == schedd)
        if (
            groups
            and sum(ad.status is JobStatus.RUNNING and ad.universe not in NEED_NO_SLOT for ad in running) >= limit
        ):
            yield replace(one, jobs=[job for group in groups for job in group.jobs], cores=scene.census.free_cores)


def _limit_story(found: list[Vitals], who: Who, scene: Scene) -> Story:
    limit = counted(int(found[0].figures[Vital.MAX_JOBS_RUNNING]), "running job")
    change = f"If the host has about 1 MB of memory to spare for each further job, raise it on {who.hosts()} and run "
    return Story(
        f"The schedd on {who.hosts()} is at its limit of {limit}",
        f"That is MAX_JOBS_RUNNING. {sentence(who.jobs)} {who.by_jobs('waits', 'wait')} beside "
        f"{counted(found[0].cores, 'free core')}.",
        Advice(change, RECONFIG, " there. ", where_set("MAX_JOBS_RUNNING", found[0].host, scene, "schedd")),
    )


def _vitals(scene: Scene) -> Iterator[Vitals]:
    return vital_signs(scene.pool)


class DaemonStruggles(ExpectationRule):
    """A daemon is slow, does not answer, is overloaded or is at its limit of running jobs, or transfers queue for long.

    An error if it neither answers nor logs. Lost updates are information.
    """

    kind = "daemon-struggles"
    symptom = "daemon struggles", "daemons struggle"
    standing = Standing.ONLY_AS_ROOT
    expectations = (
        Expectation(
            "slow",
            lambda scene: answer_times(scene.pool),
            _is_slow,
            _slow_story,
            seconds=_LONG_SILENCE,  # A healthy schedd stalls for 20 s when it calls a glidein that has ended.
            recovery=6,
            severity=_an_error_if_it_is_silent,
        ),
        Expectation(
            "busy", _vitals, _above(Vital.DUTY_CYCLE, lambda _: _BUSY, "schedd", "collector"), _busy_story, recovery=6
        ),
        Expectation(
            "long-cycle",
            _vitals,
            _above(Vital.CYCLE_SECONDS, lambda scene: _LONG_CYCLE * scene.matchmaking.cycle, "negotiator"),
            _cycle_story,
            recovery=10,
        ),
        Expectation(
            "out-of-time",
            _vitals,
            _above(Vital.SUBMITTERS_OUT_OF_TIME, lambda _: 1, "negotiator"),
            _out_of_time_story,
            recovery=10,
        ),
        Expectation(
            "transfer-queue",
            _vitals,
            _above(Vital.TRANSFER_WAIT_SECONDS, lambda scene: _LONG_WAIT * scene.matchmaking.cycle, "schedd"),
            _transfer_queue_story,
            recovery=6,
        ),
        Expectation(
            "lost-updates",
            _vitals,
            _above(Vital.LOST_UPDATES, lambda _: _MANY_LOST, "collector"),
            _lost_updates_story,
            severity=information,
        ),
        Expectation("max-jobs-running", _at_their_limit, always, _limit_story, recovery=3),
    )

    def explains(self, sign: Breach, scene: Scene) -> Iterator[StartsNoJobs]:
        if sign.key.subject == ("schedd",) and sign.key.expectation.variant != "transfer-queue":
            yield StartsNoJobs(sign.host)

    def asks(self, sign: Breach, scene: Scene) -> Iterator[StartsNoJobs | DaemonDown | HostDown | Unreachable]:
        (daemon,) = sign.key.subject
        if daemon == "schedd":
            yield StartsNoJobs(sign.host)
        yield from (DaemonDown(sign.host, daemon), HostDown(sign.host), Unreachable(sign.host))
