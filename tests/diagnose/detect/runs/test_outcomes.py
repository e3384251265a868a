"""What became of jobs that ran: failed exits, policies, factories, grid resources and transfers."""

import random
from math import comb

import pytest

from condortui import export
from condortui.diagnose.detect.chance import chance_of_so_many
from condortui.export.anonymize.anonymize_answers import names_in
from condortui.model.jobs.exits import Exit
from condortui.views.report import report
from tests import replies
from tests.helpers import diagnose, engine_of, finding, kinds, problems, prose
from tests.outcomes import (
    GRID_DOWN,
    GRID_UP,
    SITE_REMOVES,
    cluster,
    exited,
    factory,
    released,
    removed,
    requeued,
    requeued_in_daemon_logs,
)
from tests.samples import held, logged

BAD_EP2 = {"ep1": [0] * 5, "ep2": [127] * 8, "ep3": [0] * 5}


def test_a_cluster_that_fails_on_one_host_is_that_hosts_problem():
    [found] = problems(diagnose({"ap1/job.log": cluster(BAD_EP2)}))
    assert (found["kind"], found["scope"], found["hosts"]) == ("host-fails-jobs", "pool", ["ep2"])
    assert found["summary"] == "8 jobs failed on ep2 with status 127; others like them succeed elsewhere"
    assert "8 of 8 jobs failed on ep2, and 0 of 10 on ep1 and ep3" in found["cause"]
    assert "library was not found" in found["cause"]


def test_the_history_alone_shows_a_bad_host_and_its_signal():
    def ad(proc, host, **how):
        return replies.job_ad(f"1.{proc}", replies.COMPLETED, "09:50:00", LastRemoteHost=f"slot1@{host}", **how)

    ads = [ad(n, "ep1", ExitCode=0) for n in range(8)] + [ad(n, "ep2", ExitSignal=4) for n in range(8, 16)]
    found = finding(diagnose({"answers": [replies.history("ap1", "10:00:00", *ads)]}), "host-fails-jobs")
    assert found["hosts"] == ["ep2"] and "SIGILL" in found["summary"] and "CPU lacks" in found["cause"]


def test_two_bad_hosts_are_two_problems():
    told = diagnose({"ap1/job.log": cluster(BAD_EP2 | {"ep4": [126] * 8})})
    assert sorted(found["hosts"] for found in problems(told)) == [["ep2"], ["ep4"]]


@pytest.mark.parametrize(
    "statuses",
    [
        {"ep1": [1] * 9, "ep2": [1] * 9},
        {"ep2": [1] * 20},
        {"ep1": [0] * 3, "ep2": [1] * 3},
        {"ep1": [0, 1] * 10, "ep2": [1] * 20},
        {"ep1": [0] * 20, "ep2": [1] * 20, "ep3": [1] * 20},
    ],
    ids=["everywhere", "one host in all", "too few", "often elsewhere too", "most hosts"],
)
def test_failures_that_single_out_no_host_are_no_alarm(statuses):
    assert not diagnose({"ap1/job.log": cluster(statuses)})["findings"]


def test_random_failures_seldom_blame_a_host():
    dice = random.Random(1)
    blamed = 0
    for _ in range(100):
        rate = dice.uniform(0.1, 0.7)
        statuses = {f"ep{n}": dice.choices([1, 0], [rate, 1 - rate], k=dice.randint(3, 8)) for n in range(1, 6)}
        blamed += len(problems(diagnose({"ap1/job.log": cluster(statuses)})))
    assert blamed <= 1


def test_the_chance_is_fishers():
    assert chance_of_so_many(14, 14, 0, 10) == pytest.approx(1 / comb(24, 10))
    assert chance_of_so_many(3, 4, 1, 4) == pytest.approx(17 / 70)


@pytest.mark.parametrize(
    ("later", "is_active"),
    [
        (exited("002.000.000", "ep2", "10:30", 0), False),
        (exited("002.000.000", "ep2", "10:30", 1), True),
        (exited("002.000.000", "ep1", "10:30", 0), True),
        (exited("002.000.000", "ep1", "11:30", 0), False),
    ],
    ids=["success there", "failure there", "success elsewhere", "an hour"],
)
def test_a_bad_host_is_resolved_by_a_success_there_or_by_an_hour(later, is_active):
    assert finding(diagnose({"ap1/job.log": cluster(BAD_EP2) + later}), "host-fails-jobs")["active"] is is_active


def test_a_shells_status_names_its_signal():
    assert "SIGKILL" in Exit(status=137).meaning and not Exit(status=1).meaning


def test_failed_exits_are_counted_apart_and_json_keeps_its_status():
    logs = {"ap1/job.log": cluster({"ep1": [0, 0, 3]})}
    engine = engine_of(logs)
    for form in ("text", "markdown", "html"):
        assert b"2 completed, 1 failed" in export.render(report(engine.pool, "", "saved", engine.now), form)
    assert sorted((job["status"], job["exit_code"]) for job in diagnose(logs)["jobs"])[-1] == ("completed", 3)


def test_a_site_policy_is_given_with_its_file_and_line():
    ad = replies.job_ad("1.0", replies.REMOVED, "09:59:00", RemoveReason=SITE_REMOVES)
    config = replies.config("ap1", "10:00:00", "MASTER SCHEDD", SYSTEM_PERIODIC_REMOVE="RemoteWallClockTime > 20")
    found = finding(diagnose({"answers": [config, replies.history("ap1", "10:00:00", ad)]}), "policy-removed")
    assert (found["scope"], found["severity"], found["hosts"]) == ("pool", "warning", ["ap1"])
    assert f"RemoteWallClockTime > 20 in {replies.SITE_FILE}, line 2" in found["advice"]
    assert [setting["knob"] for setting in found["config"]] == ["SYSTEM_PERIODIC_REMOVE"]


def test_a_jobs_own_removal_is_its_owners_and_names_them():
    reason = "The job attribute PeriodicRemove expression 'NumJobStarts > 0' evaluated to TRUE"
    ad = replies.job_ad("1.0", replies.REMOVED, "09:59:00", RemoveReason=reason)
    found = finding(diagnose({"answers": [replies.history("ap1", "10:00:00", ad)]}), "policy-removed")
    assert (found["scope"], found["severity"]) == ("job", "warning")
    assert "its own periodic_remove" in found["summary"] and "alice" in found["cause"]


def test_a_removal_is_resolved_after_an_hour():
    told = diagnose({"ap1/job.log": removed(SITE_REMOVES) + exited("002.000.000", "ep1", "11:30", 0)})
    assert not finding(told, "policy-removed")["active"]


def test_a_requeue_loop_names_the_expression_and_the_status_until_the_job_leaves():
    [found] = problems(diagnose({"ap1/job.log": requeued(4)}))
    assert found["summary"] == "Job ap1#1.0 was requeued 4 times by its own on_exit_remove: status 1"
    assert (found["scope"], found["severity"]) == ("job", "warning") and "ExitCode == 0" in found["cause"]
    assert not problems(diagnose({"ap1/job.log": requeued(4) + removed("via condor_rm (by user alice)")}))


def test_a_requeue_loop_keeps_its_status_and_id_while_the_last_runs_exit_is_unread():
    [found] = problems(diagnose(requeued_in_daemon_logs(4, exits_read=3)))
    [whole] = problems(diagnose(requeued_in_daemon_logs(4, exits_read=4)))
    assert (found["summary"], found["id"]) == (whole["summary"], whole["id"])
    assert found["cause"].startswith("An earlier run ended with status 1.")
    assert whole["cause"].startswith("The last run ended with status 1.")


def test_requeues_that_the_owner_planned_are_no_problem():
    retries = "NumJobCompletions > JobMaxRetries || ExitCode =?= 0"
    assert not diagnose({"ap1/job.log": requeued(5, status=0, expression="false")})["findings"]
    assert not diagnose({"ap1/job.log": requeued(5, expression=retries)})["findings"]
    assert "max_retries is used up" in prose(
        finding(diagnose({"ap1/job.log": requeued(10, 1, retries)}), "policy-loop")
    )


def test_holds_hang_beneath_the_policy_that_releases_them():
    told = diagnose({"ap1/job.log": released(3)})
    [found] = problems(told)
    assert found["summary"] == "Job ap1#1.0 was held, and released 3 times by SYSTEM_PERIODIC_RELEASE on ap1"
    assert "Not today" in found["cause"] and finding(told, "job-held")["caused_by"] == found["id"]


def test_a_release_loop_hangs_beneath_a_fault_that_causes_the_holds():
    reason = "Failed to execute '/home/alice/run': (errno=2: 'No such file or directory')"
    told = diagnose({"ap1/job.log": released(3, f"{reason}\n\tCode 6 Subcode 2")})
    assert finding(told, "policy-loop")["caused_by"] == finding(told, "exec-failed")["id"]


def test_a_factory_says_how_far_it_got_and_a_persons_hold_is_information():
    found = finding(diagnose(factory(-1, "Submit:-1:Unable to open in.7")), "factory-stopped")
    assert found["summary"] == "The job factory of cluster 4 of alice on ap1 stopped after 7 of 100 jobs"
    assert (found["severity"], found["scope"]) == ("warning", "job") and "in.7" in found["cause"]
    assert finding(diagnose(factory(1, "via condor_hold (by user alice)")), "factory-stopped")["severity"] == "info"
    assert finding(diagnose(factory(1, "failed to create ClassAd")), "factory-stopped")["severity"] == "warning"


FAILURE = "failed to create ClassAd for Job 4.7 : Submit:-1:Parse error in expression: "
FACTORY_LOGS = {
    "ap1/SchedLog": f"10:00:00 ERROR: {FAILURE}\n\tRequestCpus = 1 +\n\t12/25/26 10:00:08 Negotiating for Submitter: bob",
    "ap1/job.log": logged(
        37, "10:00:00", f"Job Materialization Paused\n\t{FAILURE}|\tRequestCpus = 1 +|\t\n\tPauseCode 1", "004.-01.000"
    ),
}


@pytest.mark.parametrize("file", FACTORY_LOGS)
def test_a_factory_that_has_left_the_queue_is_known_by_its_line(file):
    [found] = problems(diagnose({file: FACTORY_LOGS[file]}))
    assert found["summary"] == "The job factory of cluster 4 on ap1 stopped after 7 jobs"
    assert "Parse error in expression: RequestCpus = 1 +. " in found["cause"]


def test_the_lines_and_the_answer_about_one_factory_are_one_problem():
    [found] = problems(diagnose(FACTORY_LOGS | factory(1, FAILURE)))
    assert "7 of 100" in found["summary"]


def test_an_anonymous_bundle_knows_a_grid_resources_host_for_a_name():
    ad = replies.job_ad("1.0", replies.IDLE, "09:30:00", GridResource="arc https://ce.far.example:443/arex")
    assert "ce.far.example" in names_in(replies.queue("ap1", "10:00:00", ad).reply).machines


def test_a_grid_resource_is_down_until_it_is_back():
    assert "ce.pool.test is down" in problems(diagnose({"ap1/job.log": GRID_DOWN}))[0]["summary"]
    assert not finding(diagnose({"ap1/job.log": GRID_DOWN + GRID_UP}), "grid-resource-down")["active"]


def test_the_queue_shows_a_grid_resource_that_is_down():
    grid = {"GridResource": "arc arc.pool.test", "GridResourceUnavailableTime": replies.epoch("09:40:00")}
    ad = replies.job_ad("1.0", replies.IDLE, "09:30:00", JobUniverse=9, **grid)
    [found] = problems(diagnose({"answers": [replies.queue("ap1", "10:00:00", ad)]}))
    assert found["kind"] == "grid-resource-down" and "arc.pool.test" in found["summary"]


def test_an_owners_hold_is_information_in_the_queue_too():
    hold = {"HoldReason": "via condor_hold (by user alice)", "HoldReasonCode": 1, "HoldReasonSubCode": 0}
    ad = replies.job_ad("1.0", replies.HELD, "09:30:00", **hold)
    told = diagnose({"answers": [replies.queue("ap1", "10:00:00", ad)]})
    assert [(found["kind"], found["severity"]) for found in told["findings"]] == [("job-held", "info")]


URL = "http://data.pool.test:8080/a/genome.fa"
REFUSED = "Failed to connect to data.pool.test:8080 after 0 ms: Could not connect to server"
BY_THE_STARTER = (
    "Error from starter on slot1@ep2:\n\tFailed to transfer files: FILETRANSFER:1:non-zero exit (1) from "
    f"/usr/libexec/condor/curl_plugin. |Error: {REFUSED} ( URL file = {URL} )||FILETRANSFER:1:FILETRANSFER: Failed to "
    "execute /usr/libexec/condor/stash_plugin -classad: No such file or directory skipping\n\tCode 12 Subcode 256"
)
IN_THE_HOLD = (
    "Transfer input files failure at execution point slot1@ep2 using protocol http. "
    f"Details: {REFUSED} ( URL file = {URL} )"
)


@pytest.mark.parametrize("log", [logged(21, "10:00:00", BY_THE_STARTER), held(IN_THE_HOLD, 13, 256)])
def test_a_closed_port_is_named_with_its_whole_url(log):
    told = diagnose({"ap1/job.log": log})
    found = finding(told, "transfer-failed")
    assert "Failed to connect to data.pool.test:8080" in found["summary"] and URL in found["summary"]
    assert "does not exist" not in prose(found) and "URL is right" in found["advice"]
    assert found["scope"] == "job" and "exec-failed" not in kinds(told)
