"""`condortui history` in each format. Its Markdown is a note for whoever takes over."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from condortui.export import outline, tables
from condortui.export.json import finding_as_json
from condortui.export.markdown import fenced, plain, with_commands
from condortui.export.text import paragraph
from condortui.model.advice import parts_of
from condortui.model.past import Figure, Past, PastProblem
from condortui.model.settings import Settings
from condortui.model.words import counted
from condortui.pool.pool import Pool
from condortui.views.labels import SHORT_NAMES
from condortui.views.problems.history import when
from condortui.views.problems.problems import mark_of
from condortui.views.problems.silences import silence_note
from condortui.views.times import day_and_time, full_time, iso

FORMATS = ("text", "markdown", "json")


class History(NamedTuple):
    pool: str
    since: float
    until: float
    now: float
    problems: list[PastProblem]
    past: Past

    @property
    def headline(self) -> str:
        return f"History of {self.pool}, from {day_and_time(self.since)} to {full_time(self.until)}"

    @property
    def sections(self) -> Iterator[tuple[str, list[PastProblem]]]:
        for title, is_open in (("Still open", True), ("Over", False)):
            if some := [one for one in self.problems if one.finding.active is is_open]:
                yield title, sorted(some, key=lambda one: (one.finding.severity.rank, -one.opened))

    @property
    def all_clear(self) -> str:
        was_watched = any(one.time >= self.since and not one.is_estimated for one in self.past.samples)
        return "No problem was seen while the pool was watched." if was_watched else "Nothing watched the pool then."

    def facts(self, problem: PastProblem) -> str:
        finding = problem.finding
        harm = f" It harmed {finding.harm.words}." if finding.harm.words else ""
        return f"{when(problem, self.now)}{harm} ({finding.kind}, {finding.severity}, id {finding.id})"


def render(history: History, form: str) -> str:
    if form == "json":
        return _as_json(history)
    return "\n\n".join(_blocks(history)) + "\n" if form == "markdown" else "\n".join(_lines(history)) + "\n"


def _lines(history: History) -> Iterator[str]:
    yield history.headline
    if not history.problems:
        yield from ("", history.all_clear)
    for title, problems in history.sections:
        yield from ("", title)
        for problem in problems[: outline.MOST_PROBLEMS]:
            finding = problem.finding
            yield from ("", f"{mark_of(finding)} {finding.summary}", f"  {history.facts(problem)}")
            if note := silence_note(finding, SHORT_NAMES):
                yield f"  {note}"
            yield paragraph("Cause:", [finding.cause])
            if finding.active:
                yield paragraph("Fix:", parts_of(finding.advice))
            yield from (f"  > {line}" for line in _evidence(problem))
        if len(problems) > outline.MOST_PROBLEMS:
            yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    if trend := tables.trend_lines(history.past, history.since, history.until):
        yield from ("", *trend)


def _blocks(history: History) -> Iterator[str]:
    yield f"# {plain(history.headline)}"
    if not history.problems:
        yield history.all_clear
    for title, problems in history.sections:
        yield f"## {title}: {counted(len(problems), 'problem')}"
        for problem in problems[: outline.MOST_PROBLEMS]:
            finding = problem.finding
            yield from (f"### {plain(finding.summary)}", plain(history.facts(problem)))
            if note := silence_note(finding, SHORT_NAMES):
                yield plain(note)
            yield f"**Cause:** {plain(finding.cause)}"
            if finding.active:
                yield f"**Fix:** {with_commands(finding.advice)}"
            yield fenced(_evidence(problem))
        if len(problems) > outline.MOST_PROBLEMS:
            yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    if trend := tables.trend_lines(history.past, history.since, history.until):
        yield from ("## Trend", fenced(trend))


def _evidence(problem: PastProblem) -> list[str]:
    return outline.evidence_lines(Pool(Settings()), problem.finding, SHORT_NAMES, most=2)


def _as_json(history: History) -> str:
    no_pool = Pool(Settings())  # The journal's evidence has its own times.
    problems = [
        finding_as_json(no_pool, one.finding)
        | {"opened": iso(one.opened), "last_open": iso(one.last_open), "resolved": iso(one.resolved)}
        for one in sorted(history.problems, key=lambda one: one.opened)
    ]
    samples = [
        {"time": iso(one.time), "estimated": one.is_estimated}
        | {name: _number(one.figures.get(name)) for name in Figure}
        for one in history.past.samples
        if one.time >= history.since
    ]
    lists = (
        ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in items) for items in (problems, samples)
    )
    return '{{\n  "problems": [\n{}\n  ],\n  "samples": [\n{}\n  ]\n}}\n'.format(*lists)


def _number(figure: float | None) -> float | None:
    return int(figure) if figure is not None and figure.is_integer() else figure
