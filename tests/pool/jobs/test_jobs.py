from tests.helpers import diagnose, engine_of
from tests.samples import AP, EP, activated, banner, logged, shadowed

OFFER = f"10:00:00 Matched 1.0 alice@pool.test {AP} preempting none {EP} slot1@ep1.pool.test\n"


def test_two_schedds_with_one_job_id_are_two_jobs():
    other = activated("1.0", "10:00:00", slot="slot2").replace("192.0.2.11", "192.0.2.12")
    told = diagnose(
        {
            "ap1/SchedLog": banner("schedd", AP),
            "ap2/SchedLog": banner("schedd", "<192.0.2.12:9618>"),
            "ep1/StartLog": activated("1.0", "10:00:00") + other,
        }
    )
    assert [slot["job"] for slot in told["slots"]] == ["ap1#1.0", "ap2#1.0"]


def test_a_reused_pid_and_a_match_that_another_job_takes():
    told = diagnose(
        {
            "cm/NegotiatorLog": OFFER,
            "ap1/SchedLog": shadowed("1.1", "10:00:01", "10:01:00") + shadowed("2.0", "10:02:00"),
        }
    )
    assert {job["id"]: (job["status"], len(job["runs"])) for job in told["jobs"]} == {
        "ap1#1.0": ("idle", 0),
        "ap1#1.1": ("completed", 1),
        "ap1#2.0": ("running", 1),
    }


def test_a_match_goes_with_the_next_run_and_a_hold_with_the_last():
    runs = shadowed("1.0", "10:00:00", "10:01:00", status=107) + shadowed("1.0", "10:05:00", "10:06:00", status=107)
    hold = logged(12, "10:05:00", "Job was held.")
    pool = engine_of({"cm/NegotiatorLog": OFFER, "ap1/SchedLog": runs, "ap1/job.log": hold}).pool
    turns = {account.events[0].kind: account.turn for account in pool.jobs.by_id["ap1#1.0"].queue}
    assert turns == {"matched": 0, "job-held": 1}


def test_a_local_universe_job_belongs_to_the_schedd_on_its_starters_host():
    told = diagnose({"ap1/StarterLog": "10:00:00 (pid:22) Starting a LOCAL universe job with ID: 1.0\n"})
    assert [job["id"] for job in told["jobs"]] == ["ap1#1.0"]
