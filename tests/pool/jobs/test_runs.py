from condortui.model.settings import Settings
from tests.helpers import diagnose, engine_of
from tests.samples import AP, accepted, activated, banner, shadowed


def places(logs):
    (job,) = engine_of(logs, Settings(zones={"*": "UTC"})).pool.jobs.by_id.values()
    return [(run.slot, [account.log.daemon for account in run.accounts]) for run in job.runs]


def test_accounts_of_one_moment_are_one_run():
    logs = {
        "ap1/SchedLog": banner("schedd", AP) + shadowed("1.0", "10:00:00"),
        "ap1/ShadowLog": accepted("1.0", "10:00:00"),
        "ep1/StartLog": activated("1.0", "10:00:00"),
    }
    assert places(logs) == [("slot1", ["schedd", "shadow", "startd"])]


def test_a_shadow_with_another_pid_is_another_run():
    logs = {"ap1/SchedLog": shadowed("1.0", "10:00:00", pid=50), "ap1/ShadowLog": accepted("1.0", "10:00:01", pid=51)}
    assert places(logs) == [("slot1", ["schedd"]), ("slot1", ["shadow"])]


def test_a_run_on_another_host_is_another_run():
    logs = {
        "ap1/SchedLog": banner("schedd", AP) + shadowed("1.0", "10:00:00"),
        "ep2/StartLog": activated("1.0", "10:00:01", slot="slot2"),
    }
    assert places(logs) == [("slot1", ["schedd"]), ("slot2", ["startd"])]


def test_a_run_whose_end_is_missing_is_over_once_the_next_begins():
    (job,) = diagnose({"ap1/SchedLog": shadowed("1.0", "10:00:00") + shadowed("1.0", "10:05:00", pid=51)})["jobs"]
    assert [run["outcome"] for run in job["runs"]] == ["no end was recorded", None]


def test_a_run_goes_on_after_its_schedd_restarts_although_the_new_shadows_first_lines_have_rotated_away():
    before, after = shadowed("1.0", "10:00:00", pid=50), shadowed("1.0", "10:01:02", pid=51)
    logs = {
        "ap1/SchedLog": before + banner("schedd", AP, time="10:01:00") + after,
        "ap1/ShadowLog": "10:01:30 (1.0) (51): Job 1.0 terminated: exited with status 0\n",
    }
    assert places(logs) == [("slot1", ["schedd", "schedd", "shadow"])]
