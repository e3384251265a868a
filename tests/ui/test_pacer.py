import pytest

from condortui.ui.pacer import Pacer


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize(("took", "period"), [(0.125, 2), (1, 4), (5, 8)])
def test_slow_work_is_due_less_often_within_limits(took, period):
    clock = Clock()
    pacer = Pacer(share=0.25, shortest=2, longest=8, clock=clock)
    assert pacer.is_due
    with pacer.working():
        clock.now += took
    clock.now = 100 + period - 0.01
    assert not pacer.is_due
    clock.now = 100 + period
    assert pacer.is_due


def test_hurrying_makes_it_due():
    pacer = Pacer(share=0.25, shortest=2, clock=Clock())
    with pacer.working():
        pass
    assert not pacer.is_due
    pacer.hurry()
    assert pacer.is_due
