"""Jobs that have one host and one number, and are not one job."""

from itertools import permutations

import pytest

from condortui.answers.job_ads import put_to, queue_query
from condortui.model.condor.local_daemons import LocalDaemon, local_daemons
from condortui.views.jobs import JobName
from tests import replies as said
from tests.helpers import diagnose

NOW = "10:00:00"
SECOND = {
    "SCHEDD2": "/usr/sbin/condor_schedd",
    "SCHEDD2__SCHEDD_NAME": "second",
    "SCHEDD2__SCHEDD_LOG": "/var/log/condor/Schedd2Log",
    "FULL_HOSTNAME": "ap1.pool.test",
}
CONFIG = said.config("ap1", NOW, "MASTER SCHEDD SCHEDD2", **SECOND)


def started(time, slot, owner, pid):
    return (
        f"{time} (pid:9) Started shadow for job 1.0 on {slot}@ep1 <192.0.2.21:9618> for {owner}, (shadow pid = {pid})\n"
    )


def accepted(time, slot, pid):
    return f"{time} (1.0) ({pid}): Request to run on {slot}@ep1 <192.0.2.21:9618> was ACCEPTED\n"


BANNER = "09:00:00 (pid:8) ** condor_schedd (CONDOR_SCHEDD) STARTING UP\n"
TWO_SCHEDDS = {
    "ap1/SchedLog": started("09:30:00", "slot1", "alice", 70),
    "ap1/Schedd2Log": BANNER + started("09:30:00", "slot2", "bob", 71),
    "ap1/ShadowLog": accepted("09:30:00", "slot2", 71) + accepted("09:30:00", "slot1", 70),
}


def outline(told):
    return {job["id"]: (job["owner"], job["status"], [run["slot"] for run in job["runs"]]) for job in told["jobs"]}


def second_queue(*ads):
    query = put_to(local_daemons(CONFIG.value, "SCHEDD")[0], queue_query())
    return said.answered("ap1", query, NOW, said.table(query.columns, ads))


@pytest.mark.parametrize(
    "knobs",
    [
        {"JOBS1__SCHEDD_NAME": "second", "JOBS1__SCHEDD_LOG": "/log/Own"},
        {"SCHEDD__JOBS1__SCHEDD_NAME": "second@ap1.pool.test", "SCHEDD__JOBS1__SCHEDD_LOG": "/log/Own"},
    ],
)
def test_the_config_names_the_other_schedds(knobs):
    entry = {"S2": "/usr/sbin/condor_schedd", "S2_ARGS": "-f -local-name JOBS1", "FULL_HOSTNAME": "ap1.pool.test"}
    config = said.config("ap1", NOW, "MASTER SCHEDD S2 DEFRAG", **entry, **knobs).value
    assert local_daemons(config, "SCHEDD") == [LocalDaemon("second@ap1.pool.test", "S2", "JOBS1", "/log/Own")]


def test_saved_logs_alone_tell_two_schedds_apart():
    assert outline(diagnose(TWO_SCHEDDS)) == {
        "ap1#1.0": ("alice", "running", ["slot1"]),
        "schedd2@ap1#1.0": ("bob", "running", ["slot2"]),
    }


def test_each_schedd_speaks_only_for_its_own_queue():
    held = said.job_ad("1.0", said.HELD, "09:40:00", Owner="bob")
    answers = CONFIG, said.queue("ap1", NOW, said.job_ad("1.0", said.RUNNING, "09:30:00")), second_queue(held)
    for order in permutations(answers):
        told = diagnose(TWO_SCHEDDS | {"answers": order})
        assert outline(told) == {
            "ap1#1.0": ("alice", "running", ["slot1"]),
            "second@ap1#1.0": ("bob", "held", ["slot2"]),
        }
        assert {row["name"]: row["held"] for row in told["schedds"]} == {"ap1": 0, "second@ap1": 1}


def test_a_job_of_a_schedd_that_was_not_asked_has_not_left():
    told = diagnose(TWO_SCHEDDS | {"answers": [CONFIG, said.queue("ap1", NOW)]})
    assert outline(told)["second@ap1#1.0"] == ("bob", "running", ["slot2"])
    assert not told["totals"]["jobs_exact"]


def test_a_hosts_name_finds_the_jobs_of_all_its_schedds():
    ids = ["ap1.pool.test#1.0", "second@ap1.pool.test#1.0", "ap2.pool.test#1.0"]
    assert list(filter(JobName("ap1#1.0").matches, ids)) == ids[:2]
    assert list(filter(JobName("second@ap1.pool.test#1.0#1798581398").matches, ids)) == ids[1:2]


BOBS_RUN = (
    started("08:00:00", "slot1", "bob", 60) + "08:00:09 (pid:9) Shadow pid 60 for job 1.0 exited with status 112\n"
)
SUBMITTED = "09:00:00 (pid:9) job_transforms for 1.0: 1 considered, 0 applied (<none>)\n"
ALICES_RUN = started("09:30:00", "slot2", "alice", 70)


@pytest.mark.parametrize(
    "logs",
    [
        {"ap1/SchedLog": BOBS_RUN + SUBMITTED + ALICES_RUN},
        {
            "ap1/SchedLog": BOBS_RUN + ALICES_RUN,
            "answers": [said.queue("ap1", NOW, said.job_ad("1.0", said.RUNNING, "09:30:00"))],
        },
    ],
    ids=["by the log", "by QDate"],
)
def test_a_job_of_a_wiped_queue_is_not_the_job_that_has_its_number_now(logs):
    assert outline(diagnose(logs)) == {
        "ap1#1.0": ("alice", "running", ["slot2"]),
        "earlier@ap1#1.0": ("bob", "unknown", ["slot1"]),
    }


def test_a_job_that_runs_twice_stays_one_job():
    log = SUBMITTED.replace("09:00", "07:00") + BOBS_RUN + started("09:30:00", "slot2", "bob", 70)
    assert outline(diagnose({"ap1/SchedLog": log})) == {"ap1#1.0": ("bob", "running", ["slot1", "slot2"])}


def test_a_starter_goes_to_the_schedd_that_has_a_slot_on_its_host():
    on_ep2 = started("09:30:00", "slot1", "bob", 71).replace("ep1", "ep2").replace(".21:", ".22:")
    starter = "09:30:20 (pid:5) Communicating with shadow <192.0.2.11:9618?alias=ap1>\n09:30:20 (pid:5) Starting a VANILLA universe job with ID: 1.0\n"
    logs = {"ap1/SchedLog": started("09:30:00", "slot1", "alice", 70), "ap1/Schedd2Log": BANNER + on_ep2}
    told = diagnose(logs | {"ep2/StarterLog.slot1": starter})
    hosts = {job["id"]: [run["host"] for run in job["runs"]] for job in told["jobs"]}
    assert hosts == {"ap1#1.0": ["ep1"], "schedd2@ap1#1.0": ["ep2"]}
