import pytest

from condortui.diagnose.detect.rules import RULES
from condortui.model.settings import Settings, Thresholds
from tests import outcomes, replies
from tests.diagnose.detect.expectations.cases import CASES as OF_EXPECTATIONS
from tests.helpers import diagnose, engine_of, error_roots, finding, kinds, prose
from tests.samples import (
    AP,
    DENIAL,
    EP,
    MATCH,
    accepted,
    activated,
    banner,
    held,
    logged,
    master,
    rejections,
    shadowed,
    spawned,
    stopped,
)

IDLE = "09:00:00 slot1: Changing state: Owner -> Unclaimed\n"
SKIPPED = "10:00:00 Error: Ignoring submitter for this cycle\n"
EXECUTING = logged(1, "10:00:00", f"Job executing on host: {EP}")
AGAIN = logged(1, "10:30:00", "Job executing on host: <192.0.2.22:9618>")


EXECUTE_HOST = [replies.processes("ep1", "10:00:00", "master", "startd"), replies.config("ep1", "10:00:00")]


def waiting_for(host):
    return replies.queue(
        "ap1", "10:00:00", replies.job_ad("1.0", replies.IDLE, "09:30:00", Requirements=f'Machine == "{host}"')
    )


def failing(jobs, status=4):
    return "".join(shadowed(job, f"10:0{n}:00", f"10:0{n}:05", status, 50 + n) for n, job in enumerate(jobs))


def suspended_by(policy):
    lines = "09:00:05 slot1: State change: SUSPEND is TRUE.\n09:00:05 slot1: Changing activity: Busy -> Suspended\n"
    return {
        "ep1/StartLog": activated("1.0", "09:00:00") + lines,
        "answers": [replies.config("ep1", "10:00:00", SUSPEND=policy)],
    }


def clocks(startd_time):
    return {
        "ap1/SchedLog": banner("schedd", AP),
        "ap1/ShadowLog": accepted("1.0", "10:00:00"),
        "ep1/StartLog": activated("1.0", startd_time),
    }


def submitted(clusters, *queued):
    lines = "".join(f"10:00:0{n} job_transforms for {n}.0: 1 considered, 0 applied (<none>)\n" for n in range(clusters))
    config = replies.config("ap1", "10:01:00", "MASTER SCHEDD", SUBMIT_REQUIREMENT_NAMES="Small")
    answers = [config, replies.queue("ap1", "10:01:00", *queued), replies.history("ap1", "10:01:00")]
    return {"ap1/SchedLog": lines, "answers": answers}


def second_negotiator(**knobs):
    config = replies.config("ap1", "10:00:00", "MASTER NEGOTIATOR", **knobs)
    running = replies.processes("ap1", "10:00:00", "master", "negotiator")
    ads = [replies.daemon_ad("Negotiator", host, "09:59:50") for host in ("cm", "ap1")]
    return {"answers": [*replies.central_manager("10:00:00", *ads), config, running]}


# For each kind: logs that show it, and logs that nearly do.
CASES = {
    "dag-failed": (
        {"ap1/a.dag.dagman.out": "10:00:00 **** condor_dagman (condor_DAGMAN) pid 5 EXITING WITH STATUS 1"},
        {"ap1/a.dag.dagman.out": "10:00:00 **** condor_dagman (condor_DAGMAN) pid 5 EXITING WITH STATUS 0"},
    ),
    "permission-denied": (
        {"ep1/StartLog": f"10:00:00 {DENIAL}DAEMON authorization policy denies IP address 192.0.2.11"},
        {"ep1/StartLog": "10:00:00 Failed to write ToE tag to .job.ad file (13): Permission denied"},
    ),
    "authentication-failed": (
        {"ap1/SchedLog": "10:00:00 DC_AUTHENTICATE: required authentication of 192.0.2.9 failed: AUTHENTICATE:1004:Failed to authenticate using SCITOKENS"},
        {"ep1/StartLog": "10:00:00 ERROR: SECMAN:2003:TCP auth connection to <192.0.2.21:2345> failed"},
    ),
    "claim-failed": ({"ap1/SchedLog": failing(["1.0"], 108)}, {"ap1/SchedLog": f"10:00:00 Match record ({MATCH}, 1.0) deleted"}),
    "match-timeout": (
        {"ep1/StartLog": IDLE + "10:00:00 slot1: State change: match timed out"},
        {"ep1/StartLog": "09:00:00 slot1: New pSlot allocated\n10:00:00 slot1: State change: match timed out"},
    ),
    "no-match": (
        {"cm/NegotiatorLog": rejections(3), "ep1/StartLog": IDLE},
        {"cm/NegotiatorLog": rejections(5), "ep1/StartLog": IDLE + "09:00:01 slot1_1: Changing state: Owner -> Claimed"},
    ),
    "shadow-exception": (
        {"ap1/ShadowLog": '10:00:00 (1.0) (50): ERROR "Something new" at line 1 in file x.cpp'},
        {"ap1/ShadowLog": "10:00:00 (1.0) (50): ERROR in ParallelShadow::updateFromStarter: no Node defined"},
    ),
    "starter-crash": ({"ep1/StartLog": "10:00:00 Starter pid 24 died on signal 6 (signal 6 (Aborted))"}, {"ep1/StartLog": "10:00:00 Starter pid 24 exited with status 2"}),
    "exec-failed": (
        {"ap1/job.log": held("Error from slot1@ep1: Singularity test failed:FATAL: could not open image", 45)},
        {"ep1/StarterLog.testing": "10:00:00 my_popenv: Failed to exec /usr/bin/java, errno=2 (No such file or directory)"},
    ),
    "duplicate-execution": ({"ap1/job.log": EXECUTING + AGAIN}, {"ap1/job.log": EXECUTING + logged(4, "10:20:00", "Job was evicted.") + AGAIN}),
    "restart-loop": (
        {"ap1/SchedLog": failing(["1.0"] * 3)},
        {"ap1/SchedLog": failing(["1.0"] * 2) + shadowed("1.0", "10:05:00", "10:50:00", 107)},
    ),
    "black-hole": (
        {"ap1/SchedLog": failing(["1.0", "2.0", "3.0"])},
        {"ap1/SchedLog": failing(["1.0", "2.0", "3.0"]) + shadowed("4.0", "10:01:30", "10:30:00", 100, 99)},
    ),
    "command-failed": ({"ap1/tool output": "ERROR: Can't find address of local schedd"}, {"ap1/ToolLog": "10:00:00 Can't find address of local schedd"}),
    "job-not-routed": (
        {"ap1/JobRouterLog": "10:00:00 JobRouter failure (src=7.0,route=Slurm): failed to submit job"},
        {"ap1/JobRouterLog": "10:00:00 JobRouter (src=7.0,dest=8.0,route=Slurm): submitted job"},
    ),
    "job-held": ({"ap1/job.log": held("a reason nobody has seen before")}, {"ap1/job.log": logged(13, "10:00:00", "Job was released.")}),
    "transfer-failed": (
        {"ap1/ShadowLog": accepted("1.0", "10:00:00") + "10:00:01 (1.0) (50): File transfer failed (status=0)."},
        {"ap1/ShadowLog": accepted("1.0", "10:00:00") + "10:00:01 (1.0) (50): File transfer failed (status=0).\n10:00:01 (1.0) (50): **** condor_shadow (condor_SHADOW) pid 50 EXITING WITH STATUS 102"},
    ),
    "job-disconnected": (
        {"ap1/ShadowLog": accepted("1.0", "10:00:00") + "10:05:00 (1.0) (50): Can no longer talk to condor_starter <192.0.2.21:9618>"},
        {"ep1/StarterLog.slot1": "10:00:00 Starting a VANILLA universe job with ID: 1.0\n10:01:00 Process exited, pid=4, status=0\n10:01:00 Lost connection to shadow"},
    ),
    "out-of-memory": (
        {"ap1/job.log": held("Job used more memory than it requested: 3000 MB > 2048 MB", 26)},
        {"ap1/job.log": held("Job has exceeded allocated disk. Consider increasing request_disk", 34, 104)},
    ),
    "preemption": (
        {"ep1/StartLog": activated("1.0", "10:00:00") + "10:05:00 slot1: State change: preempting claim based on user priority"},
        {"ep1/StartLog": activated("1.0", "10:00:00") + "10:05:00 slot1: Changing state and activity: Claimed/Busy -> Preempting/Vacating"},
    ),
    "disk-full": ({"ep1/MasterLog": "10:00:00 The STARTD (pid 3) exited with status 44"}, {"ep1/MasterLog": "10:00:00 The STARTD (pid 3) exited with status 4"}),
    "fd-exhaustion": (
        {"ap1/SchedLog": "10:00:00 safe_open_wrapper failed: errno = 24 (Too many open files)"},
        {"ap1/SchedLog": "10:00:00 Setting maximum file descriptors to 20000."},
    ),
    "connect-failed": (
        {"ap1/SchedLog": "10:00:00 attempt to connect to <192.0.2.21:9618> failed: Connection refused (connect errno = 111)."},
        {"ep1/StartLog": "10:00:00 attempt to connect to <192.0.2.21:2345> failed: connection refused.\n10:00:00 Send_Signal: ERROR Connect to <192.0.2.21:2345> failed."},
    ),
    "name-resolution": (
        {"ep1/StartLog": "10:00:00 Can't resolve collector cm.pool.test; skipping update"},
        {"ep1/StartLog": "10:00:00 SECMAN: failure! can't resolve security policy:"},
    ),
    "collector-unreachable": (
        {"cm/NegotiatorLog": "10:00:00 Couldn't fetch ads: communication error"},
        {"ep1/StartLog": "10:00:00 condor_write(): Socket closed when trying to write 9 bytes to collector cm.pool.test, fd is 6"},
    ),
    "daemon-crash": (
        {"ap1/SchedLog": '10:00:00 ERROR "Something new" at line 1 in file x.cpp'},
        {"ap1/MasterLog": "10:00:00 Sent SIGKILL to SCHEDD (pid 3)\n10:00:00 The SCHEDD (pid 3) died due to signal 9 (Killed)"},
    ),
    "daemon-hung": (
        {"ep1/MasterLog": "10:00:00 ERROR: Child pid 3 appears hung! Killing it hard.\n10:00:00 The STARTD (pid 3) was killed because it was no longer responding"},
        {"ep1/StartLog": "10:00:00 Authentication::exchangeKey client hung up during key exchange"},
    ),
    "config-error": ({"answers": [replies.broken_config("ep1", "10:00:00")]}, {"answers": [replies.config("ep1", "10:00:00")]}),
    "host-rebooted": (
        {"ep1/MasterLog": master("startd") + master("startd", time="09:55:05"), "answers": [replies.processes("ep1", "10:00:00", "master", "startd", age="04:55", uptime="05:00")]},
        {"ep1/MasterLog": master("startd", time="09:55:05"), "answers": [replies.processes("ep1", "10:00:00", "master", "startd", age="04:55", uptime="05:00")]},
    ),
    "slots-missing": ({"ep1/StartLog": "10:00:00 ERROR: Can't allocate 3rd slot of type 1"}, {"ep1/StartLog": "10:00:00 slot1: New Slot of type 1 allocated"}),
    "resources-lost": (
        {"ep1/StartLog": "09:00:00 Local machine resource GPUs = 2\n10:00:00 Local machine resource GPUs = 0"},
        {"ep1/StartLog": "09:00:00 Local machine resource GPUs = 0\n10:00:00 Local machine resource GPUs = 2"},
    ),
    "daemon-stopped": (
        {"ep1/MasterLog": master("startd") + stopped("startd", "10:00:00") + "10:05:00 Got SIGHUP."},
        {"ep1/MasterLog": master("startd") + stopped("startd", "10:00:00") + spawned("startd", "10:00:05")},
    ),
    "daemon-down": (
        {"ep1/MasterLog": master("startd"), "answers": [replies.processes("ep1", "10:00:00")]},
        {"ep1/MasterLog": master("startd", time="10:00:05"), "answers": [replies.processes("ep1", "10:00:00")]},
    ),
    "no-negotiator": (
        {"cm/MasterLog": master("collector", "negotiator") + stopped("negotiator", "10:00:00") + "10:05:00 Got SIGHUP."},
        {"cm/MasterLog": master("collector") + "10:05:00 Got SIGHUP."},
    ),
    "host-missing": (
        {"answers": [*replies.central_manager("10:00:00"), *EXECUTE_HOST]},
        {"answers": [*replies.central_manager("10:00:00", replies.slot_ad("ep1", "09:58:00")), *EXECUTE_HOST]},
    ),
    "job-suspended": (suspended_by("TotalJobRunTime > 3"), suspended_by("KeyboardIdle < 60")),
    "job-not-started": (replies.beside_an_unused_slot(), replies.beside_an_unused_slot(since="09:59:00")),
    "start-refuses": (replies.refused_while_others_are_full("TARGET.RequestMemroy < 4000"), replies.refused_while_others_are_full("TARGET.RequestGPUs > 0")),
    "job-waiting": (
        {"ep1/MasterLog": master("startd"), "answers": [replies.processes("ep1", "10:00:00"), waiting_for("ep1")]},
        {"ep1/MasterLog": master("startd"), "answers": [replies.processes("ep1", "10:00:00"), waiting_for("ep2")]},
    ),
    "daemon-error": (
        {"ap1/SchedLog": "10:00:00 Sock::bind failed: errno = 98 Address already in use"},
        {"ap1/SchedLog": "10:00:00 Sock::bind - _state is not correct"},
    ),
    "daemon-warning": ({"cm/NegotiatorLog": SKIPPED * 3}, {"cm/NegotiatorLog": SKIPPED * 2}),
    "unfamiliar-error": (
        {"ep1/StartLog": "10:00:00 Frobnicator failed: the widget is stuck"},
        {"ep1/StartLog": "10:00:00 Frobnicator finished with 0 errors in /scratch/failed/run"},
    ),
    "lease-expired": (
        {"ep1/StartLog": activated("1.0", "10:00:00") + "10:00:01 slot1: State change: claim lease expired (condor_schedd gone?), evicting claim"},
        {"ep1/StartLog": IDLE + "10:00:01 slot1: State change: claim lease expired (condor_schedd gone?), evicting claim"},
    ),
    "host-fails-jobs": ({"ap1/job.log": outcomes.cluster({"ep1": [0] * 6, "ep2": [1] * 6})}, {"ap1/job.log": outcomes.cluster({"ep1": [1] * 6, "ep2": [1] * 6})}),
    "policy-loop": ({"ap1/job.log": outcomes.requeued(3)}, {"ap1/job.log": outcomes.requeued(2)}),
    "policy-removed": ({"ap1/job.log": outcomes.removed(outcomes.SITE_REMOVES)}, {"ap1/job.log": outcomes.removed("via condor_rm (by user alice)")}),
    "factory-stopped": (outcomes.factory(-1, "Submit digest is not valid"), outcomes.factory(2)),
    "submits-refused": (submitted(5), submitted(5, replies.job_ad("3.0", replies.IDLE, "10:00:03"))),
    "rival-negotiators": (second_negotiator(), second_negotiator(NEGOTIATOR_SLOT_CONSTRAINT="TotalGPUs > 0")),
    "grid-resource-down": ({"ap1/job.log": outcomes.GRID_DOWN}, {"ap1/job.log": outcomes.GRID_UP}),
    "clock-skew": (clocks("04:02:00"), clocks("04:00:20")),
}  # fmt: skip
for (kind, _), answers in OF_EXPECTATIONS.items():
    CASES.setdefault(kind, tuple({"answers": some} for some in answers))


@pytest.mark.parametrize("kind", [rule.kind for rule in RULES])
def test_each_kind_fires_and_its_near_miss_does_not(kind):
    shows, nearly = CASES[kind]
    found = finding(diagnose(shows), kind)
    assert found["summary"] and found["cause"] and found["advice"]
    assert any(one.evidence or one.answers for one in engine_of(shows).pool.findings if one.kind == kind)
    assert "None" not in prose(found) and "*" not in found["advice"]
    assert kind not in kinds(diagnose(nearly))


def test_every_kind_has_a_case():
    assert sorted(CASES) == sorted(rule.kind for rule in RULES)


def test_unknown_words_are_reported_as_they_are():
    assert "Something new" in finding(diagnose(CASES["daemon-crash"][0]), "daemon-crash")["summary"]
    assert "nobody has seen" in finding(diagnose(CASES["job-held"][0]), "job-held")["summary"]


def test_a_hold_by_the_user_is_information_whatever_its_words():
    told = diagnose({"ap1/job.log": held("via condor_hold (by user alice): over memory limit", 1)})
    assert [(found["kind"], found["severity"]) for found in told["findings"]] == [("job-held", "info")]


def test_thresholds_are_configurable():
    assert "restart-loop" in kinds(
        diagnose({"ap1/SchedLog": failing(["1.0"] * 2)}, Settings(Thresholds(restart_loop_runs=2)))
    )


@pytest.mark.parametrize(
    ("version", "line", "wanted", "unwanted"),
    [
        (
            "6.6.10",
            "DaemonCore: PERMISSION DENIED to unknown user from host <192.0.2.11:50559> for command 442 (REQUEST_CLAIM)",
            "HOSTALLOW_WRITE",
            "-subsystem",
        ),
        (
            "8.8.15",
            DENIAL + "DAEMON authorization policy contains no matching ALLOW entry",
            "uses ALLOW_WRITE",
            "HOSTALLOW",
        ),
        (
            "23.9.6",
            DENIAL + "DAEMON authorization policy contains no matching ALLOW entry; hostname size = 0",
            "Reverse DNS",
            "ALLOW_WRITE",
        ),
        (
            "25.0.1",
            DENIAL + "The DAEMON permission is not included in the authentication bounding set.",
            "condor_token_create",
            "ALLOW_DAEMON",
        ),
    ],
)
def test_advice_fits_the_version_and_the_reason(version, line, wanted, unwanted):
    text = prose(
        finding(
            diagnose({"ep1/StartLog": banner("startd", EP, version=version) + f"10:00:00 {line}"}), "permission-denied"
        )
    )
    assert wanted in text and unwanted not in text and "192.0.2.11" in text and "50559" not in text


def test_a_cached_denial_takes_its_reason_from_the_first_even_hours_later():
    log = f"08:00:00 {DENIAL}DAEMON authorization policy denies IP address 192.0.2.11\n11:00:00 {DENIAL}cached result for DAEMON"
    found = finding(diagnose({"ep1/StartLog": log}), "permission-denied")
    assert (found["count"], "DENY_DAEMON" in found["summary"]) == (2, True)


def test_a_finding_ends_on_success_and_not_on_a_short_silence_and_keeps_its_id():
    logs = {"ap1/SchedLog": banner("schedd", AP), **CASES["permission-denied"][0]}
    at_first = finding(diagnose(logs), "permission-denied")
    silent = finding(
        diagnose(logs | {"ep1/StartLog": logs["ep1/StartLog"] + "\n10:59:00 Got SIGHUP."}), "permission-denied"
    )
    mended = finding(
        diagnose(logs | {"ep1/StartLog": logs["ep1/StartLog"] + "\n" + activated("1.0", "10:30:00")}),
        "permission-denied",
    )
    assert [found["active"] for found in (at_first, silent, mended)] == [True, True, False]
    assert at_first["id"] == silent["id"] == mended["id"]


def test_when_the_cause_is_in_a_log_that_we_lack_it_is_named():
    log = (
        '10:00:00 SECMAN: FAILED: Received "DENIED" from server for user condor@pool.test using method IDTOKENS.\n'
        f"10:00:00 Failed to send REQUEST_CLAIM to startd {MATCH}: SECMAN:2010\n10:00:00 Match record ({MATCH}, 1.0) deleted"
    )
    told = diagnose({"ap1/SchedLog": log})
    assert error_roots(told) == ["permission-denied"]
    assert "StartLog on ep1 (not read)" in finding(told, "permission-denied")["cause"]


def test_condor_6_names_a_failed_claims_job_only_on_a_later_line():
    told = diagnose(
        {
            "mac/SchedLog": "3/4 10:00:00 Couldn't send eom to startd.\n3/4 10:00:00 Match record (<192.0.2.5:4001>, 7, 2) deleted\n"
            "3/4 10:00:01 Match record (<192.0.2.6:4001>, 7, 3) deleted",
            "mac/StartLog": "3/4 10:00:00 vm1: Received match <192.0.2.5:4001>#123\n"
            "3/4 10:00:00 DaemonCore: PERMISSION DENIED to unknown user from host <192.0.2.5:4444> for command 442 (REQUEST_CLAIM)",
        }
    )
    assert (error_roots(told), finding(told, "permission-denied")["jobs"]) == (["permission-denied"], ["mac#7.2"])


def test_a_dead_collector_is_one_root_however_many_hosts_complain():
    logs = {f"ep{n}/StartLog": "10:00:05 Failed to start non-blocking update to <192.0.2.10:9618>." for n in range(30)}
    logs["cm/MasterLog"] = (
        banner("master", "<192.0.2.10:9618>")
        + "10:00:00 The COLLECTOR (pid 3) died due to signal 11 (Segmentation fault)"
    )
    told = diagnose(logs)
    assert (error_roots(told), len(told["findings"])) == (["daemon-crash"], 2)


def test_failed_updates_inside_an_orderly_restart_are_only_a_warning():
    master = banner("master", "<192.0.2.10:9618>") + (
        '10:00:00 The COLLECTOR (pid 3) exited with status 0\n10:00:10 Started DaemonCore process "/usr/sbin/condor_collector", pid and pgroup = 4'
    )
    told = diagnose(
        {"cm/MasterLog": master, "ep1/StartLog": "10:00:05 Failed to start non-blocking update to <192.0.2.10:9618>."}
    )
    assert finding(told, "collector-unreachable")["severity"] == "warning"


def test_the_kernel_explains_a_starter_that_logged_nothing():
    told = diagnose(
        {
            "ap1/ShadowLog": '10:00:00 (1.0) (50): ERROR "Can no longer talk to condor_starter <192.0.2.21:1>" at line 1 in file x',
            "ep1/dmesg": "[1234.5] eth0: link up\n[1240.1] condor_starter[41]: segfault at 0 ip 7f sp 7f error 4 in libcondor_utils.so",
        }
    )
    crash = finding(told, "starter-crash")
    assert (error_roots(told), crash["jobs"], crash["evidence"][0]["time"]) == (["starter-crash"], ["ap1#1.0"], None)


def test_an_oom_kill_explains_the_crash():
    told = diagnose(
        {
            "ap1/MasterLog": "10:00:00 The SCHEDD (pid 3) died due to signal 9 (Killed)",
            "ap1/kern.log": "Dec 25 10:00:00 ap1 kernel: [9.1] Out of memory: Killed process 3 (condor_schedd) total-vm:9kB",
        }
    )
    assert error_roots(told) == ["out-of-memory"]


def test_a_duplicate_with_no_recorded_end_is_inferred():
    assert finding(diagnose(CASES["duplicate-execution"][0]), "duplicate-execution")["confidence"] == "inferred"


def test_a_storm_is_a_handful_of_findings_with_true_counts():
    told = diagnose(
        {
            "ep1/StartLog": f"10:00:00 {DENIAL}cached result for DAEMON\n" * 3000,
            "ap1/ShadowLog": "".join(
                f'11:00:00 ({n}.0) ({n}): ERROR "Lost <192.0.2.{n % 250}:1>" at line 1 in file x\n'
                for n in range(1, 3001)
            ),
        }
    )
    assert {found["kind"]: found["count"] for found in told["findings"]} == {
        "permission-denied": 3000,
        "shadow-exception": 3000,
    }
