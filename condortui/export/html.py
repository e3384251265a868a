"""For sharing: one page with no scripts and nothing to fetch."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from condortui.export import outline
from condortui.model.job import Job, Status
from condortui.model.zones import offset_text
from condortui.views import board, events
from condortui.views.jobs import timeline
from condortui.views.problems import Problem
from condortui.views.report import Report
from condortui.views.times import time_of_day

_MOST_JOBS = 200
_MOST_SLOTS = 2000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render(report: Report) -> str:
    title = escape(outline.headline(report))
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, '
        f'initial-scale=1"><title>{title}</title><style>{style}</style>'
        f"</head><body><h1>{title}</h1>\n" + "\n".join(_body(report)) + "\n</body></html>\n"
    )


def _body(report: Report) -> Iterator[str]:
    for host in report.unseen:
        yield f'<p class="unseen">Not seen: {escape(host.name)}: {escape(host.error or host.link)}</p>'
    yield f'<p class="muted">{"<br>".join(map(escape, [*outline.totals(report), *report.notes]))}</p>'
    jobs = sorted(report.jobs, key=lambda job: (job.id not in report.blames, job.status is Status.COMPLETED))
    anchors = {job.id: f"job-{index}" for index, job in enumerate(jobs[:_MOST_JOBS])}
    yield "<h2>Problems</h2>" + f"<p>{outline.all_clear(report)}</p>" * (not report.problems)
    yield from (_problem(problem, anchors) for problem in report.problems)
    yield "<h2>Slots</h2>"
    slots = (
        report.slots if len(report.slots) <= _MOST_SLOTS else sorted(report.slots, key=lambda slot: not slot.is_stuck)
    )
    yield _table(("Slot", "State", "Job", "Owner", "Since", ""), map(_slot, slots[:_MOST_SLOTS]))
    if len(slots) > _MOST_SLOTS:
        yield f"<p>{outline.more(len(slots) - _MOST_SLOTS, 'slot')}</p>"
    yield "<h2>Jobs</h2>"
    yield from (_job(report, job, anchors[job.id]) for job in jobs[:_MOST_JOBS])
    if len(jobs) > _MOST_JOBS:
        yield f"<p>{outline.more(len(jobs) - _MOST_JOBS, 'job')}</p>"
    yield "<h2>Hosts</h2>"
    hosts = (
        (
            "" if host.status == "ok" else "error",
            (host.name, host.status, host.version or "", offset_text(host.utc_offset), daemons),
        )
        for host in report.hosts
        for daemons in [", ".join(f"{name} {state}" for name, state in host.daemons.items())]
    )
    yield _table(("Host", "Our view", "Version", "Zone", "Daemons"), hosts)


def _slot(slot: board.SlotRow) -> tuple[str, tuple[str, ...]]:
    name, state, *rest = outline.slot_cells(slot)
    return "muted" if slot.stale else "warning" * slot.is_stuck, (
        name,
        f"{board.GLYPHS.get(slot.state, '?')} {state}",
        *rest,
    )


def _problem(problem: Problem, anchors: dict[str | None, str]) -> str:
    root = problem.root
    advice = "".join(f"<code>{part}</code>" if i % 2 else part for i, part in enumerate(escape(root.advice).split("`")))
    links = " ".join(f'<a href="#{anchors[job]}">{escape(job)}</a>' for job in root.jobs[:30] if job in anchors)
    evidence = "\n".join(escape(outline.evidence_line(event)) for event in root.evidence[:5])
    return (
        f'<section class="problem {root.severity}{"" if root.active else " over"}">'
        f'<h3>{events.GLYPHS[root.severity]} {escape(root.summary)}</h3><p class="muted">{escape(outline.facts(root))}'
        + (f"<br>└ {escape(problem.beneath)}" if problem.symptoms else "")
        + f"</p><p><b>Cause</b> {escape(root.cause)}</p><p><b>Fix</b> {advice}</p><pre>{evidence}</pre>"
        + (f"<p><b>Jobs</b> {links}</p>" if links else "")
        + "</section>"
    )


def _job(report: Report, job: Job, anchor: str) -> str:
    runs = job.runs[-50:]
    start = runs[0].start if runs else 0.0
    span = max([1.0, *((run.end or report.now) - start for run in runs)])
    bars = "".join(
        f'<div class="run"><span>{escape(outline.run_line(number, run))}</span><div class="axis">'
        f'<i class="{run.ending or "running"}" style="left:{(run.start - start) / span:.1%};'
        f'width:{max(0.0, (run.end or report.now) - run.start) / span:.1%}"></i></div></div>'
        for number, run in enumerate(runs, len(job.runs) - len(runs) + 1)
    )
    rows = (
        (
            row.severity,
            (
                time_of_day(row.time),
                row.event.log.host,
                row.event.log.daemon,
                f"{events.GLYPHS[row.severity]} {row.summary}",
            ),
        )
        for row in timeline(report.pool, job, most=100)
    )
    return (
        f"<details{' open' * report.one_job}><summary><b>{escape(job.id or '')}</b> {escape(job.owner or '')} · "
        f'{escape(report.verdict(job))}</summary><div id="{anchor}">{bars}{_table((), rows)}</div></details>'
    )


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, tuple[str, ...]]]) -> str:
    head = "<tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>" if headings else ""
    body = "".join(
        f'<tr class="{style}">' + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"
        for style, cells in rows
    )
    return f"<table>{head}{body}</table>"
