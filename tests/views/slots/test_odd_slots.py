"""Slots that are not a host's plain share: another startd's, backfill, data slots, and those of a stopping startd."""

import tarfile
from pathlib import Path

import pytest

from condortui import export
from condortui.answers.pool_ads import collector_query
from condortui.model.condor.host_config import HostConfig, Setting
from condortui.model.logs.event import Log
from condortui.model.logs.startd_log import log_of_startd, startd_that_writes
from condortui.sources.ssh.places import Place, moved_logs
from condortui.views.report import report
from tests import replies as said
from tests.helpers import as_json, diagnose, kinds, read
from tests.replies import slot_ad
from tests.views.answered import TIME, answering

# A real pool on HTCondor 25.14. The only startd of ep1 has a STARTD_NAME, three GPUs of which one is offline, and a
# data slot. ep2 has a second startd. ep3 has a backfill slot.
ODD_SLOTS = Path(__file__).parents[2] / "fixtures/odd-slots.tar.gz"
# From condor_status on that pool: Cpus, Memory, and the job.
BY_CONDOR_STATUS = {
    "slot1@ep1": (2, 3328, None),
    "slot1_1@ep1": (1, 128, "1.0"),
    "slot1_2@ep1": (1, 128, "1.1"),
    "slot1_3@ep1": (1, 128, "3.0"),
    "slot1_4@ep1": (1, 128, "3.1"),
    "slot1_5@ep1": (1, 128, "7.1"),
    "data1_6@ep1": (0, 0, None),
    "slot1_7@ep1": (1, 128, "7.0"),
    "slot1@ep2": (1, 1024, "4.0"),
    "slot2@ep2": (1, 1024, "4.1"),
    "slot3@ep2": (1, 1024, "4.2"),
    "slot4@ep2": (1, 1024, "4.3"),
    "slot1@second@ep2": (1, 2048, "4.4"),
    "slot2@second@ep2": (1, 2048, "4.5"),
    "slot1@ep3": (1, 3968, None),
    "slot1_1@ep3": (1, 128, "5.0"),
    "slot2@ep3": (0, 3840, None),
    "slot2_1@ep3": (1, 128, "6.0"),
}
STARTED = """
    09:00:00 ** condor_startd (CONDOR_STARTD) STARTING UP
    09:00:01 slot1: New pSlot of type 1 allocated
    09:00:01 slot1: \tCpus: 4.00, Memory: 4096, Swap: 24681188, Disk: 80432184, GPUs: 3
    09:00:01 slot1: Changing state: Owner -> Unclaimed
"""
EXITED = "    09:40:00 **** condor_startd (condor_STARTD) pid 38 EXITING WITH STATUS 0\n"
STOPPING = "    09:30:00 Got SIGTERM. Performing peaceful shutdown.\n    09:30:00 shutdown graceful\n"
PARTITIONABLE = {"SlotType": "Partitionable", "Cpus": 4, "Memory": 4096}
GLIDEIN = slot_ad("ep1", TIME, "slot1@glidein_1", IsTransient=True) | PARTITIONABLE | {"Cpus": 2}


@pytest.fixture(scope="module")
def recorded():
    return read(ODD_SLOTS)


@pytest.fixture(scope="module")
def logs_alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    with tarfile.open(ODD_SLOTS) as bundle:
        bundle.extractall(folder, filter="data")
    return read(folder / "logs")


@pytest.fixture(params=["recorded", "logs_alone"])
def told(request):
    return as_json(request.getfixturevalue(request.param))


def names(told):
    return [slot["name"] for slot in told["slots"]]


def number(job_id):
    return job_id and job_id.partition("#")[2]


def with_collector(*ads, logs, **knobs):
    return answering(said.config("ep1", TIME, **knobs), *said.central_manager(TIME, *ads), logs=logs)


def test_each_slot_is_as_condor_status_has_it_and_children_follow_their_parent(told):
    ours = {
        f"{one['name']}@{one['host']}": (one["cpus"], one["memory_mb"], number(one["job"])) for one in told["slots"]
    }
    assert list(ours.items()) == list(BY_CONDOR_STATUS.items())


def test_backfill_slots_are_left_out_of_totals(told):
    assert told["totals"]["cpus"] == {"in_use": 13, "free": 3, "unusable": {}, "total": 16}
    assert told["totals"]["memory_mb"]["total"] == 4 * 4096
    assert [slot["name"] for slot in told["slots"] if slot["backfill"]] == ["slot2", "slot2_1"]
    assert [user["cpus"] for user in told["users"]] == [14]


def test_prometheus_has_the_same_cores(recorded):
    text = export.render(report(recorded.pool, "", "saved", recorded.now), "prometheus").decode()
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    assert [samples[f'condortui_host_cores{{host="ep{n}"}}'] for n in (1, 2, 3)] == ["8", "6", "2"]


def test_each_job_ran_once_in_its_own_slot(told):
    runs = {number(job["id"]): [f"{run['slot']}@{run['host']}" for run in job["runs"]] for job in told["jobs"]}
    expected = {job: [slot] for slot, (_, _, job) in BY_CONDOR_STATUS.items() if job}
    assert {job: slots for job, slots in runs.items() if slots} == expected
    assert "duplicate-execution" not in kinds(told)


def test_a_job_that_waits_for_a_busy_device_fits_and_one_that_needs_an_offline_device_does_not(recorded):
    told = as_json(recorded)
    assert [number(job) for one in told["findings"] if one["kind"] == "no-match" for job in one["jobs"]] == ["2.0"]
    assert {number(job["id"]) for job in told["jobs"] if job["status"] == "idle"} == {"1.2", "2.0", "3.2"}


def test_a_glidein_stands_beside_the_slots_of_its_host_and_leaves_nothing_behind():
    own = slot_ad("ep1", TIME) | PARTITIONABLE
    engine = with_collector(own, GLIDEIN, logs={"ep1/StartLog": STARTED})
    assert [(one["name"], one["cpus"]) for one in as_json(engine)["slots"]] == [("slot1", 4), ("slot1@glidein_1", 2)]
    assert engine.pool.hosts["cm"].answers.collector.value.machines() == {"ep1"}
    engine.accept(said.collector("cm", "10:01:00", own))
    engine.settle()
    assert list(engine.pool.hosts["ep1"].slots) == ["slot1"]


def test_a_glidein_outlives_the_startd_of_its_host():
    assert names(as_json(with_collector(GLIDEIN, logs={"ep1/StartLog": STARTED + EXITED}))) == ["slot1@glidein_1"]


@pytest.mark.parametrize(
    ("ending", "left"),
    [(EXITED, ["slot1"]), (EXITED + STARTED.replace("09:00", "09:50"), ["slot1", "slot1@second"])],
)
def test_a_second_startd_ends_and_starts_by_itself(ending, left):
    spawned = '09:50:00 Started DaemonCore process "/usr/sbin/condor_startd", pid and pgroup = 218'
    logs = {"ep1/StartLog": STARTED, "ep1/StartLog.second": STARTED + ending, "ep1/MasterLog": spawned}
    assert names(diagnose(logs)) == left


@pytest.mark.parametrize(("ending", "state"), [("", "up"), (EXITED, "down")])
@pytest.mark.parametrize("other", ["glidein", "second"])
def test_the_process_of_another_startd_does_not_stand_in_for_the_hosts_own(ending, state, other):
    logs = {"ep1/StartLog": STARTED + ending}
    if other == "second":
        logs["ep1/StartLog.second"] = STARTED + "    09:50:00 slot1: Changing state: Unclaimed -> Owner"
    ads = [GLIDEIN] if other == "glidein" else []
    answers = said.processes("ep1", TIME, "master", "startd"), said.config("ep1", TIME)
    engine = answering(*answers, *said.central_manager(TIME, *ads), logs=logs)
    assert engine.pool.hosts["ep1"].daemons()["startd"] == state
    assert len(names(as_json(engine))) == (2 if state == "up" else 1)


def test_a_log_is_tied_to_the_one_startd_that_is_left_for_it():
    ads = [slot_ad("ep1", TIME, name) | PARTITIONABLE for name in ("slot1", "slot1@gpu")]
    told = as_json(with_collector(*ads, logs={"ep1/StartLog": STARTED, "ep1/StartLog.two": STARTED}))
    assert (names(told), told["totals"]["cpus"]["total"]) == (["slot1", "slot1@two"], 8)


def test_two_starters_that_share_a_log_keep_their_own_lines():
    def starts(time, pid, job):
        return f"""
        {time} (pid:{pid}) Communicating with shadow <192.0.2.11:9618?alias=ap1>
        {time} (pid:{pid}) Starting a VANILLA universe job with ID: {job}
        {time} (pid:{pid}) Create_Process succeeded, pid={pid + 1}"""

    ends = """
        09:20:00 (pid:60) Process exited, pid=61, status=3
        09:20:00 (pid:60) **** condor_starter (condor_STARTER) pid 60 EXITING WITH STATUS 0"""
    told = diagnose({"ep1/StarterLog.slot1": starts("09:10:00", 60, "1.0") + starts("09:11:00", 70, "2.0") + ends})
    ends = {number(job["id"]): [run["end"] is not None for run in job["runs"]] for job in told["jobs"]}
    assert ends == {"1.0": [True], "2.0": [False]}


@pytest.mark.parametrize("file", ["StartLog", "StartLog.bak", "StartLog.ep1", "StartLog.2026-12-25"])
def test_a_copy_of_the_startlog_is_no_other_startds(file):
    assert startd_that_writes(Log("ep1.pool.test", file, "startd")) == ""


@pytest.mark.parametrize("name", ["second", "2", "old", "bak"])
def test_the_name_of_a_log_gives_its_startd_back(name):
    assert startd_that_writes(Log("ep1", log_of_startd(name), "startd")) == name


@pytest.mark.parametrize(
    ("knobs", "moved"),
    [
        ({"STARTD2.STARTD_NAME": "gpu"}, {"StartLog.gpu": Place("/log", "Startd2Log")}),
        ({"STARTD2_ARGS": "-local-name b -name gpu@ep1", "B.STARTD_LOG": "/a/s"}, {"StartLog.gpu": Place("/a", "s")}),
        ({"STARTD2.STARTD_NAME": "gpu", "STARTD2.STARTD_LOG": "/log/StartLog.gpu"}, {}),
    ],
)
def test_the_config_says_where_a_second_startd_logs(knobs, moved):
    knobs = {"LOG": "/log", "DAEMON_LIST": "MASTER STARTD STARTD2", "STARTD2": "/usr/sbin/condor_startd", **knobs}
    assert moved_logs(HostConfig({knob: Setting(knob, value, value) for knob, value in knobs.items()}), "/log") == moved


def test_a_data_slot_whose_first_lines_are_gone_leaves_no_parent_behind():
    assert names(
        diagnose({"ep1/StartLog": STARTED + "    09:10:00 data1_7: Slot data1_7 no longer needed, deleting"})
    ) == ["slot1"]


def test_an_offline_gpu_is_not_free_when_a_child_is_newer_than_the_ad():
    gpus = {"GPUs": 2, "TotalSlotGPUs": 3, "AssignedGPUs": "GPU-a,GPU-b,GPU-c", "OfflineGPUs": "GPU-c"}
    ad = slot_ad("ep1", "09:10:00", TotalSlotCpus=4, TotalSlotMemory=4096) | PARTITIONABLE | gpus
    child = """
    09:20:00 slot1_1: New dSlot of type 1 allocated
    09:20:00 slot1_1: \tCpus: 1.00, Memory: 128, Swap: 0, Disk: 10240, GPUs: 2
    09:20:00 slot1_1: Changing state: Owner -> Claimed
    """
    gpus = as_json(with_collector(ad, logs={"ep1/StartLog": STARTED + child}))["totals"]["gpus"]
    assert (gpus["in_use"], gpus["free"], gpus["total"]) == (2, 0, 2)


@pytest.mark.parametrize(
    ("log", "ad", "unusable"),
    [
        (STARTED + STOPPING, None, {"stopping": 4}),
        (None, {"IsStopping": True}, {"stopping": 4}),
        (STARTED, {"IsStopping": True}, {"stopping": 4}),
        (STARTED + STOPPING + EXITED + STARTED.replace("09:00", "09:50"), {"IsStopping": True}, {}),
    ],
    ids=["by its log", "by its ad alone", "by an ad that is newer", "not once the next has started"],
)
def test_the_cores_of_a_stopping_startd_are_not_free(log, ad, unusable):
    ads = [slot_ad("ep1", "09:35:00" if log else TIME) | PARTITIONABLE | ad] if ad else []
    engine = answering(*said.central_manager(TIME, *ads), logs={"ep1/StartLog": log} if log else {})
    free = 0 if unusable else 4
    assert as_json(engine)["totals"]["cpus"] == {"in_use": 0, "free": free, "unusable": unusable, "total": 4}


@pytest.mark.parametrize(
    ("child_is_listed", "left", "in_use"), [(False, ["slot1"], 0), (True, ["slot1", "slot1_1"], 1)]
)
def test_a_core_counts_once_when_the_parents_ad_is_newer_than_all_word_of_its_child(child_is_listed, left, in_use):
    child = """
    09:20:00 slot1_1: New dSlot of type 1 allocated
    09:20:00 slot1_1: \tCpus: 1.00, Memory: 128, Swap: 0, Disk: 10240, GPUs: 0
    09:20:00 slot1_1: Changing state: Owner -> Claimed
    """
    ads = [slot_ad("ep1", TIME) | PARTITIONABLE]
    ads += [slot_ad("ep1", "09:30:00", "slot1_1", State="Claimed", Cpus=1, Memory=128)] if child_is_listed else []
    told = as_json(with_collector(*ads, logs={"ep1/StartLog": STARTED + child}))
    assert (names(told), told["totals"]["cpus"]["in_use"], told["totals"]["cpus"]["total"]) == (left, in_use, 4)


def test_an_ad_that_cannot_be_read_costs_one_row():
    query = collector_query()
    ads = [slot_ad("ep1", TIME), slot_ad("ep2", TIME) | {"Name": None}, slot_ad("ep3", TIME)]
    answer = said.answered("cm", query, TIME, said.table(query.columns, ads) + "cut short\n")
    assert ([ad.machine for ad in answer.value.slots], len(answer.unread)) == (["ep1", "ep3"], 2)
