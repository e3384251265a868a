"""A problem is resolved when its harm is seen to end, and no sooner or later."""

from dataclasses import replace

import pytest

from condortui.answers.reading import answer_to
from condortui.model.advice import Advice
from condortui.model.logs.notice import Lasts
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse.catalogue.notices import notices_of
from tests import replies as said
from tests.helpers import dated, diagnose, finding, problems, snapshot
from tests.samples import EP, banner, logged, master, spawned, stopped

RECONFIG = "Got SIGHUP.  Re-reading config files."
NO_GPUS = "Could not parse ClassAd for local resource 'GPUs' (error -1) assuming quantity of 0"
NO_CRON = 'Create_Process: Cannot access specified executable "/opt/health": errno = 2 (No such file or directory)'
BAD_RANK = "Error evaluating machine rank expression: Owner + 1"
NOTICES = list({notice: None for log_type in LOG_TYPES for notice in notices_of(log_type.daemon)})


def config(time, file_changed, folder_changed):
    reply = said.config("ep1", time, changed=file_changed).reply
    return answer_to(replace(reply, output=f"{reply.output}# folder changed {said.epoch(folder_changed)}\n"))


def stands(*lines, now="10:01:10", file_changed="07:00:00", folder_changed="07:00:00"):
    log = banner("startd", EP) + "\n".join([*lines, f"{now} Nothing new"])
    told = diagnose({"ep1/StartLog": log, "answers": [config(now, file_changed, folder_changed)]})
    return finding(told, "daemon-error")["active"]


# Reconfigs


def test_a_fault_that_needs_a_restart_outlasts_any_reconfig():
    lines = f"09:00:01 {NO_GPUS}", f"10:01:00 {RECONFIG}"
    assert stands(*lines, file_changed="10:00:50", now="14:00:00")
    assert not stands(*lines, banner("startd", EP, "10:01:05"))


def test_a_notice_that_is_logged_once_and_advises_a_restart_lasts_until_one():
    once = [notice for notice in NOTICES if notice.lasts is not Lasts.WHILE_LOGGED]
    restarts = [notice for notice in once if "condor_restart" in Advice(*notice.advice)]
    assert len(restarts) > 5 and {notice.lasts for notice in restarts} == {Lasts.UNTIL_RESTART}


@pytest.mark.parametrize("line", [NO_CRON, BAD_RANK])
def test_a_reconfig_resolves_a_fault_only_if_it_took_in_a_change(line):
    lines = f"10:00:00 {line}", f"10:01:00 {RECONFIG}"
    assert stands(*lines)
    assert not stands(*lines, file_changed="10:00:50")
    assert not stands(*lines, folder_changed="10:00:50")  # A file was removed.


def test_a_change_that_was_taken_in_before_the_fault_does_not_count_again():
    assert stands(f"10:00:00 {RECONFIG}", f"10:00:00 {NO_CRON}", f"10:01:00 {RECONFIG}", file_changed="10:00:00")


def test_a_repair_outside_the_config_shows_when_the_line_misses_its_turns():
    lines = [*(f"10:00:{second} {NO_CRON}" for second in (30, 40, 50)), f"10:00:55 {RECONFIG}"]
    assert stands(*lines, now="10:01:05")
    assert not stands(*lines, now="10:01:30")


def test_an_unfamiliar_error_outlasts_a_reconfig_that_changed_nothing():
    log = banner("startd", EP) + f"10:00:00 ERROR: the flux failed\n10:00:10 {RECONFIG}\n10:01:00 Nothing new"
    for changed, is_active in (("07:00:00", True), ("10:00:05", False)):
        told = diagnose({"ep1/StartLog": log, "answers": [config("10:01:00", changed, "07:00:00")]})
        assert finding(told, "unfamiliar-error")["active"] is is_active


def test_a_job_that_still_waits_does_not_hang_beneath_a_cause_that_is_over():
    logs = said.beside_an_unused_slot()
    logs["ep3/MasterLog"] = master("startd") + stopped("startd", "09:10:00") + spawned("startd", "09:20:00")
    assert [one["kind"] for one in problems(diagnose(logs))] == ["job-not-started"]


# Stops

PEACEFUL = (
    master("startd") + "10:00:00 Sent SIGTERM to STARTD (pid 13)\n10:00:20 Handling DAEMON_ON command for STARTD\n"
)
EXITED = "10:30:00 The STARTD (pid 13) exited with status 0\n"


def stops(log, now, *running, age="02:00:00"):
    return problems(diagnose({"ep1/MasterLog": log, "answers": [said.processes("ep1", now, *running, age=age)]}))


def test_a_peaceful_stop_is_one_problem_until_the_startd_runs_again():
    (waiting,) = stops(PEACEFUL, "10:05:00", "master", "startd")
    assert waiting["summary"] == "The startd on ep1 is shutting down on purpose, and takes no new jobs"
    assert waiting["severity"] == "warning" and "cannot be cancelled" in waiting["advice"]
    for now in ("10:30:03", "10:31:00"):
        assert [one["id"] for one in stops(PEACEFUL + EXITED, now, "master")] == [waiting["id"]]
    assert stops(PEACEFUL + EXITED + spawned("startd", "10:30:01"), "10:31:00", "master", "startd", age="00:59") == []


def test_a_stop_that_has_only_just_begun_is_no_problem():
    log = master("startd") + "10:00:00 Sent SIGTERM to STARTD (pid 13)\n"
    assert stops(log, "10:00:05", "master", "startd") == []


def test_a_daemon_that_stays_down_in_saved_logs_is_not_resolved_by_time(tmp_path):
    (tmp_path / "ep1").mkdir()
    log = master("startd") + stopped("startd", "09:10:00") + f"15:00:00 {RECONFIG}"
    (tmp_path / "ep1" / "MasterLog").write_text(dated(log))
    (tmp_path / "ep1" / "StartLog").write_text(dated(banner("startd", EP)))
    told = snapshot(tmp_path)
    assert [one["summary"] for one in problems(told)] == ["The startd on ep1 was stopped on purpose, and is still down"]


def test_a_daemon_that_is_left_out_becomes_information_and_is_not_resolved():
    answers = [said.processes("ep1", "15:00:00", "master", age="09:00:00"), said.config("ep1", "15:00:00", "MASTER")]
    told = diagnose({"ep1/MasterLog": master("startd") + stopped("startd", "09:10:00"), "answers": answers})
    found = finding(told, "daemon-stopped")
    assert "runs no startd" in found["summary"] and (found["active"], found["severity"]) == (True, "info")


# Jobs


def lacks_its_input(cluster):
    job, why = f"00{cluster}.000.000", f"reading from file /home/alice/{'abc'[cluster - 1]}.dat: (errno 2) No such file"
    reason = f"Transfer input files failure at access point ap1 while sending files to execution point slot1@ep1. Details: {why}"
    return (
        logged(1, f"10:0{cluster}:00", "Job executing on host: <192.0.2.21:9618?alias=ep1>", job)
        + logged(7, f"10:0{cluster}:01", f"Shadow exception!\n\t{reason}", job)
        + logged(12, f"10:0{cluster}:01", f"Job was held.\n\t{reason}\n\tCode 13 Subcode 2", job)
    )


def test_the_jobs_own_faults_are_resolved_when_they_have_left():
    log = {"ap1/job.log": "".join(map(lacks_its_input, (1, 2, 3)))}
    assert finding(diagnose(log), "black-hole")["active"]
    told = diagnose(log | {"answers": [said.queue("ap1", "10:15:00")]})
    assert told["findings"] and not any(found["active"] for found in told["findings"])


@pytest.mark.parametrize(("removed_at", "is_active"), [("10:12:00", False), ("10:10:05", True)])
def test_removing_a_job_that_ran_well_does_not_bring_its_hosts_fault_back(removed_at, is_active):
    job = "009.000.000"
    log = "".join(map(lacks_its_input, (1, 2, 3)))
    log += logged(1, "10:10:00", "Job executing on host: <192.0.2.21:9618?alias=ep1>", job)
    log += logged(9, removed_at, "Job was aborted.\n\tvia condor_rm (by user alice)", job)
    assert finding(diagnose({"ap1/job.log": log}), "black-hole")["active"] is is_active
