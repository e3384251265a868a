from datetime import datetime

import pytest

from condortui.model.intake import InputError
from condortui.model.logs.zones import offset_text, parse_zone


@pytest.mark.parametrize(
    ("text", "offset"),
    [("utc", "+00:00"), ("-06:00", "-06:00"), ("GMT+0530", "+05:30"), ("+2", "+02:00"), ("America/Chicago", "-06:00")],
)
def test_zones_as_people_write_them(text, offset):
    assert offset_text(parse_zone(text).utcoffset(datetime(2026, 12, 25)).total_seconds()) == offset


@pytest.mark.parametrize("text", ["Mars/Olympus", "+25:00", "../etc", ""])
def test_an_unknown_zone_is_an_input_error(text):
    with pytest.raises(InputError, match="unknown time zone"):
        parse_zone(text)
