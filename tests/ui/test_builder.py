from condortui.ui.builder import Builder
from tests.ui.test_pacer import Clock


def steps_of_a_second(count, clock, done):
    for step in range(count):
        clock.now += 1
        done.append(step)
        yield


def test_a_build_stops_when_its_budget_is_spent_and_the_next_waits_its_share():
    clock, done = Clock(), []
    builder = Builder(share=0.25, clock=clock)
    builder.begin(steps_of_a_second(5, clock, done))
    assert done == [0]
    builder.advance(budget=2)
    assert done == [0, 1, 2] and builder.is_building and not builder.is_due
    builder.advance(budget=60)
    assert done == [0, 1, 2, 3, 4] and not builder.is_building
    clock.now = 119.9
    assert not builder.is_due
    clock.now = 120
    assert builder.is_due


def test_starting_over_drops_the_rest_of_a_build():
    clock, done = Clock(), []
    builder = Builder(shortest=30, clock=clock)
    builder.begin(steps_of_a_second(5, clock, done))
    builder.start_over()
    builder.advance(budget=60)
    assert done == [0] and builder.is_due
