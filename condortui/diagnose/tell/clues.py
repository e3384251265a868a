"""Explains a problem that no rule could: by the daemon's last words, and by the host's config."""

import re
from collections.abc import Iterator
from itertools import islice

from condortui.diagnose.detect.daemons.unfamiliar_error import UnfamiliarError
from condortui.diagnose.detect.notices import noticed, story_of
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Story
from condortui.diagnose.link.groups import Group
from condortui.diagnose.tell.phrases import NO_LINE_SAYS_WHY, quoted, sentences
from condortui.diagnose.tell.suspects import Wordings, config_sentences
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno
from condortui.model.finding import Scope
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.notice import Notice
from condortui.model.logs.templates import tells_why
from condortui.model.words import brief

_FROM_A_HOOK = re.compile(r"\(\w+ Failure\): (?P<words>.+)")
_SIGNS_SEARCHED = 10
_LINES_SEARCHED = 100
_NEAR = 4000  # Characters of log, which is a screenful.
_BEFORE, _AFTER = 90, 5  # Seconds.
_SUMMARY_CLUE = 80
_CAUSE_CLUE = 300
_MOST_PROSE = 900  # Characters of summary, cause and advice together. More is no longer a diagnosis.


def last_words(root: Group, scene: Scene) -> Event | None:
    """Of the errors, hints and notices that belong to an unexplained problem, the first that tells a cause."""
    if not root.rule.is_unexplained(root.signs):
        return None
    faulty = {sign.host for sign in root.signs}
    lines = [*_unfamiliar_beneath(root), *_hints_beside(root.signs, scene), *_notices_at(root.signs, scene)]

    # Either end of a run may be at fault, and the end that met a system error is the likelier.
    in_runs = (
        line for sign in root.signs[:_SIGNS_SEARCHED] if sign.run for line in sign.run.events(Kind.UNFAMILIAR_ERROR)
    )
    with_errno = {(line.log, line.seq) for line in in_runs if Errno.worded_in(line.body)}

    def how_late_and_vague(line: Event) -> tuple[bool, bool, bool, float, int]:
        is_elsewhere = line.log.host not in faulty
        return (
            (line.log, line.seq) not in with_errno,
            is_elsewhere,
            not tells_why(line.body),
            scene.time(line),
            line.seq,
        )

    return min(lines, key=how_late_and_vague, default=None)


def _unfamiliar_beneath(root: Group) -> Iterator[Event]:
    for group in root.descendants():
        if group.rule.kind == UnfamiliarError.kind:
            yield from (sign.evidence[0] for sign in group.signs)


def _errno_beneath(root: Group, story: Story) -> list[Wordings]:
    """A line that a rule knows often says only what failed. The system's own reason is then on the line before it."""
    told = story.text
    if Errno.worded_in(told):
        return []
    own = [line for sign in root.signs[:_SIGNS_SEARCHED] for line in sign.evidence]
    for line in islice(_unfamiliar_beneath(root), _LINES_SEARCHED):
        if any(_is_just_above(line, one) for one in own) and Errno.worded_in(line.reason):
            return [[f"Just before that, the {line.log.daemon} logged: {quoted(line.reason, _CAUSE_CLUE)}"]]
    return []


def _program_output_beneath(root: Group) -> list[Wordings]:
    """A daemon copies to its log what a hook of the site's printed, which says more than that the hook failed."""
    for line in islice(_unfamiliar_beneath(root), _LINES_SEARCHED):
        if found := _FROM_A_HOOK.match(line.reason):
            return [[f"The hook printed: {quoted(found['words'], _CAUSE_CLUE)}"]]
    return []


def _hints_beside(signs: list[AnySign], scene: Scene) -> list[Event]:
    """Those that first came with the trouble, just above one of its own lines."""
    searched = (*signs[:_SIGNS_SEARCHED], signs[-1])
    own = [line for sign in searched for line in sign.evidence]
    own += [line for sign in searched if sign.run for line in sign.run.events(Kind.STARTER_FAILED)]
    logs = {line.log for line in own}
    hints = (burst.first for burst in scene.faults.of(Kind.HINT) if burst.first.log in logs)
    return [hint for hint in hints if any(_is_just_above(hint, line) for line in own)]


def _notices_at(signs: list[AnySign], scene: Scene) -> Iterator[Event]:
    """Known warnings that the faulty host began to log as the trouble began. They are findings of their own too."""
    faulty, began = {sign.host for sign in signs}, min(sign.first for sign in signs)
    for burst in scene.faults.of(Kind.NOTICE):
        line, notice = burst.first, burst.first.message
        if not isinstance(notice, Notice) or notice.is_common or notice.is_a_guard:
            continue
        if notice.scope is Scope.POOL and line.log.host in faulty and -_AFTER <= began - scene.time(line) <= _BEFORE:
            yield line


def _is_just_above(one: Event, other: Event) -> bool:
    return one.log is other.log and 0 < other.seq - one.seq <= _NEAR and other.stamp - one.stamp <= 1


def with_clues(story: Story, root: Group, words: Event | None, scene: Scene) -> Story:
    if words:
        story = _with_last_words(story, words, {sign.host for sign in root.signs}, scene)
    signs: list[AnySign] = root.signs
    is_harmless = not root.children and all(sign.severity is Severity.INFO for sign in signs)
    if is_harmless or root.is_planned:
        return story
    lines = [event.text for event in (words, *signs[0].evidence, *signs[-1].evidence) if event]
    # A job's own fault may yet follow from a change on its host, but a host's oddities would only distract from it.
    is_unexplained = root.rule.is_unexplained(signs) and root.rule.scope(signs) is Scope.POOL
    additions = [
        *([] if words else _errno_beneath(root, story)),
        *_program_output_beneath(root),
        *config_sentences(signs, " ".join(lines), story.text, is_unexplained, scene),
    ]
    for addition in additions:
        room = _MOST_PROSE - len(story.text)
        fitting = next((wording for wording in addition if len(wording) <= room), "")
        story = story._replace(cause=sentences(story.cause, fitting))
    return story


def _with_last_words(story: Story, words: Event, faulty: set[str | None], scene: Scene) -> Story:
    """A summary that gives a reason after a colon keeps it, and its advice. The line is then only a further clue."""
    teller = f"The {words.log.daemon} on {scene.name(words.log.host, scene.role(words.log.daemon))}"
    line = quoted(words.body, _CAUSE_CLUE)
    if isinstance(words.message, Notice) and words.log.host in faulty:
        advice = story_of([noticed([words])], scene).advice
        if len(story.text) + len(line) + len(advice) <= _MOST_PROSE:
            story = story._replace(advice=Advice(advice, " ", story.advice))
    if ": " in story.summary:
        if words.log.host not in faulty:
            return story
        return story._replace(cause=sentences(story.cause, f"{teller} also logged this at the time: {line}"))
    cause = story.cause.replace(NO_LINE_SAYS_WHY, "").strip()
    return Story(
        f"{story.summary}: {brief(words.body, _SUMMARY_CLUE)}",
        sentences(cause, f"{teller} logged this at the time, which may be the cause: {line}"),
        Advice("Start with what that line names. ", story.advice),
    )
