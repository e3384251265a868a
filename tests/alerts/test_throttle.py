import random

import pytest

from condortui.alerts.throttle import BURST, CALM_AFTER, SECONDS_PER_RUN, Throttle
from condortui.model.logs.kinds import Severity
from tests.alerts.stage import opened, resolved


def runs(throttle, clock):
    return list(iter(lambda: throttle.next_run(clock), []))


def words(all_runs):
    return [f"{change.what} {change.finding.id}" for run in all_runs for change in run]


def test_a_storm_takes_few_runs_and_every_change_is_in_one():
    throttle = Throttle()
    for number in range(500):
        throttle.add(opened(str(number)), 0)
    first = runs(throttle, 0)
    assert [len(run) for run in first] == [1] * (BURST - 1) + [501 - BURST]
    assert words(first) == [f"opened {number}" for number in range(500)]
    throttle.add(resolved("0"), 1)
    throttle.add(resolved("1"), 2)
    assert runs(throttle, SECONDS_PER_RUN - 1) == []
    assert [len(run) for run in runs(throttle, SECONDS_PER_RUN + 1)] == [2]


def test_a_flapping_problem_stays_open_until_it_is_calm():
    throttle, all_runs = Throttle(), []
    for clock in range(0, 3000, 30):
        throttle.add(resolved("A") if clock % 60 else opened("A"), clock)
        all_runs += runs(throttle, clock)
    assert words(all_runs) == ["opened A", "resolved A", "opened A"]
    assert runs(throttle, clock + CALM_AFTER - 1) == []
    ((last,),) = runs(throttle, clock + CALM_AFTER)
    assert (last.what, last.held_back) == ("resolved", 100 - 4)
    assert (throttle._flapping, throttle._resolved_at) == ({}, {})


@pytest.mark.parametrize("news", [{"severity": Severity.ERROR}, {"severity": Severity.WARNING, "host": "ep3"}])
def test_a_flapping_warning_that_comes_back_as_an_error_or_elsewhere_is_told(news):
    throttle = Throttle()
    for change in [opened, resolved] * 2:
        throttle.add(change("A", severity=Severity.WARNING), 0)
    runs(throttle, 0)
    throttle.add(opened("A", **news), 1)
    assert words(runs(throttle, 1)) == ["opened A"]


@pytest.mark.parametrize("seed", range(10))
def test_runs_are_few_and_the_last_word_on_each_problem_is_true(seed):
    rng, throttle = random.Random(seed), Throttle()
    is_open, all_runs, clock = {}, [], 0
    for _ in range(400):
        clock += rng.choice([0, 1, 5, 60])
        key = str(rng.randrange(12))
        is_open[key] = not is_open.get(key)
        throttle.add(opened(key) if is_open[key] else resolved(key), clock)
        all_runs += runs(throttle, clock)
    assert len(all_runs) <= BURST + clock / SECONDS_PER_RUN
    changes = [change for run in [*all_runs, throttle.everything()] for change in run]
    assert {change.finding.id: change.what == "opened" for change in changes} == is_open
