"""For tickets. Log text is escaped or fenced, so it is never a link, an image or HTML."""

import re
from collections.abc import Iterable, Iterator

from condortui.export import outline
from condortui.export.text import event_line
from condortui.views.jobs import timeline
from condortui.views.report import Report

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SPECIAL = re.compile(r"[\\`*\[\]<>&|~#@$!]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.")


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# {_plain(outline.headline(report))}"
    if report.unseen:
        yield _bullets(f"Not seen: {host.name}: {host.error or host.link}" for host in report.unseen)
    for job in report.jobs if report.one_job else ():
        yield f"## Job {_plain(job.id or '')}"
        yield _plain(report.verdict(job))
        runs = (outline.run_line(number, run) for number, run in enumerate(job.runs, 1))
        yield _fenced([*runs, "", *(event_line(row) for row in timeline(report.pool, job, most=300))])
    problems = report.problems
    yield "## Problems" if problems else outline.all_clear(report)
    for problem in problems[: outline.MOST_PROBLEMS]:
        root = problem.root
        yield f"### {_plain(root.summary)}"
        yield _plain(outline.facts(root) + (f". Led to: {problem.beneath}." if problem.symptoms else ""))
        yield f"**Cause:** {_plain(root.cause)}"
        yield f"**Fix:** {_with_commands(root.advice)}"
        yield _fenced(map(outline.evidence_line, root.evidence[:3]))
    if len(problems) > outline.MOST_PROBLEMS:
        yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    yield "## Pool"
    yield _bullets([*outline.totals(report), *(f"Note: {note}" for note in report.notes)])


def _plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or f"\\{found[0]}", " ".join(text.split()))


def _with_commands(text: str) -> str:
    parts = text.split("`")
    closed = len(parts) % 2 == 1
    return "".join(
        f"`{part}`"
        if closed and index % 2 and part.strip() and "<" not in part
        else " " * part.startswith(" ") + _plain(part) + " " * (part.endswith(" ") or not part)
        for index, part in enumerate(parts)
    ).strip()


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_plain(line)}" for line in lines)


def _fenced(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"
