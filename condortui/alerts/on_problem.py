"""Runs the config's `on_problem` command for each change, one run at a time."""

import json
import os
import time
from typing import Any, NamedTuple

from condortui.alerts.change import ProblemChange, What, as_input
from condortui.alerts.run import ProgramRun
from condortui.alerts.throttle import Throttle
from condortui.alerts.tracker import has_read_history
from condortui.engine import Engine
from condortui.model.intake import Link
from condortui.model.jobs.arguments import without_arguments
from condortui.model.words import counted, one_line
from condortui.views.problems.traces import Trace

# All in seconds.
_FRESH = 300  # A folder whose last line is older than this is taken for a copy, until it grows.
_GRACE_AT_EXIT = 5.0
_POLL_AT_EXIT = 0.02


class _Running(NamedTuple):
    run: ProgramRun
    changes: list[ProblemChange]
    deadline: float


def _without_arguments(told: Any) -> Any:
    if isinstance(told, dict):
        return {key: _without_arguments(value) for key, value in told.items()}
    if isinstance(told, list | tuple):
        return list(map(_without_arguments, told))
    return without_arguments(told) if isinstance(told, str) else told


class OnProblem:
    def __init__(self, engine: Engine, *, with_arguments: bool = False) -> None:
        self._engine = engine
        self._must_leave_out = engine.pool.settings.keeps_arguments and not with_arguments  # As in the console.
        self._settings = engine.pool.settings
        self._throttle = Throttle()
        self._running: list[_Running] = []  # There are two only at exit.
        self._failures: list[str] = []
        self._is_live = False
        self._characters_at_start: int | None = None

    @property
    def is_wanted(self) -> bool:
        """False for the demo and for saved logs, whose problems are nobody's emergency."""
        return bool(self._settings.on_problem) and self._engine.intake.mode == "live"

    def update(self, changes: list[ProblemChange], clock: float) -> list[str]:
        """Takes new changes, and moves the runs along. It never waits. Returns what has failed since the last call."""
        if not self.is_wanted:
            return []
        for change in changes:
            if change.what is What.SILENCED:
                continue
            if change.finding.silenced:
                self._throttle.forget(change.finding.id)
            elif not self._is_from_saved_logs(change):
                self._throttle.add(change, clock)
        self._check(clock)
        if self._pool_is_live() and not self._running:
            self._start(self._throttle.next_run(clock), clock)
        return self._take_failures()

    def close(self) -> list[str]:
        """Gives all that is still waiting to one last run, and allows a few seconds for it."""
        if not self._is_live:
            return []
        self._start(self._throttle.everything(), time.monotonic())
        deadline = time.monotonic() + _GRACE_AT_EXIT
        while self._running and time.monotonic() < deadline:
            time.sleep(_POLL_AT_EXIT)
            self._check(time.monotonic())
        for running in list(self._running):
            self._stop(running, "was stopped, because condortui is exiting")
        return self._take_failures()

    def _pool_is_live(self) -> bool:
        """A folder is followed in the same way whether HTCondor writes to it or it is a copy from last week."""
        engine = self._engine
        if self._is_live or engine.intake.can_attach or abs(engine.now - engine.pool.latest) < _FRESH:
            self._is_live = True
        elif self._characters_at_start is not None:
            self._is_live = engine.characters > self._characters_at_start
        elif has_read_history(engine):
            self._characters_at_start = engine.characters
        return self._is_live

    def _is_from_saved_logs(self, change: ProblemChange) -> bool:
        """A bundle or a file may be named beside live hosts."""
        hosts = self._engine.pool.hosts
        links = {hosts[name].report.link for name, _ in Trace.of(change.finding).lines if name in hosts}
        return links == {Link.SAVED}

    def _start(self, changes: list[ProblemChange], clock: float) -> None:
        if not changes:
            return
        program, *arguments = self._settings.on_problem
        told = {**as_input(changes, self._engine.pool), "pool": self._engine.intake.label or None}
        if self._must_leave_out:
            told = _without_arguments(told)
        try:
            run = ProgramRun([os.path.expanduser(program), *arguments], json.dumps(told).encode() + b"\n")
        except OSError as error:
            self._fail(changes, f"could not be started: {error.strerror}")
        else:
            self._running.append(_Running(run, changes, clock + self._settings.on_problem_timeout))

    def _check(self, clock: float) -> None:
        for running in list(self._running):
            if running.run.has_ended():
                self._running.remove(running)
                if running.run.failure:
                    self._fail(running.changes, running.run.failure)
            elif clock >= running.deadline:
                self._stop(running, f"was stopped after {self._settings.on_problem_timeout:g} s")

    def _stop(self, running: _Running, why: str) -> None:
        running.run.kill()
        self._running.remove(running)
        self._fail(running.changes, why)

    def _fail(self, changes: list[ProblemChange], why: str) -> None:
        """Only the program is named, because an argument may be a webhook's secret address."""
        first, *others = changes
        subject = f"{first.what} {first.finding.id}"
        if others:
            subject += f" and {counted(len(others), 'more change')}"
        self._failures.append(one_line(f"on_problem failed for {subject}: {self._settings.on_problem[0]} {why}"))

    def _take_failures(self) -> list[str]:
        failures, self._failures = self._failures, []
        return failures
