"""Turns groups of signs into findings."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from itertools import chain
from posixpath import basename
from typing import Any

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule, Story, jobs_by_id
from condortui.diagnose.link.groups import Group
from condortui.diagnose.tell.ce_advice import with_ce_commands
from condortui.diagnose.tell.clues import Told, with_clues
from condortui.diagnose.tell.knobs import with_config
from condortui.diagnose.tell.phrases import mid_sentence, sentences
from condortui.diagnose.tell.ties import knobs_in
from condortui.diagnose.weigh.weights import Weights, weights_of
from condortui.model.advice import Advice
from condortui.model.finding import Finding, Scope
from condortui.model.jobs.dag_files import dag_file
from condortui.model.jobs.job import Job, job_order
from condortui.model.logs.event import UNDATED, Event
from condortui.model.words import brief, listed, natural, without_backticks

_EARLY_SIGNS = 4
_EARLY_LINES = 7
_LATE_LINES = 3
_ANSWERS = 4


def findings_of(root: Group, scene: Scene) -> Generator[None, None, list[Finding]]:
    """The root's own finding, and then those beneath it.

    It yields between its passes over the signs, of which there may be 100,000.
    """
    weights = yield from weights_of(root, scene)
    yield
    story = _with_aftermath(_story_of(root, scene), root, scene)
    yield
    told = with_clues(story, root, weights[root], scene)
    yield
    if told.blames_config and weights[root].scope is Scope.JOB:
        weights = yield from weights_of(root, scene, Scope.POOL)
    return (yield from _findings(root, told, weights, scene))


def _story_of(group: Group, scene: Scene) -> Story:
    story = group.rule.story(group.signs, scene)
    return story._replace(knobs=(*story.knobs, *knobs_in(group.signs[-1].detail)))  # Stories quote that.


def _findings(group: Group, told: Told, weights: Weights, scene: Scene) -> Generator[None, None, list[Finding]]:
    signs, rule, weight = group.signs, group.rule, weights[group]
    beneath: list[Finding] = []
    for child in group.children:
        beneath += yield from _findings(child, Told(_story_of(child, scene)), weights, scene)
    own_jobs = jobs_by_id(signs)
    yield
    jobs = sorted(dict.fromkeys(chain(own_jobs, *(finding.jobs for finding in beneath))), key=job_order)
    yield
    faulty = sorted({sign.host for sign in signs if sign.host}, key=natural)
    peers = sorted({peer for sign in signs for peer in sign.peers}, key=natural)
    if not faulty and not peers:
        peers = sorted({job.schedd for job in own_jobs.values() if job.schedd}, key=natural)
    times = _times(signs, beneath)
    yield
    story = told.story
    if story.is_a_mystery:
        story = story._replace(cause=sentences(story.cause, "No line says why."))
    is_a_jobs = Scope.JOB in (weight.scope, rule.scope(signs))
    if group.parent is None and is_a_jobs and not story.names_the_owners:
        story = _with_owners(story, signs)
        yield
    if group.parent is None and not rule.is_about_a_dag:
        story = _with_nodes(story, own_jobs.values(), scene)
    story, config = with_config(story, faulty, None if weight.is_active else signs[-1].last, scene)
    yield
    advice = with_ce_commands(story.advice, signs)
    yield
    finding = Finding(
        id=group.id,
        kind=rule.kind,
        identity=group.identity,
        severity=weight.severity,
        confidence="inferred" if all(sign.inferred for sign in signs) else "seen",
        caused_by=group.parent.id if group.parent else None,
        active=weight.is_active,
        count=max(1, sum(sign.count for sign in signs)),
        first_seen=min(times, default=None),
        last_seen=max(times, default=None),
        summary=without_backticks(story.summary),
        cause=without_backticks(story.cause),
        advice=advice,
        hosts=tuple(dict.fromkeys(faulty + peers)),
        jobs=tuple(jobs),
        evidence=_evidence(signs, told.line, scene),
        tally=rule.tally(signs),
        led_to=_led_to(group),
        verdict=without_backticks(rule.verdict(signs, scene) or mid_sentence(story.summary)),
        answers=tuple(dict.fromkeys(excerpt for sign in signs[-_ANSWERS:] for excerpt in sign.answers))[-_ANSWERS:],
        config=config,
        scope=weight.scope,
        harm=weight.harm,
        may_be_a_symptom=scene.can_measure and rule.is_unexplained(signs) and not (told.line or told.blames_config),
        may_be_older=signs[0].may_be_older,
        clues=tuple(map(without_backticks, told.clues)),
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
