"""Advice that once failed, or did harm, when it was followed to the letter. `tests/live/test_advice.py` follows it."""

import re

import pytest

from condortui.model.advice import Advice
from condortui.parse.catalogue.notices import startd, starter
from tests import replies as said
from tests.helpers import diagnose, finding
from tests.replies import HELD, SITE_FILE, central_manager, job_ad
from tests.samples import AP, DENIAL, activated, banner, held, master, stopped

START = "`systemctl start condor`"
NO_DESCRIPTORS = "10:00:00 safe_open_wrapper failed: errno = 24 (Too many open files)"
AD_DENIAL = DENIAL.replace("442 (REQUEST_CLAIM)", "0 (UPDATE_STARTD_AD)").replace("DAEMON", "ADVERTISE_STARTD")
NOT_ALLOWED = "no matching ALLOW entry"
DENIED = "authorization policy denies IP address 192.0.2.11"
PREEMPTION = "10:05:00 slot1: State change: preempting claim based on user priority"
RESUBMIT = "submit it again"


def advice(kind, logs):
    return finding(diagnose(logs), kind)["advice"]


def denial(line, **knobs):
    logs = {"cm/CollectorLog": f"10:00:00 {line}", "answers": [said.config("cm", "10:00:00", "MASTER", **knobs)]}
    logs["ap1/MasterLog"] = banner("master", AP)
    return finding(diagnose(logs), "permission-denied")


def failed_authentication(reason):
    return f"10:00:00 DC_AUTHENTICATE: required authentication of 192.0.2.9 failed: AUTHENTICATE:{reason}"


# Access


def test_an_ssl_client_with_no_certificate_is_never_admitted():
    told = denial(DENIAL.replace("condor@pool.test", "anonymous@ssl") + NOT_ALLOWED)["advice"]
    assert "append" not in told and "Leave the ALLOW lists as they are" in told


@pytest.mark.parametrize(("family", "reason"), [("ALLOW", NOT_ALLOWED), ("DENY", DENIED)])
@pytest.mark.parametrize("levels", [["DAEMON"], ["ADVERTISE_STARTD", "DAEMON"]])
def test_the_list_to_edit_is_the_one_that_the_daemon_reads(family, reason, levels):
    found = denial(AD_DENIAL + reason, **{f"{family}_{level}": "someone" for level in levels})
    assert f" {family}_{levels[0]} on cm" in found["advice"] and "not set" not in found["advice"]
    assert found["config"][0]["knob"] == f"{family}_{levels[0]}"


def test_a_daemons_own_setting_comes_before_the_one_that_it_overrides():
    found = denial(DENIAL + NOT_ALLOWED, ALLOW_DAEMON="condor@*", COLLECTOR__ALLOW_DAEMON="someone")
    assert [one["knob"] for one in found["config"]] == ["COLLECTOR.ALLOW_DAEMON", "ALLOW_DAEMON"]


def test_no_line_to_add_is_made_from_a_name_with_a_wildcard():
    told = denial(DENIAL.replace("condor@pool.test", "condor@*") + NOT_ALLOWED, ALLOW_DAEMON="someone")["advice"]
    assert "*" not in told and "with the line" not in told


@pytest.mark.parametrize(
    ("user", "caution"), [("condor@pool.test", "narrow it instead"), ("unauthenticated@unmapped", "Keep any entry")]
)
def test_a_deny_entry_that_shuts_out_others_is_kept(user, caution):
    assert caution in denial(DENIAL.replace("condor@pool.test", user) + DENIED, DENY_DAEMON="*")["advice"]


def test_an_allow_entry_is_of_no_use_while_everyone_is_denied():
    assert "DENY_DAEMON must not be *" in denial(DENIAL + "authorization policy denies all access")["advice"]


def test_a_stranger_is_given_no_credential():
    told = advice("authentication-failed", {"cm/CollectorLog": failed_authentication("1004:Failed using IDTOKENS")})
    assert told.startswith("If 192.0.2.9 is not yours") and "copy" not in told
    assert "After a change, run `condor_reconfig`" in told


def test_a_shared_method_is_added_beside_the_others_and_is_a_real_one():
    told = advice("authentication-failed", {"cm/CollectorLog": failed_authentication("1003:No methods in common")})
    assert "keep the others" in told and "CLAIMTOBE and ANONYMOUS let anyone in" in told


# Starting and restarting


@pytest.mark.parametrize(("running", "command"), [(["master"], "`condor_on -daemon NEGOTIATOR`"), ([], START)])
def test_a_stopped_negotiator_is_started_by_its_master_only_if_that_runs(running, command):
    log = master("negotiator") + stopped("negotiator", "09:50:00")
    assert command in advice(
        "no-negotiator", {"cm/MasterLog": log, "answers": [said.processes("cm", "10:00:00", *running)]}
    )


def test_a_collector_whose_master_is_gone_is_started_with_it():
    logs = {"cm/MasterLog": master("collector"), "answers": [said.processes("cm", "10:00:00")]}
    assert START in advice("collector-unreachable", logs)


@pytest.mark.parametrize("kind", ["daemon-down", "config-error"])
@pytest.mark.parametrize("left", [["startd"], []])
def test_a_new_master_waits_for_the_daemons_of_the_old_one(kind, left):
    answers = [said.processes("ep1", "10:00:00", *left), said.broken_config("ep1", "10:00:00")]
    told = advice(kind, {"ep1/MasterLog": master("startd"), "answers": answers})
    assert START in told and ("Wait until" in told) is bool(left)


def test_a_stuck_negotiator_is_stopped_by_its_master():
    log = "09:30:00 ---------- Started Negotiation Cycle\n09:30:00 ---------- Finished Negotiation Cycle"
    told = advice("no-negotiator", {"cm/NegotiatorLog": log, "answers": central_manager("10:00:00")})
    assert "`condor_off -fast -daemon NEGOTIATOR`" in told and "`condor_on -daemon NEGOTIATOR`" in told


def test_a_change_to_the_daemon_list_needs_a_reconfig():
    log = master() + "10:00:00 /usr/sbin/condor_credd: Cannot execute (errno=2, No such file or directory)"
    assert "out of DAEMON_LIST and run `condor_reconfig`" in advice("daemon-down", {"ap1/MasterLog": log})


@pytest.mark.parametrize(("running", "says"), [(["master"], "by itself"), ([], START)])
def test_after_a_full_disk_only_a_master_that_runs_starts_the_daemons(running, says):
    log = master("startd") + "09:59:00 The STARTD (pid 13) exited with status 44"
    assert says in advice("disk-full", {"ep1/MasterLog": log, "answers": [said.processes("ep1", "10:00:00", *running)]})


@pytest.mark.parametrize(
    ("running", "command"),
    [
        (["master", "startd"], "`condor_restart -peaceful -startd`"),
        (["master"], "`condor_on -daemon STARTD`"),
        ([], START),
    ],
)
def test_a_startd_that_is_down_is_not_told_to_restart(running, command):
    logs = {
        "ep1/StartLog": "09:59:00 ERROR: Can't allocate 3rd slot of type 1",
        "answers": [said.processes("ep1", "10:00:00", *running)],
    }
    assert command in advice("slots-missing", logs)


def test_a_schedd_is_restarted_in_the_way_that_evicts_no_job():
    assert "`condor_restart -fast -schedd`" in advice("fd-exhaustion", {"ap1/SchedLog": NO_DESCRIPTORS})


def test_a_new_limit_for_starters_needs_no_restart():
    told = advice("fd-exhaustion", {"ap1/job.log": held("Error from slot1@ep1: Too many open files", 13, 24)})
    assert "_MAX_FILE_DESCRIPTORS" in told and "condor_restart" not in told


def test_reserved_memory_needs_a_restart():
    logs = {
        "ep1/StartLog": activated("1.0", "09:00:00"),
        "ep1/kern.log": "Dec 25 10:00:00 ep1 kernel: Killed process 3 (condor_startd) total-vm:9kB",
    }
    assert "`condor_restart -peaceful -startd`" in advice("out-of-memory", logs)


def test_a_wrong_collector_is_corrected_in_the_knob_that_a_file_sets():
    logs = {
        "ep1/StartLog": "10:00:00 Failed to start non-blocking update to <192.0.2.12:9618?alias=ap2>.",
        "ap2/MasterLog": master("schedd"),
        "answers": [*central_manager("10:00:00"), said.config("ep1", "10:00:00", CONDOR_HOST="ap2")],
    }
    told = advice("collector-unreachable", logs)
    assert "make CONDOR_HOST name cm" in told and SITE_FILE in told


@pytest.mark.parametrize(
    ("kind", "logs"),
    [
        ("preemption", {"ep1/StartLog": activated("1.0", "10:00:00") + PREEMPTION}),
        (
            "host-missing",
            {
                "answers": [
                    *central_manager("10:00:00"),
                    said.processes("ep1", "10:00:00", "master", "startd"),
                    said.config("ep1", "10:00:00", CONDOR_HOST="elsewhere"),
                ]
            },
        ),
    ],
)
def test_a_change_to_the_config_ends_with_a_reconfig_on_that_host(kind, logs):
    assert re.search("`condor_reconfig` (there|on each host that you changed)", advice(kind, logs))


# Jobs


@pytest.mark.parametrize(
    ("requested", "says"), [(2048, "RequestMemory 4096`"), (64, "RequestMemory 256`"), (None, "a number in place of")]
)
def test_a_new_memory_request_is_a_number(requested, says):
    reason = "Job used more memory than it requested: 3000 MB > 2048 MB"
    ad = job_ad("1.0", HELD, "10:00:00", RequestMemory=requested, HoldReason=reason, HoldReasonCode=26)
    assert says in advice(
        "out-of-memory", {"ap1/job.log": held(reason, 26), "answers": [said.queue("ap1", "10:01:00", ad)]}
    )


def test_a_missing_input_is_named_by_its_whole_path():
    reason = (
        "Transfer input files failure at access point ap1 while sending files to execution point slot1@ep1. "
        "Details: reading from file /home/alice/data/in.dat: (errno 2) No such file or directory"
    )
    told = advice("transfer-failed", {"ap1/job.log": held(reason, 13, 2)})
    assert told.startswith("Put /home/alice/data/in.dat in place on ap1") and RESUBMIT in told


@pytest.mark.parametrize(
    ("kind", "reason", "code"),
    [
        ("job-held", "The job exceeded allowed execute duration of 0+00:00:10", 47),
        ("exec-failed", "Error from slot1@ep1: Singularity test failed:FATAL: could not open image", 45),
    ],
)
def test_a_released_job_does_not_see_a_changed_submit_file(kind, reason, code):
    assert RESUBMIT in advice(kind, {"ap1/job.log": held(reason, code)})


# Notices


@pytest.mark.parametrize(
    ("example", "says"),
    [
        ("Error: computed MEMORY", "`condor_on -startd`"),
        ("ERROR: Bad description of slot type", "`condor_on -startd`"),
        ("Execute path", "`condor_on -startd`"),
        ("stat() failed on execute path", "it must hold nothing else"),
        ("Failed to bind local resource", "`condor_restart -peaceful -startd`"),
        ("Error: Failed to get volume group", "`condor_restart -peaceful -startd`"),
        ("Docker Version", "`condor_restart -peaceful -startd`"),
        ("Cgroup memory", "evicts running jobs. To let them finish first, run `condor_off -peaceful -startd`"),
        ("Error setting cgroup", "evicts running jobs. To let them finish first, run `condor_off -peaceful -startd`"),
    ],
)
def test_a_notice_says_how_its_change_takes_effect(example, says):
    (notice,) = [one for one in (*startd.NOTICES, *starter.NOTICES) if one.example.startswith(example)]
    assert says in Advice(*notice.advice)
