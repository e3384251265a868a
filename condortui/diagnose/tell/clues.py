"""Sorts what happened near a problem: what is tied to the fault joins its story, and the rest are clues."""

import re
from typing import NamedTuple

from condortui.diagnose.detect.notices import noticed, story_of
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.groups import Group
from condortui.diagnose.tell.knobs import set_in
from condortui.diagnose.tell.last_words import Nearby, lines_near
from condortui.diagnose.tell.phrases import clock_time, quoted, sentences
from condortui.diagnose.tell.remedies import release
from condortui.diagnose.tell.suspects import Inquiry, Suspect, complaint_of
from condortui.diagnose.tell.ties import has_value_in, knobs_in
from condortui.diagnose.tell.who import Who
from condortui.diagnose.weigh.one_host import only_on_one_host
from condortui.diagnose.weigh.weights import Weight
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno
from condortui.model.finding import Scope
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Notice
from condortui.model.logs.templates import template_of
from condortui.model.words import brief

_FROM_A_HOOK = re.compile(r"\(\w+ Failure\): (?P<words>.+)")
_LINES_AS_CLUES = 3
_IN_A_SUMMARY = 80
_IN_A_SENTENCE = 300
_MOST_PROSE = 900  # Characters of summary, cause and advice together. More is no longer a diagnosis.


class Told(NamedTuple):
    story: Story
    clues: tuple[str, ...] = ()
    line: Event | None = None  # The one that joined the story, and so is evidence.
    blames_config: bool = False


def with_clues(story: Story, root: Group, weight: Weight, scene: Scene) -> Told:
    signs, near = root.signs, lines_near(root, scene)
    is_harmless = root.is_planned or all(sign.severity is Severity.INFO or sign.downtime for sign in signs)
    is_harmless = is_harmless or weight.severity is Severity.INFO
    story, line = _with_a_line(story, root, near, scene)
    clues = [_as_a_clue(one, scene) for one in _untold(near, line, root)[:_LINES_AS_CLUES]]
    if is_harmless:
        return Told(story, tuple(clues), line)

    if is_everyones := weight.scope is Scope.POOL and root.rule.scope(signs) is Scope.JOB:
        story = _as_no_mistake_of_the_owners(story, root, scene)
    inquiry = Inquiry(root, story, line, weight.scope, scene)
    lines, last_words = inquiry.lines, line.body if line else ""
    is_unexplained = root.rule.is_unexplained(signs)
    if culprits := inquiry.culprits(is_explained_by_a_line=bool(line)):
        story = _with_culprits(story, culprits, inquiry, root, scene)
    elif not Advice(story.advice).cites:
        mentioned = (Advice(" ", set_in(one, scene)) for one in inquiry.mentioned()[:1])
        story = _fitting(story._replace(advice=Advice(story.advice, *mentioned)), story)
    story = story._replace(knobs=(*story.knobs, *knobs_in(lines if is_unexplained else last_words)))
    if (is_unexplained or is_everyones) and (config := scene.config(signs[0].host)):
        with_values = [one for one in config.set_in_files() if has_value_in(one, lines) and "/" in one.value]
        with_values.sort(key=lambda setting: -len(setting.value))
        story = story._replace(knobs=(*story.knobs, *(setting.knob for setting in with_values[:1])))
        if config.stops_daemons:
            story = _with_cause(story, *complaint_of(signs[0].host, scene))
        elif signs[-1].is_current:
            clues += complaint_of(signs[0].host, scene)
    return Told(story, (*clues, *inquiry.clues(culprits)), line, bool(culprits))


def _as_no_mistake_of_the_owners(story: Story, root: Group, scene: Scene) -> Story:
    who = Who(root.signs, scene)
    if (only := only_on_one_host(root, scene)) is None:
        story = story._replace(names_the_owners=True)
        return _with_cause(story, f"The same failure strikes {who.owners}, so it is probably no mistake of theirs.")
    host, others = scene.name(only.host, "that host"), scene.names(only.other_hosts, "other hosts")
    advice = Advice(f"Compare {host} with {others}: what is mounted, and who may use it. Mend that.", release(who))
    said = f"It happens only on {host}: {only.succeeded:,} others of the cluster succeeded on {others}."
    return _with_cause(story._replace(advice=advice), said)


def _with_a_line(story: Story, root: Group, near: list[Nearby], scene: Scene) -> tuple[Story, Event | None]:
    faulty = {sign.host for sign in root.signs}
    for line, is_tied, _ in near if root.rule.is_unexplained(root.signs) else ():
        # Once the reason is known, what the other end logged is only what followed.
        if is_tied and (line.log.host in faulty or not story.why):
            return _with_last_words(story, line, scene), line
    for line, is_tied, is_just_above in near:
        # A daemon copies to its log what a hook of the site's printed, which says more than that the hook failed.
        if is_tied and (found := _FROM_A_HOOK.match(line.reason)):
            return _with_cause(story, f"The hook printed: {quoted(found['words'], _IN_A_SENTENCE)}"), line
        # A line that a rule knows often says only what failed. The system's own reason is then on the line before it.
        if is_just_above and Errno.worded_in(line.reason) and not _has_an_errno(story, root):
            words = quoted(line.reason, _IN_A_SENTENCE)
            return _with_cause(story, f"Just before that, the {line.log.daemon} logged: {words}"), line
    return story, None


def _untold(near: list[Nearby], told: Event | None, root: Group) -> list[Event]:
    """One line for each wording that neither the story nor a symptom gives."""
    of_symptoms = (sign.evidence[0] for group in root.descendants() if group.is_unfamiliar for sign in group.signs[:1])
    known = {template_of(line.body) for line in (told, *of_symptoms) if line}
    firsts: dict[str, Event] = {}
    for one in near:
        firsts.setdefault(template_of(one.line.body), one.line)
    return [line for template, line in firsts.items() if template not in known]


def _has_an_errno(story: Story, root: Group) -> bool:
    return bool(story.errno or Errno.worded_in(root.signs[-1].detail))


def _with_last_words(story: Story, line: Event, scene: Scene) -> Story:
    """A story that has a reason keeps it in its summary."""
    if isinstance(line.message, Notice):
        known = story_of([noticed([line])], scene)
        story, advice = story._replace(knobs=(*known.knobs, *story.knobs)), Advice(known.advice, " ", story.advice)
    else:
        advice = Advice("" if story.why else "Start with what that line names. ", story.advice)
    told = _with_cause(
        story, f"The {_teller(line, scene)} logged this at the time: {quoted(line.body, _IN_A_SENTENCE)}"
    )
    told = told._replace(why=story.why or brief(line.body, _IN_A_SUMMARY).rstrip(" :."))
    return _fitting(told._replace(advice=advice), told)


def _with_culprits(story: Story, culprits: list[Suspect], inquiry: Inquiry, root: Group, scene: Scene) -> Story:
    """The rule's own advice follows if there is room, unless it was for the job's owner."""
    is_a_jobs = root.rule.scope(root.signs) is Scope.JOB
    if not is_a_jobs and any(one.setting.knob in story.knobs and not one.change for one in culprits):
        # The rule has compared the hosts for itself, and knows better which of them to change.
        return _fitting(_with_cause(story, *inquiry.cause(culprits)), _with_cause(story, *inquiry.cause(culprits[:1])))
    tellings = []
    for some in (culprits[:count] for count in range(len(culprits), 0, -1)):
        told, advice = _with_cause(story, *inquiry.cause(some)), inquiry.advice(some)
        if not is_a_jobs:
            tellings.append(told._replace(advice=Advice(advice, " If that is as it should be: ", story.advice)))
        tellings.append(told._replace(advice=Advice(advice, release(Who(root.signs, scene)))))
    return _fitting(*tellings)


def _with_cause(story: Story, *more: str) -> Story:
    return story._replace(cause=sentences(story.cause, *more), is_a_mystery=False)


def _fitting(*tellings: Story) -> Story:
    """The first that is short enough, or else the last."""
    fitting = (one for one in tellings if len(one.summary) + len(one.cause) + len(one.advice) <= _MOST_PROSE)
    return next(fitting, tellings[-1])


def _as_a_clue(line: Event, scene: Scene) -> str:
    return f"At {clock_time(scene.time(line))} the {_teller(line, scene)} logged: {quoted(line.body, _IN_A_SENTENCE)}"


def _teller(line: Event, scene: Scene) -> str:
    return f"{line.log.daemon} on {scene.name(line.log.host, scene.role(line.log.daemon))}"
