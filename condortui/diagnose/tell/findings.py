"""Turns groups of signs into findings, and ranks them."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import chain
from posixpath import basename
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule, Story, Vagueness, jobs_by_id
from condortui.diagnose.link.groups import Group
from condortui.diagnose.tell.ce_advice import with_ce_commands
from condortui.diagnose.tell.clues import Weighed, weigh
from condortui.diagnose.tell.knobs import with_config
from condortui.diagnose.tell.phrases import mid_sentence, sentences
from condortui.diagnose.tell.ties import knobs_in
from condortui.model.advice import Advice
from condortui.model.finding import Finding, Scope
from condortui.model.jobs.dag_files import dag_file
from condortui.model.jobs.job import Job, job_order
from condortui.model.logs.event import UNDATED, Event
from condortui.model.logs.kinds import Severity
from condortui.model.words import brief, listed, natural, without_backticks

_EARLY_SIGNS = 4
_EARLY_LINES = 7
_LATE_LINES = 3
_ANSWERS = 4


def findings_of(group: Group, scene: Scene, is_excused: bool = False) -> Generator[None, None, list[Finding]]:
    """The group's own finding, and then those beneath it. What follows from something planned is excused.

    It yields between its passes over the signs, of which there may be 100,000.
    """
    signs, rule = group.signs, group.rule
    beneath: list[Finding] = []
    for child in group.children:
        beneath += yield from findings_of(child, scene, is_excused or group.is_planned)
    severities = {sign.severity for sign in signs} | {finding.severity for finding in beneath}
    own_jobs = jobs_by_id(signs)
    yield
    is_a_jobs = rule.scope(signs) is Scope.JOB
    # A job's own fault goes with its jobs, whatever it made a host look like.
    has_gone = is_a_jobs and bool(own_jobs) and all(job.is_finished for job in own_jobs.values())
    blocks_work = not has_gone and any(one.active and one.severity is Severity.ERROR for one in beneath)
    rule_of = {symptom.id: symptom.rule for symptom in group.descendants()}
    if is_a_jobs:
        # The job has left the queue, but its owner still has to correct it before the DAG can go on.
        blocks_work = blocks_work or any(one.active and rule_of[one.id].is_about_a_dag for one in beneath)
    is_active = blocks_work or not all(_is_resolved(sign, rule, scene) for sign in reversed(signs))
    if not is_active:
        # Lines that belong to an incident are resolved with it.
        beneath = [replace(one, active=False) if has_gone or rule_of[one.id].is_only_a_line else one for one in beneath]
    yield
    jobs = sorted(dict.fromkeys(chain(own_jobs, *(finding.jobs for finding in beneath))), key=job_order)
    yield
    faulty = sorted({sign.host for sign in signs if sign.host}, key=natural)
    peers = sorted({peer for sign in signs for peer in sign.peers}, key=natural)
    if not faulty and not peers:
        peers = sorted({job.schedd for job in own_jobs.values() if job.schedd}, key=natural)
    times = _times(signs, beneath)
    yield
    story = rule.story(signs, scene)
    story = story._replace(knobs=(*story.knobs, *knobs_in(signs[-1].detail)))  # Stories quote that.
    yield
    weighed = Weighed(story) if group.parent else weigh(_with_aftermath(story, group, scene), group, scene)
    story, scope = weighed.story, Scope.POOL if weighed.blames_config else rule.scope(signs)
    if story.is_a_mystery:
        story = story._replace(cause=sentences(story.cause, "No line says why."))
    if group.parent is None and is_a_jobs and not story.names_the_owners:
        story = _with_owners(story, signs)
    if group.parent is None and not rule.is_about_a_dag:
        story = _with_nodes(story, own_jobs.values(), scene)
    story, config = with_config(story, faulty, None if is_active else signs[-1].last, scene)
    yield
    advice = with_ce_commands(story.advice, signs)
    yield
    finding = Finding(
        id=group.id,
        kind=rule.kind,
        identity=group.identity,
        severity=Severity.INFO if is_excused else min(severities, key=lambda severity: severity.rank),
        confidence="inferred" if all(sign.inferred for sign in signs) else "seen",
        caused_by=group.parent.id if group.parent else None,
        active=is_active and not is_excused,
        count=max(1, sum(sign.count for sign in signs)),
        first_seen=min(times, default=None),
        last_seen=max(times, default=None),
        summary=without_backticks(story.summary),
        cause=without_backticks(story.cause),
        advice=advice,
        hosts=tuple(dict.fromkeys(faulty + peers)),
        jobs=tuple(jobs),
        evidence=_evidence(signs, weighed.line, scene),
        tally=rule.tally(signs),
        led_to=_led_to(group),
        verdict=without_backticks(rule.verdict(signs, scene) or mid_sentence(story.summary)),
        answers=tuple(dict.fromkeys(excerpt for sign in signs[-_ANSWERS:] for excerpt in sign.answers))[-_ANSWERS:],
        config=config,
        scope=scope,
        clues=tuple(map(without_backticks, weighed.clues)),
        downtimes=tuple(dict.fromkeys(sign.downtime for sign in signs if sign.downtime)),
    )
    return [finding, *beneath]


def _with_aftermath(story: Story, group: Group, scene: Scene) -> Story:
    for child in group.children:
        if aftermath := child.rule.aftermath(child.signs, scene):
            its_own = child.rule.story(child.signs, scene)
            knobs = (*its_own.knobs, *(one.setting.knob for one in Advice(its_own.advice).cites))
            return story._replace(cause=sentences(story.cause, aftermath), knobs=(*knobs, *story.knobs))
    return story


def _with_owners(story: Story, signs: list[AnySign]) -> Story:
    """The admin has to know whom to tell. A name inside a path, such as /home/alice, does not say that."""
    owners = sorted({job.owner for sign in signs for job in sign.all_jobs if job.owner}, key=natural)
    if not owners:
        return story
    whose = "The owner is" if len(owners) == 1 else "The owners are"
    return story._replace(cause=sentences(story.cause, f"{whose} {listed(owners)}."))


def _with_nodes(story: Story, jobs: Iterable[Job], scene: Scene) -> Story:
    """A DAG waits in silence for a node whose job does not finish."""
    nodes: defaultdict[str, set[str]] = defaultdict(set)  # By DAGMan's job.
    for job in jobs:
        if job.listing and job.listing.ad.dag_node and job.dagman_id and not job.is_finished:
            nodes[job.dagman_id].add(brief(job.listing.ad.dag_node, 60))
    if not nodes:
        return story
    dag = min(nodes)
    dagman = scene.pool.jobs.by_id.get(dag)
    file = dag_file(dagman.listing.ad) if dagman and dagman.listing else None
    name = f"The DAG {brief(basename(file), 60)}" if file else "A DAG"
    which = f"node{'s' if len(nodes[dag]) > 1 else ''} {listed(sorted(nodes[dag], key=natural))}"
    return story._replace(cause=sentences(story.cause, f"{name} waits for its {which}."))


def _is_resolved(sign: AnySign, rule: Rule[Any], scene: Scene) -> bool:
    return rule.mended(sign, scene) or (not sign.is_current and scene.has_lapsed(sign.host, sign.last))


def rank(group: Group, root: Finding) -> tuple[bool, bool, int, bool, bool, int, int, str]:
    """What is wrong now comes first. Then the more severe, the admin's before a user's, and what affects more work.

    What may be the symptom of anything else, such as "no slot matches" with no reason, comes after every other problem.
    """
    needs_action = root.active and root.severity is not Severity.INFO
    vagueness = group.rule.vagueness(group.signs)
    return (
        not needs_action,
        vagueness is Vagueness.BARE_SYMPTOM,
        root.severity.rank,
        vagueness is Vagueness.UNFAMILIAR,
        root.scope is Scope.JOB,
        -len(root.jobs),
        -root.count,
        root.id,
    )


def _times(signs: list[AnySign], beneath: list[Finding]) -> list[float]:
    """A finding whose own lines have no time of day takes the time of its symptoms."""
    if dated := list(filter(_is_dated, signs)):
        return [time for sign in dated for time in (sign.first, sign.last)]
    return [finding.first_seen for finding in beneath if finding.first_seen]


def _is_dated(sign: AnySign) -> bool:
    return bool(sign.answers) or any(event.basis != UNDATED for event in sign.evidence)


def _evidence(signs: list[AnySign], last_words: Event | None, scene: Scene) -> tuple[Event, ...]:
    """The first occurrences, which have the full reason, and the latest."""
    early = [event for sign in signs[:_EARLY_SIGNS] for event in sign.evidence][:_EARLY_LINES]
    late = signs[-1].evidence[-_LATE_LINES:]
    unique = {(event.log, event.seq): event for event in (last_words, *early, *late) if event}
    return tuple(event for _, (event, _) in scene.pool.ordered((event, None) for event in unique.values()))


def _led_to(group: Group) -> tuple[str, ...]:
    """One tally for each kind of symptom, however many findings that kind has."""
    by_rule: dict[Rule[Any], list[AnySign]] = {}
    for symptom in group.descendants():
        by_rule.setdefault(symptom.rule, []).extend(symptom.signs)
    return tuple(rule.tally(signs) for rule, signs in by_rule.items())
