import random
from math import inf

from condortui.diagnose.link.spans import Spans


def test_a_span_that_still_lasts_is_found_behind_any_number_of_later_ones():
    spans = Spans()
    spans.add(0, inf, "standing")
    for start in range(1, 1000):
        spans.add(start, start + 0.5, start)
    assert [owner for _, _, owner in spans.meeting(2000, 2001)] == ["standing"]


def test_every_span_that_meets_a_time_is_found_and_the_latest_first():
    chance = random.Random(5)
    for _ in range(200):
        starts = chance.sample(range(100), 12)
        every = [(start, start + chance.choice((1, 5, 60)), object()) for start in starts]
        spans = Spans()
        for span in every:
            spans.add(*span)
        first = chance.randrange(120)
        meeting = [span for span in every if span[0] <= first + 3 and first <= span[1]]
        assert list(spans.meeting(first, first + 3)) == sorted(meeting, key=lambda span: -span[0])


def test_spans_that_are_added_later_join_up_as_the_others_do():
    at_once, later = Spans(), Spans()
    overlapping = [(start, start + 20) for start in range(0, 100, 10)]
    for start, end in overlapping:
        at_once.add(start, end, "fault")
    later.add_later(reversed(overlapping), "fault")
    assert list(later.meeting(50, 51)) == list(at_once.meeting(50, 51)) == [(0, 110, "fault")]
