"""Explains a problem that no rule could: by the daemon's last words, and by the host's config."""

from condortui.diagnose.groups import Group
from condortui.diagnose.phrases import NO_LINE_SAYS_WHY, quoted, sentences
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import AnySign, Story
from condortui.diagnose.suspects import config_sentences
from condortui.model.advice import Advice
from condortui.model.event import Event
from condortui.model.finding import Scope
from condortui.model.kinds import Kind, Severity
from condortui.model.templates import tells_why
from condortui.model.words import brief

_SUMMARY_CLUE = 80
_CAUSE_CLUE = 300
_MOST_PROSE = 900  # Characters of summary, cause and advice together. More is no longer a diagnosis.


def last_words(root: Group, scene: Scene) -> Event | None:
    """Of the unfamiliar errors that belong to an unexplained problem, the first that tells a cause."""
    if not root.rule.is_unexplained(root.signs):
        return None
    faulty = {sign.host for sign in root.signs}
    lines = [
        sign.evidence[0]
        for group in root.descendants()
        for sign in group.signs
        if sign.evidence and sign.evidence[0].kind is Kind.UNFAMILIAR_ERROR
    ]

    def how_late_and_vague(line: Event) -> tuple[bool, bool, float, int]:
        return line.log.host not in faulty, not tells_why(line.reason), scene.time(line), line.seq

    return min(lines, key=how_late_and_vague, default=None)


def with_clues(story: Story, root: Group, words: Event | None, scene: Scene) -> Story:
    if words:
        story = _with_last_words(story, words, scene)
    signs: list[AnySign] = root.signs
    is_harmless = not root.children and all(sign.severity is Severity.INFO for sign in signs)
    if is_harmless or root.is_planned or root.rule.scope(signs) is Scope.JOB:
        return story
    lines = [event.text for event in (words, *signs[0].evidence, *signs[-1].evidence) if event]
    for addition in config_sentences(signs, " ".join(lines), " ".join(story), root.rule.is_unexplained(signs), scene):
        if len(" ".join(story)) + len(addition) <= _MOST_PROSE:
            story = story._replace(cause=sentences(story.cause, addition))
    return story


def _with_last_words(story: Story, words: Event, scene: Scene) -> Story:
    """A summary that gives a reason after a colon keeps it, and its advice. The line is then only a further clue."""
    teller = f"The {words.log.daemon} on {scene.name(words.log.host, scene.role(words.log.daemon))}"
    line = quoted(words.reason, _CAUSE_CLUE)
    if ": " in story.summary:
        return story._replace(cause=sentences(story.cause, f"{teller} also logged this at the time: {line}"))
    cause = story.cause.replace(NO_LINE_SAYS_WHY, "").strip()
    return Story(
        f"{story.summary}: {brief(words.reason, _SUMMARY_CLUE)}",
        sentences(cause, f"{teller} logged this at the time, which may be the cause: {line}"),
        Advice("Start with what that line names. ", story.advice),
    )
