"""`condortui events`."""

import select
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

import click

from condortui.cli.options import Options, with_sources
from condortui.cli.reading import answer, complaints, has_terminal, read_once, require_something
from condortui.engine import Engine
from condortui.export import json, text
from condortui.model.intake import Link
from condortui.model.job import Entry
from condortui.sources.plan import start
from condortui.views.events import event_row
from condortui.views.filters import Filter

_LONGEST_WAIT = 3.0  # For the slowest host's history, before printing the others'.

Printer = Callable[[Engine, Iterable[Entry]], None]


@click.command()
@with_sources
@click.option("-f", "--follow", is_flag=True, help="Keep printing as lines arrive.")
@click.option("--all", "everything", is_flag=True, help="Add the lines that mean nothing to the model.")
@click.option(
    "--filter", "expression", metavar="EXPR", default="", help="As in the console: host:ep2 !kind:slot /denied/"
)
@click.option(
    "--format", "form", type=click.Choice(("text", "json")), default="text", help="json is one object a line."
)
def events(options: Options, follow: bool, everything: bool, expression: str, form: str) -> None:
    """Print every host's events in one order, for pipes."""
    wanted = Filter(expression)
    plan, settings = options.resolve()
    settings = replace(settings, caps=replace(settings.caps, events=sys.maxsize // 2))
    began = time.time()
    window = None

    def show(engine: Engine, entries: Iterable[Entry]) -> None:
        nonlocal window
        window = window or options.window(engine.now if plan.demo else began, engine.pool.latest)
        for moment, entry in engine.pool.ordered(entries):
            row = event_row(engine.pool, entry, moment)
            if window.meets(row.time, row.time) and wanted.admits(row):
                line = json.event_line(row) if form == "json" else text.event_line(row, raw=everything, dated=True)
                sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
        sys.stdout.buffer.flush()

    if not follow:
        engine = read_once(plan, settings, everything=everything)
        require_something(engine)
        return show(engine, engine.pool.store.drain(engine.pool.hosts.values()))
    with closing(start(plan, settings, follow=True, interactive=has_terminal())) as hub:
        return _follow(Engine(hub, settings, everything=everything), show)


def _follow(engine: Engine, show: Printer) -> None:
    pool, said = engine.pool, set[str]()
    history_due: float | None = time.monotonic() + _LONGEST_WAIT
    complaints_due = 0.0
    while not (ended := engine.intake.finished()) and not _reader_has_gone():
        busy = engine.advance(0.05, wait=0.05)
        while engine.prompts:
            answer(engine.prompts.popleft())
        links = {host.report.link for host in pool.hosts.values()}
        if history_due:
            waiting = (
                not links or Link.LOADING in links or (Link.CONNECTING in links and time.monotonic() < history_due)
            )
            if waiting and (busy or time.monotonic() < history_due + 20):
                continue
            engine.settle()
            history_due = None
        show(engine, pool.store.drain(pool.hosts.values()))
        if time.monotonic() > complaints_due:
            current, complaints_due = complaints(engine), time.monotonic() + 1
            for complaint in current:
                if complaint not in said:
                    click.echo(f"condortui: {complaint}", err=True)
            said = set(current)
    if ended:
        engine.settle()
        if not any(host.has_lines for host in pool.hosts.values()) or set(complaints(engine)) - said:
            require_something(engine)
        show(engine, pool.store.drain(pool.hosts.values()))


def _reader_has_gone() -> bool:
    """`| head` must end us even while no line is being written."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))
