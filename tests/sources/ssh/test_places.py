"""Logs that the host's config names, moves or stamps in its own way."""

import os

import pytest

from condortui.model.condor.host_config import HostConfig, Setting
from condortui.sources.ssh.places import Place, moved_logs
from tests.helpers import dated, numbered, pump, run, snapshot
from tests.samples import held
from tests.sources.ssh.helpers import LINE, both_transports, following, run_on

DOTTED = "25.12.2026 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"


def text_of(engine, file):
    log = engine.pool.raw.logs.get(("ep1", file))
    return log.text if log else ""


def test_the_hosts_own_time_format_is_used_and_kept_in_a_bundle(condor, tmp_path):
    (condor.logs / "StartLog").write_text(DOTTED)
    condor.configure(DEBUG_TIME_FORMAT='"%d.%m.%Y %H:%M:%S "')
    run("snapshot", "-F", condor.sshd.config, "ep1", "-o", tmp_path / "b.tgz")
    for source in ("ep1", tmp_path / "b.tgz"):
        assert snapshot("-F", condor.sshd.config, source)["slots"][0]["since"] == "2026-12-25T10:00:00+00:00"


def test_the_config_files_time_format_wins(condor, tmp_path):
    (condor.logs / "StartLog").write_text(DOTTED.replace("25.12", "01.02"))
    condor.configure(DEBUG_TIME_FORMAT="%d.%m.%Y %H:%M:%S")
    (tmp_path / "config.toml").write_text('time_format = "%m.%d.%Y %H:%M:%S"')
    told = snapshot("-F", condor.sshd.config, "--config", tmp_path / "config.toml", "ep1")
    assert told["slots"][0]["since"].startswith("2026-01-02")


def test_a_time_format_that_we_cannot_read_is_a_note(condor):
    condor.configure(DEBUG_TIME_FORMAT="%j %T")
    assert "cannot read times in its DEBUG_TIME_FORMAT: %j is not supported" in run_on(condor.sshd, "ep1").stderr


def test_a_time_format_that_changes_while_we_follow(condor, impatient):
    with following(condor.sshd, "ep1") as engine:
        pump(engine, lambda: text_of(engine, "StartLog"))
        condor.configure(DEBUG_TIME_FORMAT="%d.%m.%Y %H:%M:%S")
        pump(engine, lambda: engine.pool.hosts["ep1"].report.time_format)
        with (condor.logs / "StartLog").open("a") as log:
            log.write(DOTTED.replace("slot1", "slot2"))
        pump(engine, lambda: "slot2" in engine.pool.hosts["ep1"].slots)


@pytest.mark.parametrize("path", ["logs/GlobalEventLog", "logs/events", "logs/events.log", "other/events"])
def test_the_event_log_is_read_once_under_any_name(condor, tmp_path, path):
    (tmp_path / "other").mkdir()
    (tmp_path / path).write_text(dated(held("why")))
    condor.configure(EVENT_LOG=tmp_path / path)
    with following(condor.sshd, "ep1") as engine:
        pump(engine, lambda: engine.pool.jobs.by_id and engine.pool.hosts["ep1"].status == "ok")
    assert {file for _, file in engine.pool.raw.logs} - {"dmesg"} == {"EventLog", "StartLog"}


@both_transports
def test_a_log_in_another_folder_is_followed_through_rotation(condor, tmp_path, transport):
    (other := tmp_path / "other").mkdir()
    (other / "startd.out.old").write_text(numbered(0, 10))
    (other / "startd.out").write_text(numbered(10, 20))
    (other / "starter.slot1").write_text(numbered(0, 3))
    (other / "unrelated.log").write_text(LINE)
    condor.configure(STARTD_LOG=other / "startd.out", STARTER_LOG=other / "starter", SCHEDD_LOG="/nowhere/SchedLog")
    with following(condor.sshd, "ep1", transport=transport) as engine:
        pump(engine, lambda: text_of(engine, "StartLog") == numbered(0, 20))
        with (other / "startd.out").open("a") as log:
            log.write(numbered(20, 30))
        (other / "startd.out").rename(other / "startd.out.old")
        (other / "startd.out").write_text(numbered(30, 40))
        pump(engine, lambda: text_of(engine, "StartLog") == numbered(0, 40))
    assert {file for _, file in engine.pool.raw.logs} - {"dmesg"} == {"StartLog", "StarterLog.slot1"}
    assert engine.pool.hosts["ep1"].status == "ok"


def test_a_log_that_has_not_moved_yet_is_read_where_it_is(condor, tmp_path):
    condor.configure(STARTD_LOG=tmp_path / "StartLog")
    assert snapshot("-F", condor.sshd.config, "ep1")["slots"]


def test_a_folder_that_we_cannot_list_is_reported(condor, tmp_path):
    (tmp_path / "closed").mkdir(mode=0)
    if os.access(tmp_path / "closed", os.R_OK):
        pytest.skip("root can list any folder")
    condor.configure(SCHEDD_LOG=tmp_path / "closed/SchedLog")
    assert f"cannot list {tmp_path}/closed" in run_on(condor.sshd, "ep1").stderr


@pytest.mark.parametrize(
    ("knobs", "moved"),
    [
        ({"SCHEDD_LOG": "/log/ScheddLog", "STARTD_LOG": "/log//StartLog", "MASTER_LOG": "/dev/stdout"}, {}),
        ({"EVENT_LOG": "/spool/job_queue.log", "PROCD_LOG": "/other/p", "STARTD_LOG": "/log/MasterLog"}, {}),
        ({"EVENT_LOG": "events"}, {"EventLog": Place("/log", "events")}),
        ({"MASTER_LOG": "/a/all", "STARTD_LOG": "/a/all"}, {"MasterLog": Place("/a", "all")}),
        ({"STARTD_LOG": "/log/StartLog", "STARTD.LOG": "/a"}, {"StartLog": Place("/a", "StartLog")}),
        ({"DAEMON_LIST": "DEFRAG", "DEFRAG_LOG": "/a/d"}, {"DefragLog": Place("/a", "d")}),
        ({"LOG": "/another", "STARTD_LOG": "/another/StartLog"}, {}),
    ],
)
def test_which_logs_count_as_moved(knobs, moved):
    knobs = {"LOG": "/log", **knobs}
    settings = {knob: Setting(knob, value, value.replace("/log/", "$(LOG)/")) for knob, value in knobs.items()}
    assert moved_logs(HostConfig(settings), "/log/") == moved
