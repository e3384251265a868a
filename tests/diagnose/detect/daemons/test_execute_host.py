"""What the startd and the starter say about containers, evictions and their own config."""

import pytest

from condortui.model.condor.codes import HoldCode, VacateCode
from condortui.model.jobs.holds import what_to_change
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import reason_of
from condortui.parse.unfamiliar import suspects
from condortui.views.events.events import says
from tests.helpers import diagnose, engine_of, finding, kinds, problems, prose
from tests.samples import AP, activated, held, logged, shadowed

RUNNING = "Create_Process succeeded, pid=51"


def starter(*lines):
    first = (f"Communicating with shadow {AP}", "Starting a VANILLA universe job with ID: 1.0")
    return {"ep1/StarterLog.slot1": "".join(f"10:00:0{n} {line}\n" for n, line in enumerate((*first, *lines)))}


def evicted(code, subcode, reason=""):
    text = f"Job was evicted. Code {code} Subcode {subcode}\n\t(0) CPU times"
    if reason:
        text += f"\n\tReason: {reason}"
    return {"ap1/job.log": logged(4, "10:00:00", text)}


def only_run(logs):
    (job,) = engine_of(logs).pool.jobs.by_id.values()
    (run,) = job.runs
    return run


def last_event(logs):
    (host,) = engine_of(logs).pool.hosts.values()
    event, _ = list(host.entries)[-1]
    return event


@pytest.mark.parametrize("line", ["DockerAPI::createContainer() returned pid 51", "singularity test returns 0"])
def test_a_container_that_starts_is_no_problem(line):
    assert not diagnose(starter(line, RUNNING))["findings"]


def test_a_docker_container_that_cannot_be_made():
    told = diagnose(starter("DockerAPI::createContainer( a:1, run, ... ) failed with return value -1"))
    assert "its container did not start" in finding(told, "exec-failed")["summary"]


def test_apptainers_own_words_are_quoted():
    logs = starter(
        "singularity test returns 256",
        "Non zero return code 256 from singularity test of /usr/bin/apptainer test /images/a.sif",
        "     singularity output was FATAL: no loop devices available",
        "Failed to start job, exiting",
    )
    found = finding(diagnose(logs), "exec-failed")
    assert "its container did not start" in found["summary"]
    assert "no loop devices available" in found["cause"]


def test_a_hold_code_in_a_vacate_decides_the_cause():
    logs = starter(RUNNING, "Got vacate code=21 subcode=102 reason=too big", "Process exited, pid=51, signal=15")
    logs["ep1/StartLog"] = activated("1.0", "10:00:00") + "10:00:03 slot1: State change: PREEMPT is TRUE\n"
    assert kinds(diagnose(logs)) == {"out-of-memory"}


def test_the_starter_alone_shows_a_preemption():
    logs = starter(RUNNING, "Got vacate code=1019 subcode=0 reason=x", "Process exited, pid=51, signal=15")
    assert "user priority" in finding(diagnose(logs), "preemption")["summary"]


def test_a_drain_is_named_and_is_no_problem():
    logs = starter(RUNNING, "Got vacate code=1014 subcode=0 reason=x", "Process exited, pid=51, signal=15")
    assert only_run(logs).outcome == "vacated: the host was draining"
    assert not diagnose(logs)["findings"]


def test_a_deactivated_claim_does_not_hide_a_failure():
    logs = starter("singularity test returns 256", "Got vacate code=1009 subcode=0 reason=x", "Failed to start job")
    assert only_run(logs).outcome.startswith("could not be started")


@pytest.mark.parametrize(
    ("code", "subcode", "expected"),
    [(13, 256, {"transfer-failed"}), (34, 102, {"out-of-memory"}), (1021, 0, {"exec-failed"}), (1013, 0, set())],
)
def test_an_evictions_code_decides_the_cause(code, subcode, expected):
    assert kinds(diagnose(evicted(code, subcode, "it went wrong"))) == expected


def test_codes_are_put_in_words():
    assert says(last_event(evicted(1016, 0))) == "evicted: the host was going to sleep"
    exited = last_event({"ep1/StartLog": "10:00:00 Starter pid 24 exited with status 16"})
    assert says(exited) == "the starter exited with status 16 (it could not kill the job's processes)"


def test_the_tables_have_no_gaps():
    assert [int(code) for code in HoldCode] == list(range(1, 50))
    assert [int(code) for code in VacateCode] == list(range(1000, 1038))


def test_every_hold_code_says_what_to_change():
    def advice(code):
        return what_to_change(reason_of(last_event({"ap1/job.log": held("Because.", code)})))

    assert [code for code in HoldCode if advice(code) == advice(999)] == []


def test_a_cron_program_that_is_missing_is_not_a_users_job():
    line = 'Create_Process: Cannot access specified executable "/opt/probe": errno = 2 (No such file or directory)'
    (found,) = problems(diagnose({"ep1/StartLog": f"10:00:00 {line}\n10:00:00 CronJob: Error running job 'probe'"}))
    assert found["summary"] == "The startd on ep1 cannot run probe"
    assert "STARTD_CRON_JOBLIST" in prose(found)


@pytest.mark.parametrize(
    "line",
    [
        "my_popenv: Failed to exec /opt/site/count_gpus, errno=2 (No such file or directory)",
        "FILETRANSFER: Failed to execute /opt/site/tape_plugin -classad: No such file or directory skipping",
        "Failed to open '.update.ad' to read update ad: Input/output error (5).",
        "Failed to run '/usr/bin/docker rm -f job'.",
    ],
)
def test_a_real_fault_that_resembles_a_harmless_line_is_kept(line):
    assert suspects("starter")[line].kind is Kind.UNFAMILIAR_ERROR


def test_a_hold_takes_the_reason_of_its_vacate_before_any_other_error_in_the_run():
    told = diagnose(
        {
            "ep1/StartLog": activated("1.0", "10:00:00") + "10:01:00 slot1: State change: WANT_HOLD is TRUE",
            "ep1/StarterLog.slot1": "10:00:01 Starting a VANILLA universe job with ID: 1.0\n"
            "10:01:01 Got vacate code=21 subcode=0 reason=the lab is closed",
            "ap1/SchedLog": shadowed("1.0", "10:00:00", "10:01:02", 112),
        }
    )
    assert finding(told, "job-held")["summary"] == "Job ap1#1.0 was held: the lab is closed"
