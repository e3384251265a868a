"""`condortui watch`."""

import json
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import click

from condortui.alerts.change import ProblemChange, What, as_json, as_text
from condortui.alerts.on_problem import OnProblem
from condortui.alerts.tracker import Tracker
from condortui.cli.options import Options, arguments_option, with_sources
from condortui.cli.reading import (
    answer,
    complain,
    has_terminal,
    journal_of,
    reader_has_gone,
    require_something,
    silences_of,
)
from condortui.cli.termination import Terminated
from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.journal.recorder import Recorder
from condortui.model.finding import Scope
from condortui.model.intake import Attach, InputError, Link
from condortui.sources.plan import Plan, start
from condortui.views.problems.problems import Problem
from condortui.views.slots.board import Board
from condortui.views.slots.capacity import Capacity
from condortui.views.steps import finish
from condortui.views.times import Window

# All in seconds.
_WORK_SLICE = 0.05
_LOOK_EVERY = 0.25
_WAIT_FOR_THE_JOURNAL = 0.5
_RETRY_LOGINS_EVERY = 900  # Seldom, because a host may lock out an account that keeps failing.


@click.command()
@with_sources
@click.option(
    "--format", "form", type=click.Choice(("text", "json")), default="text", help="json prints one object on each line."
)
@click.option(
    "--only",
    type=click.Choice([scope.value for scope in Scope]),
    help="Only the problems that the admin (pool) or a job's owner (job) must act on.",
)
@arguments_option
def watch(options: Options, form: str, only: str | None, with_arguments: bool) -> None:
    """Print a line when a problem opens or is resolved."""
    plan, settings = options.resolve(with_arguments)
    began = time.time()
    with _sigterm_is_no_failure(), closing(start(plan, settings, follow=True, interactive=has_terminal())) as hub:
        engine = Engine(hub, settings, silences=silences_of(plan, settings))

        def current_window() -> Window:
            return options.window(began, engine.pool.latest, check_order=False)

        def is_wanted(problem: Problem) -> bool:
            return problem.meets(current_window()) and only in (None, problem.root.scope)

        def show(change: ProblemChange) -> None:
            if form == "json" and change.what is What.SILENCED:
                return
            line = json.dumps(as_json(change, engine.pool), ensure_ascii=False) if form == "json" else as_text(change)
            sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()

        on_problem = OnProblem(engine, with_arguments=with_arguments)
        try:
            tracker = Tracker(engine, is_wanted, lambda: current_window().since)
            _follow(
                engine,
                plan,
                tracker,
                on_problem,
                show,
                _recording(engine, journal_of(plan, settings, _WAIT_FOR_THE_JOURNAL)),
            )
        finally:
            complain(on_problem.close())


@contextmanager
def _sigterm_is_no_failure() -> Iterator[None]:
    """It is the usual way to end a watch."""
    try:
        yield
    except Terminated as terminated:
        if terminated.number != signal.SIGTERM:
            raise


def _recording(engine: Engine, journal: Journal) -> Callable[[], None]:
    """A function that makes an entry in the journal if one is due. It tells of each new fault once."""
    recorder, board = Recorder(engine, journal), Board(engine.pool)
    capacity = Capacity(engine.pool, board)

    def record() -> None:
        if journal.path is None or not recorder.is_due:
            return
        if wants_a_sample := recorder.wants_a_sample:
            board.update(engine.now)
            capacity.update()
        before = recorder.fault
        finish(recorder.recording(capacity if wants_a_sample else None))
        complain([recorder.fault] if recorder.fault and recorder.fault != before else [])

    return record


def _follow(
    engine: Engine,
    plan: Plan,
    tracker: Tracker,
    on_problem: OnProblem,
    show: Callable[[ProblemChange], None],
    record: Callable[[], None],
) -> None:
    def tell(changes: list[ProblemChange]) -> None:
        complain(on_problem.update(changes, time.monotonic()))
        for change in changes:
            show(change)

    look_due, retry_due = 0.0, time.monotonic() + _RETRY_LOGINS_EVERY
    silence_fault: str | None = None
    while not engine.intake.finished():
        engine.advance(_WORK_SLICE, wait=_LOOK_EVERY)
        while engine.prompts:
            answer(engine.prompts.popleft())
        clock = time.monotonic()
        if clock >= look_due:
            look_due = clock + _LOOK_EVERY
            if reader_has_gone():
                return
            tell(tracker.update(clock))
            record()
        if engine.pool.silence_fault != silence_fault:
            silence_fault = engine.pool.silence_fault
            complain([silence_fault] if silence_fault else [])
        if clock >= retry_due:
            retry_due = clock + _RETRY_LOGINS_EVERY
            _retry_logins(engine, plan)

    engine.settle()
    if engine.intake.mode != "live":
        require_something(engine)
    tell(tracker.update(time.monotonic(), is_last=True))
    if engine.intake.mode == "live":
        require_something(engine)
        raise InputError("no host is left to watch")


def _retry_logins(engine: Engine, plan: Plan) -> None:
    """A host that refuses a login is not tried again unless someone asks, and here nobody is at the keys."""
    named = {target.name for target in plan.targets}
    has_only_hosts = not (plan.paths or plan.stdin)
    for host in engine.pool.hosts.values():
        if host.report.link in (Link.FAILED, Link.LOST) and (has_only_hosts or host.name in named):
            engine.intake.request(Attach(host.name))
