import pytest

from condortui.ui.pacer import Pacer


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize(("took", "period"), [(0.125, 0.5), (1, 4), (5, 8)])
def test_slow_work_is_due_less_often_up_to_a_limit(took, period):
    clock = Clock()
    pacer = Pacer(share=0.25, longest=8, clock=clock)
    assert pacer.is_due
    with pacer.working():
        clock.now += took
    clock.now = 100 + period - 0.01
    assert not pacer.is_due
    clock.now = 100 + period
    assert pacer.is_due
