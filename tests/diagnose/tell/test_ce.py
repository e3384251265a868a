"""An HTCondor-CE beside a schedd is a second queue, with commands of its own."""

import json

import pytest

from condortui.model.advice import Command
from condortui.model.condor.ce import for_ce
from tests.helpers import dated, diagnose, run, snapshot
from tests.sshd import Sshd

HELD = dated("10:00:00 (pid:20) Job 7.0 put on hold: {}")
CE_LOG = HELD.format("CE job put on hold by SYSTEM_PERIODIC_HOLD due to no matching routes")


def write_logs(folder):
    for name, text in (("condor", HELD.format("the disk was too small")), ("condor-ce", CE_LOG)):
        (folder / name).mkdir(parents=True)
        (folder / name / "SchedLog").write_text(text)
    return folder


def advice_by_job(told):
    return {job: finding["advice"] for finding in told["findings"] for job in finding["jobs"]}


def check_two_queues(told):
    assert {host["name"] for host in told["hosts"]} == {"ce1", "ce1:condor-ce"}
    advice = advice_by_job(told)
    assert "`condor_ce_release 7.0` on ce1's CE" in advice["ce1:condor-ce#7.0"]
    assert "`condor_release 7.0` on ce1" in advice["ce1#7.0"]


def test_saved_folders(tmp_path):
    write_logs(tmp_path / "ce1/var/log")
    check_two_queues(snapshot(tmp_path))


def test_over_ssh(tmp_path):
    logs = write_logs(tmp_path / "log")
    sshd = Sshd(tmp_path / "sshd")
    try:
        sshd.start()
        result = run("snapshot", "--format", "json", "-F", sshd.config, f"ce1:{logs}/condor", f"ce1:{logs}/condor-ce/")
    finally:
        sshd.stop()
    check_two_queues(json.loads(result.stdout))


@pytest.mark.parametrize("source", ["", "condor-ce", "condor-ce/SchedLog"])
def test_a_ce_whose_host_has_no_name(tmp_path, source):
    told = snapshot(write_logs(tmp_path / "var/log") / source)
    assert "`condor_ce_release 7.0` on the CE" in advice_by_job(told)["HTCondor-CE#7.0"]


def test_a_pasted_path_shows_the_ce():
    told = snapshot("-", input=f"/var/log/condor-ce/SchedLog:{CE_LOG}")
    assert "condor_ce_release" in advice_by_job(told)["HTCondor-CE#7.0"]


def test_a_run_on_an_execute_host_is_not_the_ces_job():
    startd = """
        10:00:00 slot1: Got activate_claim request from shadow (192.0.2.11)
        10:00:00 slot1: Remote job ID is 7.0
    """
    told = diagnose({"ce1:condor-ce/SchedLog": CE_LOG, "ep1/StartLog": startd})
    assert len(told["jobs"]) == 2


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (Command("condor_reconfig"), "condor_ce_reconfig"),
        (Command("df", Command("condor_config_val", "LOG")), 'df "$(condor_ce_config_val LOG)"'),
        (Command("systemctl", "start", "condor"), "systemctl start condor-ce"),
        (Command("condor_token_list"), "env CONDOR_CONFIG=/etc/condor-ce/condor_config condor_token_list"),
        (Command("getent", "hosts", "condor_q"), "getent hosts condor_q"),
    ],
)
def test_commands(command, line):
    assert for_ce(command).line == line
