import pytest

from condortui.model.logs.event import LOCAL, REPEATED
from condortui.parse.stamps import Stamps, site_pattern
from tests.parse.reading import CHANGE, face, parse


def test_a_site_time_format():
    (event,) = parse(f"Fri Dec 25 01:02:03 PM 2026{CHANGE}\n", time_format="%a %b %d %I:%M:%S %p %Y")
    assert event.stamp == face(2026, 12, 25, 13, 2, 3)


def test_no_year_across_new_year():
    events = parse(f"12/31 23:59:58 {CHANGE}\n1/1 00:00:02 {CHANGE}\n", written=face(2027, 1, 1, 8, 0, 0))
    assert [event.stamp for event in events] == [face(2026, 12, 31, 23, 59, 58), face(2027, 1, 1, 0, 0, 2)]


def test_29_february_finds_a_leap_year():
    assert parse(f"2/29 12:00:00 {CHANGE}\n")[0].stamp == face(2024, 2, 29, 12, 0, 0)


@pytest.mark.parametrize(
    "time",
    [
        "13/25/26 10:00:00",
        "12/45/26 10:00:00",
        "12/25/26 25:00:00",
        "12/25/26 10:61:00",
        "12/25/26 10:00:61",
        "12/25/1926 10:00:00",
    ],
)
def test_an_impossible_time_is_not_an_event(time):
    assert parse(f"{time} {CHANGE}\n") == []


def test_the_repeated_hour_is_marked_but_a_shadows_small_step_back_is_not():
    times = ("01:59:58", "01:59:55", "01:00:01", "01:30:00", "02:00:00")
    events = parse("".join(f"11/01/26 {time} {CHANGE}\n" for time in times))
    assert [event.basis for event in events] == [LOCAL, LOCAL, REPEATED, REPEATED, LOCAL]


@pytest.mark.parametrize("hour", ["11/01/26 14", "12/30/26 00", "11/02/26 01", "03/08/26 01"])
def test_a_step_back_when_no_zone_ends_daylight_saving_is_not_the_repeated_hour(hour):
    events = parse(f"{hour}:59:58 {CHANGE}\n{hour}:00:01 {CHANGE}\n")
    assert [event.basis for event in events] == [LOCAL, LOCAL]


@pytest.mark.parametrize(("time", "hour"), [("12:00 AM", 0), ("01:00 AM", 1), ("12:00 PM", 12), ("11:00 PM", 23)])
def test_the_twelve_hour_clock(time, hour):
    assert Stamps("%F %I:%M %p").read(f"2026-12-25 {time}").seconds == face(2026, 12, 25, hour, 0, 0)


@pytest.mark.parametrize("zone", ["+25:00", "+01:99"])
def test_an_impossible_offset_counts_as_none(zone):
    assert Stamps().read(f"2026-12-25T10:00:00{zone}").seconds == face(2026, 12, 25, 10, 0, 0)


@pytest.mark.parametrize(("time_format", "why"), [("%H:%M:%S", "needs a month"), ("%F %T %j", "%j is not supported")])
def test_a_time_format_that_cannot_be_used_says_why(time_format, why):
    with pytest.raises(ValueError, match=why):
        site_pattern(time_format)
