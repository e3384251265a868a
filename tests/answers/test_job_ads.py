import pytest

from condortui.answers.job_ads import history_query, queue_query
from condortui.export import render
from condortui.views.report import report
from tests import replies as said
from tests.helpers import diagnose, engine_of

NOW = "10:00:00"
RUNS = """
    09:30:00 (pid:9) Started shadow for job 2.0 on slot1@ep1 <192.0.2.21:9618> for alice, (shadow pid = 70)
"""


def by_id(told):
    return {job["id"]: job for job in told["jobs"]}


def rendered(logs, form):
    engine = engine_of(logs)
    return render(report(engine.pool, "", "saved", engine.now), form).decode()


@pytest.mark.parametrize(
    ("code", "status", "verdict"),
    [
        (8, "completed", "Ran"),
        (9, "idle", "Blocked: it waits for its common input files"),
        (10, "idle", "Preparing"),
        (77, "unknown", "a JobStatus that we do not know"),
    ],
)
def test_a_rare_job_status_hides_no_job(code, status, verdict):
    ads = said.job_ad("1.0", code, "09:00:00"), said.job_ad("2.0", said.RUNNING, "09:00:00")
    told = diagnose({"answers": [said.queue("ap1", NOW, *ads)]})
    jobs = by_id(told)
    assert (jobs["ap1#1.0"]["status"], jobs["ap1#2.0"]["status"]) == (status, "running")
    assert verdict in jobs["ap1#1.0"]["verdict"]
    assert told["findings"] == [] and told["hosts"][0]["unchecked"] == []


@pytest.mark.parametrize("bad_row", ['2\t0\t{ "a\tb" }', '2\t0\t"never closed'])
def test_a_row_that_cannot_be_read_costs_only_itself(bad_row):
    first, last = (said.table(queue_query().columns, [said.job_ad(one, said.HELD, NOW)]) for one in ("1.0", "3.0"))
    answer = said.answered("ap1", queue_query(), NOW, f"{first}{bad_row}\n{last}")
    told = diagnose({"ap1/SchedLog": RUNS, "answers": [answer]})
    statuses = {job_id: job["status"] for job_id, job in by_id(told).items()}
    assert statuses == {"ap1#1.0": "held", "ap1#2.0": "running", "ap1#3.0": "held"}
    assert "ap1: 1 row of condor_q -allusers could not be read" in told["notes"]
    assert not told["totals"]["jobs_exact"]


def test_a_reply_with_no_good_row_is_no_empty_queue():
    assert "printed something unexpected" in said.answered("ap1", queue_query(), NOW, "rubbish\n").failure


@pytest.mark.parametrize(
    ("attributes", "jobs_line", "exit_code"),
    [
        ({"ExitCode": 0, "ExitSignal": 15, "ExitBySignal": False}, "1 completed", 0),
        ({"ExitCode": 0, "ExitSignal": 11, "ExitBySignal": True}, "1 failed", None),
        ({"ExitCode": 3, "ExitSignal": 15, "ExitBySignal": False}, "1 failed", 3),
        ({"ExitCode": 0, "ExitSignal": 15}, "1 completed", 0),
        ({"ExitSignal": 11}, "1 failed", None),
    ],
)
def test_exit_by_signal_says_how_the_last_run_ended(attributes, jobs_line, exit_code):
    logs = {"answers": [said.history("ap1", NOW, said.job_ad("1.0", said.COMPLETED, "09:00:00", **attributes))]}
    assert by_id(diagnose(logs))["ap1#1.0"]["exit_code"] == exit_code
    assert f"Jobs: {jobs_line}\n" in rendered(logs, "text")


def test_a_routed_jobs_ad_is_its_own_although_its_time_is_old():
    log = (
        RUNS.replace("for alice", "for physics.alice")
        + "    09:40:00 (pid:9) Shadow pid 70 for job 2.0 exited with status 100"
    )
    history = said.history("ap1", NOW, said.job_ad("2.0", said.COMPLETED, "09:10:00"))
    assert [user["name"] for user in diagnose({"ap1/SchedLog": log, "answers": [history]})["users"]] == ["alice"]


def test_a_job_that_exits_to_take_checkpoints_has_not_failed():
    starter = """
        09:30:00 (pid:172) Communicating with shadow <192.0.2.11:9618?alias=ap1>
        09:30:01 (pid:172) Starting a VANILLA universe job with ID: 2.0
        09:35:00 (pid:172) Process exited, pid=207, status=85
        09:40:00 (pid:172) Process exited, pid=231, status=0
    """
    ended = "    09:40:00 (pid:9) Shadow pid 70 for job 2.0 exited with status 100"
    logs = {"ap1/SchedLog": RUNS + ended, "ep1/StarterLog.slot1": starter}
    assert by_id(diagnose(logs))["ap1#2.0"]["exit_code"] == 0
    assert "Jobs: 1 completed\n" in rendered(logs, "text")


def test_the_history_is_read_back_to_a_job_and_never_to_a_time():
    (newest,) = said.history("ap1", NOW, said.job_ad("7.2", said.COMPLETED, NOW)).value
    assert "-since" not in history_query(0).script
    since = f"-since 'ClusterId == 7 && ProcId == 2 && QDate == {said.epoch('09:00:00')}'"
    assert since in history_query(0, newest).script


def test_counts_of_jobs_are_marked_while_a_schedd_does_not_answer():
    answers = [said.queue("ap2", NOW, said.job_ad("1.0", said.HELD, NOW))]
    assert "Jobs: 1 held\n" in rendered({"answers": answers}, "text")
    assert "\ncondortui_jobs_exact 1\n" in rendered({"answers": answers}, "prometheus")
    answers.append(said.answered("ap1", queue_query(), NOW, status=None))
    assert "Jobs: 1 held; there may be more on ap1, where the queue is unknown\n" in rendered(
        {"answers": answers}, "text"
    )
    assert "\ncondortui_jobs_exact 0\n" in rendered({"answers": answers}, "prometheus")
