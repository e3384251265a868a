"""Opening a host's log folder, and asking the host about itself."""

import os
import shutil

from tests.helpers import finding, snapshot
from tests.sources.ssh.helpers import both_transports, gets_in, run_on
from tests.sshd import OPENSSH


def test_the_host_is_asked_for_its_log_folder_zone_clock_and_kernel_lines(sshd, logs):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.tool("date", 'case "$1" in *z) echo $(($(/bin/date +%s) + 300)) +0530;; *) /bin/date "$@";; esac')
    sshd.tool("dmesg", "echo '[    5.1] condor_starter[9]: segfault at 0 ip 1 sp 2 error 4'")
    told = snapshot("-F", sshd.start().config, "ep1")
    assert told["hosts"][0]["utc_offset_seconds"] == 19800
    assert "ahead" in finding(told, "clock-skew")["summary"] and finding(told, "starter-crash")["hosts"] == ["ep1"]


@both_transports
def test_an_sftp_only_account(sshd, logs, transport):
    gets_in(sshd.start(sftp_only=True), logs, transport)


@both_transports
def test_a_talkative_csh_login(sshd, logs, transport):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.login(f'echo Welcome to the cluster; exec {shutil.which("tcsh") or "sh"} -c "$SSH_ORIGINAL_COMMAND"')
    assert "slot1@ep1" in run_on(sshd.start(), "ep1", transport).stdout


if OPENSSH:  # These need its sftp-server program.

    @both_transports
    def test_a_host_with_no_sftp_subsystem(sshd, logs, transport):
        gets_in(sshd.start(sftp_subsystem=False), logs, transport)

    @both_transports
    def test_sudo_is_opt_in(sshd, logs, transport, tmp_path):
        sshd.tool("sudo", f'printf "%s " "$@" > {tmp_path}/sudo; shift; exec "$@"')
        gets_in(sshd.start(), logs, transport)
        assert not (tmp_path / "sudo").exists()
        (tmp_path / "config.toml").write_text(
            f"[pools.lab]\nhosts = ['ep1']\n[pools.lab.host.ep1]\nsudo = true\nlog_dir = '{logs}'"
        )
        assert snapshot("-F", sshd.config, "--transport", transport, "--config", tmp_path / "config.toml")["slots"]
        assert (tmp_path / "sudo").read_text().split()[::2] == ["-n", "-R"]


def test_reading_changes_nothing_on_the_host(sshd, logs):
    before = {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (logs, *logs.iterdir())}
    gets_in(sshd.start(), logs, "paramiko")
    assert {path: (os.stat(path).st_mtime_ns, os.stat(path).st_size) for path in (logs, *logs.iterdir())} == before
