"""One answer to why a daemon is down, in one wording, under an id that lasts as long as the answer does."""

import pytest

from condortui.state.daemons.lives import Lives
from condortui.state.daemons.outages import How, outage_before, outage_of
from tests import replies as said
from tests.helpers import diagnose, engine_of, problems, prose
from tests.samples import master, stopped

NOW = "10:00:00"
RAN = master("startd")
MASTER_EXITS = "09:59:30 **** condor_master (condor_MASTER) pid 10 EXITING WITH STATUS 0\n"


def lives_of(log, *answers):
    pool = engine_of({"h/MasterLog": log, "answers": list(answers)}).pool
    return Lives(pool.hosts["h"], pool.now)


def running(*daemons, **more):
    return said.processes("h", NOW, *daemons, **more)


def only(log, *answers):
    (problem,) = problems(diagnose({"h/MasterLog": log, "answers": list(answers)}))
    return problem


@pytest.mark.parametrize(
    ("daemon", "log", "answers", "how"),
    [
        ("startd", RAN, [running("master", "startd")], None),
        ("startd", RAN, [running("master", "startd", frozen=["startd"])], How.FROZEN),
        ("startd", RAN, [running("master")], How.VANISHED),
        ("startd", RAN + stopped("startd", "09:59:55"), [running("master")], How.RESTARTED),
        ("startd", RAN + stopped("startd", "09:50:00"), [running("master")], How.STOPPED),
        ("startd", RAN + "09:50:00 Sent SIGTERM to STARTD (pid 13)\n", [running("master", "startd")], How.STOPPING),
        (
            "startd",
            RAN + "09:50:00 The STARTD (pid 13) exited with status 99\n",
            [running("master")],
            How.CHOSE_TO_EXIT,
        ),
        ("startd", RAN + "09:50:00 The STARTD (pid 13) died due to signal 11\n", [running("master")], How.DIED),
        ("startd", RAN, [running("master"), said.config("h", NOW, "MASTER")], How.NOT_LISTED),
        ("schedd", RAN, [running("master"), said.config("h", NOW, "MASTER SCHEDD")], How.NOT_STARTED),
        ("master", RAN, [running()], How.VANISHED),
        ("master", RAN, [running(uptime="05:00")], How.NOT_STARTED_AT_BOOT),
    ],
)
def test_why_it_is_down(daemon, log, answers, how):
    outage = outage_of(lives_of(log, *answers), daemon)
    assert (outage and outage.how) is how


@pytest.mark.parametrize(
    ("was_stopped", "uptime", "how"),
    [
        (True, "9-00:00:00", How.RESTARTED),
        (False, "9-00:00:00", How.REAPPEARED),
        (True, "05:00", How.REBOOTED),
        (False, "05:00", How.RESET),
    ],
)
def test_why_a_master_had_to_start_again(was_stopped, uptime, how):
    log = RAN + (stopped("startd", "09:50:00") if was_stopped else "") + master("startd", time="09:56:00")
    lives = lives_of(log, running("master", "startd", uptime=uptime))
    assert [outage_before(lives, restart).how for restart in lives.restarts] == [how]


@pytest.mark.parametrize(
    ("daemon", "kind"),
    [("startd", "daemon-stopped"), ("collector", "collector-unreachable"), ("negotiator", "no-negotiator")],
)
def test_a_stop_reads_the_same_whichever_rule_reports_it(daemon, kind):
    daemons = ["startd", "collector", "negotiator"]
    log = master(*daemons) + stopped(daemon, "09:50:00")
    problem = only(log, running("master", *(other for other in daemons if other != daemon)))
    assert (problem["kind"], problem["summary"]) == (
        kind,
        f"The {daemon} on h was stopped on purpose, and is still down",
    )
    assert problem["advice"] == f"If it should run, run `condor_on -daemon {daemon.upper()}` on h."


def test_a_dead_master_keeps_its_id_when_its_daemons_exit():
    with_orphans, without = only(RAN, running("startd")), only(RAN, running())
    assert with_orphans["id"] == without["id"]
    assert ("Wait until" in prose(with_orphans), "Wait until" in prose(without)) == (True, False)


def test_a_stopped_collector_keeps_its_id_when_its_master_stops_too():
    log = master("collector") + stopped("collector", "09:50:00")
    alone, with_master = only(log, running("master")), only(log + MASTER_EXITS, running())
    assert alone["id"] == with_master["id"]
    assert "condor_on" in alone["advice"] and "systemctl start condor" in with_master["advice"]


def test_a_broken_config_keeps_its_id_when_the_master_exits():
    broken = said.broken_config("h", NOW)
    before, after = only(RAN, running("master", "startd"), broken), only(RAN, running(), broken)
    assert (before["id"], before["severity"], after["severity"]) == (after["id"], "warning", "error")


def test_the_daemons_own_account_of_its_death_outranks_its_masters():
    logs = {
        "h/MasterLog": master("schedd") + "09:50:00 The SCHEDD (pid 13) died due to signal 11\n",
        "h/SchedLog": "09:49:59 Number of Active Workers 0\n"
        "Caught signal 11: si_code=0, si_pid=99, si_uid=1001, si_addr=0x63\n"
        f"Stack dump for process 13 at timestamp {said.epoch('09:50:00')} (2 frames)\n",
    }
    (problem,) = problems(diagnose(logs))
    assert "uid 1001" in problem["cause"]
