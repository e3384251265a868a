"""Over SSH, logs that are not understood count as they do in a folder."""

import pytest

from tests.cli.test_unknown import ODD_TIME, RUBBISH, harmless, not_understood
from tests.helpers import numbered, snapshot
from tests.sources.ssh.condor import master_ad
from tests.sources.ssh.helpers import LINE, run_on


def told(sshd, logs):
    """The check asks no daemon, so that its status is that of the logs alone."""
    config = logs.with_name("config.toml")
    config.write_text("[ssh]\nask_daemons = false\n")
    check = run_on(sshd, f"ep1:{logs}", "paramiko", "snapshot", "--check", "--config", config)
    return check, run_on(sshd, f"ep1:{logs}", "paramiko", "doctor")


@pytest.mark.parametrize(
    ("text", "cause"), [(ODD_TIME, "time_format"), (RUBBISH, "no HTCondor log lines"), (LINE[:-1] + "\rx\r", "CR")]
)
def test_a_host_none_of_whose_lines_parse(condor, sshd, logs, text, cause):
    (logs / "StartLog").write_text(text)
    check, doctor = told(sshd, logs)
    assert check.exit_code == 3 and cause in check.stdout
    assert "ep1: FAILED" in doctor.stdout and cause in doctor.stdout and doctor.exit_code == 2


@not_understood
def test_one_main_log_that_is_not_understood(condor, sshd, logs, file, text, cause):
    (logs / "MasterLog").write_text(numbered(0, 1))
    (logs / file).write_text(text)
    check, doctor = told(sshd, logs)
    assert check.exit_code == 3 and f"cannot understand {file}" in check.stdout and cause in check.stdout
    assert "ep1: FAILED" in doctor.stdout and file in doctor.stdout and cause in doctor.stdout


@harmless
def test_what_healthy_hosts_write_is_seen(condor, sshd, logs, file, text):
    (logs / "MasterLog").write_text(numbered(0, 1))
    (logs / file).write_text(text)
    check, doctor = told(sshd, logs)
    assert check.exit_code == 0 and "ep1: ok" in doctor.stdout


def test_a_quiet_live_host_is_seen_whatever_since_says(condor, sshd, logs):
    for text in ("", LINE.replace("/26 ", "/16 ")):
        (logs / "StartLog").write_text(text)
        assert snapshot("-F", sshd.config, f"ep1:{logs}", "--since", "1h")["hosts"][0]["status"] == "ok"


def test_doctor_uses_the_hosts_own_time_format(condor, sshd, logs):
    condor.configure(DEBUG_TIME_FORMAT='"[%d.%m.%Y %Hh%M] "')
    (logs / "StartLog").write_text(ODD_TIME)
    assert "ep1: ok" in told(sshd, logs)[1].stdout


@pytest.mark.parametrize("names", [["node1", "node1.other.example"], ["node1.other.example", "node1"]])
def test_hosts_that_share_a_short_name_are_both_read(condor, sshd, logs, names):
    hosts = snapshot("-F", sshd.config, *names)["hosts"]
    assert {host["name"]: host["status"] for host in hosts} == dict.fromkeys(names, "ok")


def test_a_short_name_stands_for_only_one_discovered_host(condor, sshd, logs):
    condor.configure(FULL_HOSTNAME="cm.a.example")
    condor.pool(master_ad("cm.a.example"), master_ad("cm.b.example"))
    hosts = snapshot("-F", sshd.config, "--discover", "cm")["hosts"]
    assert [host["name"] for host in hosts] == ["cm", "cm.b.example"]
    doctor = run_on(sshd, "--discover=cm", "paramiko", "doctor").stdout
    assert "cm.b.example: " in doctor and "cm.a.example: " not in doctor
