import pytest

from tests import replies as said
from tests.helpers import diagnose
from tests.replies import epoch

TIME, START = "10:00:00", "09:30:00"
JOB = said.queue("ap1", TIME, said.job_ad("1.0", said.RUNNING, START, RequestCpus=4))


def by_its_schedd(after):
    figures = {"RemoteUserCpu": after * 1.5, "RemoteSysCpu": 0.0, "MemoryUsage": 300}
    return said.progress("ap1", TIME, "1.0", JobCurrentStartDate=epoch(START), StatsLifetimeStarter=after, **figures)


def by_its_slot(heard):
    busy = {"State": "Claimed", "Activity": "Busy", "GlobalJobId": "ap1#1.0#1", "EnteredCurrentActivity": epoch(START)}
    return said.central_manager(TIME, said.slot_ad("ep1", heard, CPUsUsage=2.5, ResidentSetSize=409_600) | busy)


@pytest.mark.parametrize(
    ("answers", "usage"),
    [
        ([by_its_schedd(0), *by_its_slot(START)], None),
        ([by_its_schedd(600)], (1.5, 300, "09:40:00")),
        ([by_its_schedd(600), *by_its_slot("09:55:00")], (2.5, 400, "09:55:00")),
        ([by_its_schedd(7200)], None),
    ],
    ids=["not reported yet", "20 minutes old", "the slot's is newer", "left from an earlier run"],
)
def test_use_has_its_age_and_is_never_a_false_zero(answers, usage):
    told = diagnose({"answers": [JOB, *answers]})
    (job,), (user,) = told["jobs"], told["users"]
    assert (job["usage"] and (job["usage"]["cpus"], job["usage"]["memory_mb"], job["usage"]["as_of"][11:19])) == usage
    assert (user["cpus_used"], user["memory_used_mb"]) == (usage[:2] if usage else (None, None))
