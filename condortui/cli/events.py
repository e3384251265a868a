"""`condortui events`."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

import click

from condortui.cli.options import Options, arguments_option, with_sources
from condortui.cli.output import remark
from condortui.cli.reading import answer, complaints, has_terminal, read_once, reader_has_gone, require_something
from condortui.cli.tuning import no_garbage_collection
from condortui.engine import Engine
from condortui.export import json, text
from condortui.model.intake import Link
from condortui.model.jobs.job import Entry
from condortui.sources.plan import start
from condortui.views.events.events import event_row
from condortui.views.events.filters import Filter
from condortui.views.times import Window

# All times are in seconds. History is printed in one order, so --follow first waits for every host's history.
_WAIT_FOR_CONNECTING_HOSTS = 3.0
_WAIT_FOR_LOADING_HOSTS = 23.0
_WORK_SLICE = 0.05
_COMPLAIN_EVERY = 1.0
_NO_LIMIT = sys.maxsize // 2  # Half of the largest size, so that the store can still add to it.

Printer = Callable[[Engine, Iterable[Entry]], None]


@click.command()
@with_sources
@click.option("-f", "--follow", is_flag=True, help="Keep printing as new lines arrive.")
@click.option("--all", "everything", is_flag=True, help="Also print the lines that condortui does not recognise.")
@click.option(
    "--filter",
    "expression",
    metavar="EXPR",
    default="",
    help="Print only events that match, as in: host:ep2 !kind:slot /denied/",
)
@click.option(
    "--format", "form", type=click.Choice(("text", "json")), default="text", help="json prints one object on each line."
)
@arguments_option
def events(options: Options, follow: bool, everything: bool, expression: str, form: str, with_arguments: bool) -> None:
    """Print the events of all hosts in time order."""
    wanted = Filter(expression)
    plan, settings = options.resolve(with_arguments)
    settings = replace(settings, caps=replace(settings.caps, events=_NO_LIMIT))
    began = time.time()
    window: Window | None = None

    def show(engine: Engine, entries: Iterable[Entry]) -> None:
        nonlocal window
        if window is None:  # A time of day, such as 11:42, gets its date from the logs, so they must be read first.
            window = options.window(engine.now if plan.demo else began, engine.pool.latest)
        for moment, entry in engine.pool.ordered(entries):
            row = event_row(engine.pool, entry, moment)
            if window.meets(row.time, row.time) and wanted.admits(row):
                line = json.event_line(row) if form == "json" else text.event_line(row, raw=everything, dated=True)
                sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
        sys.stdout.buffer.flush()

    if follow:
        with closing(start(plan, settings, follow=True, interactive=has_terminal())) as hub:
            _follow(Engine(hub, settings, everything=everything), show)
    else:
        with no_garbage_collection():
            engine = read_once(plan, settings, everything=everything)
            require_something(engine)
            show(engine, _take_new_events(engine))


def _take_new_events(engine: Engine) -> Iterable[Entry]:
    return engine.pool.store.drain(engine.pool.hosts.values())


def _follow(engine: Engine, show: Printer) -> None:
    began = time.monotonic()
    has_history = False
    complained: set[str] = set()
    complaints_due = 0.0
    while not engine.intake.finished():
        if reader_has_gone():
            return
        is_busy = engine.advance(_WORK_SLICE, wait=_WORK_SLICE)
        while engine.prompts:
            answer(engine.prompts.popleft())
        if not has_history:
            if _should_wait_for_history(engine, time.monotonic() - began, is_busy):
                continue
            engine.settle()
            has_history = True
        show(engine, _take_new_events(engine))
        if time.monotonic() > complaints_due:
            complained = _print_new_complaints(engine, complained)
            complaints_due = time.monotonic() + _COMPLAIN_EVERY

    engine.settle()
    has_lines = any(host.has_lines for host in engine.pool.hosts.values())
    has_new_complaints = not complained.issuperset(complaints(engine))
    if not has_lines or has_new_complaints:
        require_something(engine)
    show(engine, _take_new_events(engine))


def _should_wait_for_history(engine: Engine, waited: float, is_busy: bool) -> bool:
    links = {host.report.link for host in engine.pool.visited.values()}
    if not links or Link.LOADING in links:
        return is_busy or waited < _WAIT_FOR_LOADING_HOSTS
    return Link.CONNECTING in links and waited < _WAIT_FOR_CONNECTING_HOSTS


def _print_new_complaints(engine: Engine, already_printed: set[str]) -> set[str]:
    """Returns the current complaints, so that one that goes away and comes back is printed again."""
    current = complaints(engine)
    for complaint in current:
        if complaint not in already_printed:
            remark(complaint)
    return set(current)
