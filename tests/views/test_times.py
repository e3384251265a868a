import time

import pytest

from condortui.model.intake import InputError
from condortui.views.times import iso, parse_duration, parse_when
from tests.helpers import NOW


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("1h 30m", "2026-12-25T11:36:40"),
        ("2d", "2026-12-23T13:06:40"),
        ("today", "2026-12-25T00:00:00"),
        ("Yesterday", "2026-12-24T00:00:00"),
        ("yesterday 9:30", "2026-12-24T09:30:00"),
        ("11:42", "2026-12-25T11:42:00"),
        ("14:00:05", "2026-12-25T14:00:05"),
        ("23:00", "2026-12-24T23:00:00"),
        ("2026-01-02T03:04:05.123", "2026-01-02T03:04:05.123"),
    ],
)
def test_times_as_people_type_them(text, moment):
    assert iso(parse_when(text, NOW, NOW)) == f"{moment}+00:00"


def test_the_very_end_of_a_second_is_its_last_millisecond():
    assert iso(59.999995) == "1970-01-01T00:00:59.999+00:00"


def test_yesterday_starts_at_local_midnight_even_if_it_was_a_short_day(monkeypatch):
    monkeypatch.setenv("TZ", "America/Chicago")
    time.tzset()
    after_clocks_went_forward = parse_when("2026-03-09T00:30", NOW, NOW)
    assert iso(parse_when("yesterday", after_clocks_went_forward, NOW)) == "2026-03-08T06:00:00+00:00"


@pytest.mark.parametrize("text", ["yesterday noon", "yesterday 25:00", "tomorrow", "2", ""])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(InputError, match="is not a time: write 15m"):
        parse_when(text, NOW, NOW)


def test_lengths_of_time():
    assert [parse_duration(text) for text in ("90s", " 1h 30m ", "1.5d")] == [90, 5400, 129600]
    with pytest.raises(InputError, match="'-2h' is not a length of time"):
        parse_duration("-2h")
