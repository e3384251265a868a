from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from condortui.diagnose.detect.expectations.expectation import (
    Breach,
    Expectation,
    ExpectationRule,
    a_warning_if_jobs_wait,
    always,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.topics import LacksResource
from condortui.diagnose.tell.core_words import cores_on_hosts, jobs_that_wait
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time, sentences
from condortui.diagnose.tell.remedies import RECONFIG, restart
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice, Command, Part
from condortui.model.condor.start import Closure
from condortui.model.finding import Scope
from condortui.model.jobs.batch import Batch
from condortui.model.words import brief, length_of_time, memory_in_words
from condortui.state.cores.idle_cores import DrainedCores, IdleCores, Stranded

_LONG_AGO = 30  # Cycles.
_LONGEST_EVICTION = 3600  # Seconds. By default a job gets 10 minutes to leave.
_NO_DISK = "no-disk"
_MOST = 0.5
_FAR_LESS = 0.25
_HOSTS_IN_ADVICE = 3


def _costs_much(one: IdleCores) -> bool:
    return bool(one.jobs) and (one.part_of_the_pool > _MOST or one.is_all_they_fit)


def _drain_is_amiss(one: DrainedCores, scene: Scene) -> bool:
    ended_long_ago = one.ended is not None and scene.now - one.ended >= _LONG_AGO * scene.matchmaking.cycle
    return ended_long_ago or (_costs_much(one) and not one.is_by_defrag)


def _drain_story(found: list[DrainedCores], who: Who, scene: Scene) -> Story:
    began = max((one.began or 0 for one in found), default=0)
    when = f"The drain began {length_of_time(scene.now - began)} ago, at {clock_time(began)}." if began else ""
    if all(one.ended for one in found):
        end = "No job is left there, and it lasts until it is cancelled."
    else:
        ends = max(one.ends or 0 for one in found)
        end = "Jobs still run there" + (f", until {clock_time(ends)} at the latest." if ends > scene.now else ".")
    machines = [one.slots[0].machine for one in found]
    cancels: list[Part] = []
    for machine in machines if len(machines) <= _HOSTS_IN_ADVICE else ["HOST"]:
        cancels += [" and " if cancels else "", Command("condor_drain", "-cancel", machine.lstrip("-"))]
    each = ", for each host" if len(machines) > _HOSTS_IN_ADVICE else ""
    manager = scene.names(scene.collectors[:1], CENTRAL_MANAGER)
    return Story(
        f"{cores_on_hosts(found, who, 'is', 'are')} drained",
        sentences(when, end, jobs_that_wait(who)),
        Advice(f"Ask whoever drained it whether that work is done. If so, on {manager}, run ", *cancels, f"{each}."),
        why=brief(found[0].reason, 80) or None,
        names_the_owners=True,
    )


def _owner_state_is_amiss(one: IdleCores, scene: Scene) -> bool:
    config = scene.config(one.host)
    is_owner = config.value("IS_OWNER", "startd") if config else ""
    return (
        config is not None and bool(one.jobs) and not Closure(is_owner).is_a_policy and "START" not in is_owner.upper()
    )


def _owner_story(found: list[IdleCores], who: Who, scene: Scene) -> Story:
    change = f"If that is not meant, change IS_OWNER on {who.hosts()} and run "
    return Story(
        f"{cores_on_hosts(found, who, 'stays', 'stay')} in the Owner state",
        sentences("IS_OWNER is true there, so the slots take no jobs.", jobs_that_wait(who)),
        Advice(change, RECONFIG, " there. ", where_set("IS_OWNER", found[0].host, scene, "startd")),
        names_the_owners=True,
    )


def _is_wedged(one: IdleCores, scene: Scene) -> bool:
    return one.since is not None and scene.now - one.since >= _LONGEST_EVICTION


def _wedged_story(found: list[IdleCores], who: Who, scene: Scene) -> Story:
    slot = found[0].slots[0]
    return Story(
        f"{cores_on_hosts(found, who, 'is', 'are')} stuck in {slot.state}/{slot.activity}",
        sentences(f"That should take moments, and began at {clock_time(found[0].since or 0)}.", jobs_that_wait(who)),
        Advice(
            f"Look for {slot.name} in {who.log('startd')}, and for a job's process that cannot be killed. If there is "
            "none, ",
            restart("startd"),
            ".",
        ),
        names_the_owners=True,
    )


def _has_too_little_memory(one: Stranded, scene: Scene) -> bool:
    usual = one.usual_memory_per_core
    return bool(one.jobs) and usual is not None and one.memory_per_core <= _FAR_LESS * usual


def _little_memory_story(found: list[Stranded], who: Who, scene: Scene) -> Story:
    own, usual = (
        memory_in_words(round(one or 0)) for one in (found[0].memory_per_core, found[0].usual_memory_per_core)
    )
    return Story(
        f"{cores_on_hosts(found, who, 'is', 'are')} stranded",
        sentences(
            f"The other hosts have {usual} for each core. A few jobs have taken all the memory here.",
            jobs_that_wait(who),
        ),
        Advice(
            f"On {who.hosts()}, check that the machine has all its memory, and check MEMORY, RESERVED_MEMORY and "
            "NUM_CPUS. After a change, ",
            restart("startd"),
            ".",
        ),
        why=f"there is only {own} of memory for each core",
        knobs=("MEMORY", "RESERVED_MEMORY", "NUM_CPUS"),
        names_the_owners=True,
    )


def _no_disk_story(found: list[IdleCores], who: Who, scene: Scene) -> Story:
    config = scene.config(found[0].host)
    folder = (config.value("EXECUTE", "startd") if config else "") or "EXECUTE"
    left = memory_in_words(sum(slot.disk_kb or 0 for slot in found[0].slots) // 1024)
    return Story(
        f"{cores_on_hosts(found, who, 'has', 'have')} no disk for a job",
        sentences("The other hosts have far more, so the execute folder is probably full.", jobs_that_wait(who)),
        Advice(
            f"On {who.hosts()}, run ",
            Command("df", "-h", folder),
            " and free some space, or lower RESERVED_DISK. A startd may count its disk only when it starts, so then ",
            restart("startd"),
            ".",
        ),
        why=f"only {left} is free",
        knobs=("EXECUTE", "RESERVED_DISK"),
        names_the_owners=True,
    )


def _stranded_by_a_batch(scene: Scene) -> Iterator[Stranded]:
    """Only by one that strands most of the pool, while the jobs of others wait."""
    found = [one for one in scene.idle_cores.stranded() if not _has_too_little_memory(one, scene)]
    cores: Counter[object] = Counter()
    for one in found:
        cores[one.batch] += one.cores
    of_others = {}
    for one in found:
        if one.batch and cores[one.batch] > _MOST * scene.census.total_cores:
            if id(one.jobs) not in of_others:
                of_others[id(one.jobs)] = [job for job in one.jobs if job.owner != one.batch.owner]
            if of_others[id(one.jobs)]:
                yield replace(one, subject=tuple(map(str, one.batch)), jobs=of_others[id(one.jobs)])


def _batch_story(found: list[Stranded], who: Who, scene: Scene) -> Story:
    batch = Batch(*found[0].subject)
    return Story(
        f"{cores_on_hosts(found, who, 'is', 'are')} stranded by {batch.words}",
        sentences("Its jobs ask for nearly all the memory or disk there, and for few cores.", jobs_that_wait(who)),
        "Ask its owner whether the jobs need that much. Each job's page shows what it really uses.",
        names_the_owners=True,
    )


class CoresUnusable(ExpectationRule):
    """Cores do no work while jobs wait: they are drained, in the Owner state, stuck between jobs, or stranded.

    So are those of a host whose disk is full. A drain is a problem if it ended 30 cycles ago, takes most of the pool,
    or takes every slot that some job fits. Defrag's drains under way and a desktop's owner are no problem.
    """

    kind = "cores-unusable"
    symptom = "host has unusable cores", "hosts have unusable cores"
    expectations = (
        Expectation(
            "drained",
            lambda scene: scene.idle_cores.drained(),
            _drain_is_amiss,
            _drain_story,
            patience=3,
            severity=a_warning_if_jobs_wait,
        ),
        Expectation(
            "owner", lambda scene: scene.idle_cores.in_owner_state(), _owner_state_is_amiss, _owner_story, patience=3
        ),
        Expectation("wedged", lambda scene: scene.idle_cores.changing_hands(), _is_wedged, _wedged_story),
        Expectation(
            "little-memory",
            lambda scene: scene.idle_cores.stranded(),
            _has_too_little_memory,
            _little_memory_story,
            recovery=3,
        ),
        Expectation(
            _NO_DISK,
            lambda scene: scene.idle_cores.short_of_disk(),
            always,
            _no_disk_story,
            severity=a_warning_if_jobs_wait,
        ),
        Expectation("stranded-by-a-batch", _stranded_by_a_batch, always, _batch_story, patience=3, scope=Scope.JOB),
    )

    def explains(self, sign: Breach, scene: Scene) -> Iterator[LacksResource]:
        if sign.key.expectation.variant == _NO_DISK:
            yield LacksResource("disk")
