import pytest

from tests.helpers import diagnose
from tests.samples import EP, activated, logged, shadowed


def test_a_suspended_job():
    (job,) = diagnose(
        {
            "ap1/job.log": logged(1, "10:00:00", f"Job executing on host: {EP}")
            + logged(10, "10:01:00", "Job was suspended.")
        }
    )["jobs"]
    assert job["status"] == "suspended"


@pytest.mark.parametrize(
    ("shadow_status", "status"), [(100, "completed"), (102, "removed"), (107, "idle"), (112, "held"), (4, "idle")]
)
def test_a_job_is_as_its_last_run_left_it(shadow_status, status):
    (job,) = diagnose({"ap1/SchedLog": shadowed("1.0", "10:00:00", "10:01:00", shadow_status)})["jobs"]
    assert job["status"] == status


def test_the_execute_side_cannot_say_what_became_of_a_job():
    (job,) = diagnose({"ep1/StartLog": activated("1.0", "10:00:00", "10:01:00")})["jobs"]
    assert job["status"] == "unknown"
