import pytest

from condortui.model.settings import Settings
from tests.helpers import engine_of
from tests.samples import shadowed


@pytest.mark.parametrize("zones", [{}, {"*": "America/Chicago"}])
def test_a_run_through_the_end_of_daylight_saving_lasts_as_long_as_it_did(zones):
    log = shadowed("1.0", "11/01/26 01:50:00", "11/01/26 01:10:00") + shadowed(
        "2.0", "11/01/26 01:55:00", "11/01/26 02:05:00"
    )
    jobs = engine_of({"ap1/SchedLog": log}, Settings(zones=zones)).pool.jobs.by_id.values()
    first, second = sorted((job.runs[0] for job in jobs), key=lambda run: run.start)
    assert (first.end - first.start, second.start - first.end, second.end - second.start) == (1200, 2700, 600)
