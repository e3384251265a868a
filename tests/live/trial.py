"""Causes a fault, judges what condortui says of it, repairs it, and sees that the alarm ends."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType

from condortui.export import check as plugin
from tests.helpers import problems, prose
from tests.live import desk
from tests.live.hosts import HOSTS

_MOST_PROSE = 1000  # Characters of summary, cause and advice. To quote everything is no diagnosis.
_SECONDS_TO_NOTICE = 60
SECONDS_TO_CLEAR = 60

Cause = Callable[[], Iterator[None] | None]


@dataclass(frozen=True)
class Fault:
    cause: Cause
    says: tuple[str, ...]
    host: str
    never: str
    is_warning: bool
    only: str

    @property
    def options(self) -> tuple[str, ...]:
        return ("--only", self.only) if self.only else ()


_FAULTS: dict[str, Fault] = {}


def fault(
    *says: str, host: str = "", never: str = "", is_warning: bool = False, only: str = ""
) -> Callable[[Cause], Cause]:
    """Makes a test of a function that breaks the pool. What follows a `yield` in it is the repair.

    The first problem must match each pattern in `says`, must not match `never`, and must have `host` first. With
    `is_warning` it must be the only problem, and nothing active may be an error. `only` is given to `--only`.
    """

    def register(cause: Cause) -> Cause:
        name = cause.__name__.replace("_", "-")
        assert name not in _FAULTS, f"two faults are called {name}"
        _FAULTS[name] = Fault(cause, says, host, never, is_warning, only)
        return cause

    return register


healthy = fault()
"""Makes a test of a function after which nothing may be active."""


def faults_in(module: ModuleType) -> dict[str, Fault]:
    return {name: one for name, one in _FAULTS.items() if one.cause.__module__ == module.__name__}


def run(trial: Fault, transport: str) -> None:
    sources = ("--transport", transport, *trial.options, *HOSTS)
    repair = trial.cause()
    if repair:
        next(repair)
    if trial.says:
        desk.eventually(lambda: _assert_diagnosed(trial, sources), _SECONDS_TO_NOTICE)
    else:
        _assert_all_is_well(sources)
    if repair:
        next(repair, None)
        desk.eventually(lambda: _assert_all_is_well(sources), SECONDS_TO_CLEAR)


def _assert_diagnosed(trial: Fault, sources: tuple[str, ...]) -> None:
    told = desk.snapshot(*sources)
    wrong = list(mistakes(trial, told))
    assert not wrong, f"{'; '.join(wrong)}\n{desk.outline(told)}"
    checked = desk.run("snapshot", "--check", *sources)
    assert checked.returncode != plugin.OK, checked.stdout


def _assert_all_is_well(sources: tuple[str, ...]) -> None:
    told = desk.snapshot(*sources)
    assert not problems(told), f"an alarm on a working pool\n{desk.outline(told)}"
    checked = desk.run("snapshot", "--check", *sources)
    assert checked.returncode == plugin.OK, checked.stdout


def mistakes(trial: Fault, told: dict) -> Iterator[str]:
    if not problems(told):
        yield "it says that nothing is wrong"
        return
    first, *others = problems(told)
    words = prose(first)
    for pattern in trial.says:
        if not re.search(pattern, words, re.IGNORECASE):
            yield f"the first problem never says {pattern!r}"
    if trial.never and re.search(trial.never, words, re.IGNORECASE):
        yield f"the first problem says {trial.never!r}"
    if trial.host and [desk.short(host) for host in first["hosts"][:1]] != [trial.host]:
        yield f"{trial.host} is not the first of its hosts"
    if len(words) > _MOST_PROSE:
        yield f"it takes {len(words)} characters to say it"
    for other in others:
        if other["severity"] == "error" or trial.is_warning:
            yield f"a second problem: {other['summary']}"
    if trial.is_warning:
        for found in told["findings"]:
            if found["active"] and found["severity"] == "error":
                yield f"an error: {found['summary']}"
