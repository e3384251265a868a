import pytest

from condortui.views.times import iso, parse_when
from tests.helpers import NOW


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("1h 30m", "2026-12-25T11:36:40"),
        ("11:42", "2026-12-25T11:42:00"),
        ("14:00:05", "2026-12-25T14:00:05"),
        ("23:00", "2026-12-24T23:00:00"),
        ("2026-01-02T03:04:05.123", "2026-01-02T03:04:05.123"),
    ],
)
def test_times_as_people_type_them(text, moment):
    assert iso(parse_when(text, NOW, NOW)) == f"{moment}+00:00"
