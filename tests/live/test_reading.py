"""Reading a real pool's logs over SSH, and what they alone can show."""

import json
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.helpers import error_roots, problems, prose, until
from tests.live import desk, stage
from tests.live.desk import snapshot
from tests.live.drills import DRILLS
from tests.live.hosts import HOSTS

pytestmark = pytest.mark.pool


@contextmanager
def following(*args):
    with subprocess.Popen(
        desk.command("events", "--follow", "--format", "json", *args), stdout=subprocess.PIPE
    ) as process:
        rows = []
        reader = threading.Thread(target=lambda: [rows.append(json.loads(line)) for line in process.stdout])
        reader.start()
        try:
            yield rows
        finally:
            process.terminate()
            reader.join()


def test_a_job_reaches_its_slot_and_asking_causes_no_finding():
    with following(*HOSTS) as rows:
        stage.submit(to="ep3", arguments=3600)
        row = until(lambda: next((row for row in rows if row["kind"] == "job-executing"), None))
    assert (row["host"], row["job"]) == ("ep3", "ap1#1.0")
    stage.submit(hold="true", at="ap2", user="bob")
    snapshot("--discover", "cm")
    told = snapshot("--discover", "cm", "--transport", "ssh")
    assert [(host["status"], host["utc_offset_seconds"] != 0) for host in told["hosts"]] == [("ok", False)] * 5 + [
        ("ok", True)
    ]
    assert [(slot["name"], slot["job"], slot["owner"]) for slot in told["slots"] if slot["job"]] == [
        (row["slot"], "ap1.pool.test#1.0", "alice")
    ]
    assert [(job["owner"], job["status"]) for job in told["jobs"]] == [("alice", "running"), ("bob", "held")]
    assert [found["kind"] for found in told["findings"] if found["active"]] == ["job-held"]


@pytest.mark.parametrize(
    ("name", "pages", "words"),
    [
        ("claim-denied", ["permission-denied"], "DENY_DAEMON"),
        ("starter-crash", [], "SIGSEGV"),  # One lost run, after which the job ran well.
        ("exec-failed", [], "/opt/none/python"),  # It is for the jobs' owner to mend.
        ("negotiator-denied", ["permission-denied"], "ALLOW_NEGOTIATOR"),
        ("execute-read-only", ["exec-failed"], "Read-only file system"),
    ],
)
def test_a_drill_is_diagnosed(name, pages, words):
    DRILLS[name]()
    told = snapshot(*HOSTS)
    assert error_roots(told) == pages, desk.outline(told)
    assert "config-not-applied" not in {found["kind"] for found in problems(told)}
    assert words in " ".join(map(prose, told["findings"]))


def test_an_unreadable_log_is_not_seen_until_sudo_is_allowed(tmp_path):
    stage.on("ep2", "chmod 600 /var/log/condor/StartLog")
    (host,) = snapshot("ep2")["hosts"]
    assert (host["status"], host["unreadable"]) == ("stale", {"StartLog": "Permission denied"})
    stage.on("ep2", "echo 'admin ALL=(root) NOPASSWD: /usr/lib/openssh/sftp-server -R' > /etc/sudoers.d/admin")
    (tmp_path / "config.toml").write_text("[ssh]\nsudo = true")
    assert snapshot("ep2", "--config", str(tmp_path / "config.toml"))["hosts"][0]["status"] == "ok"


@pytest.mark.parametrize("transport", ["paramiko", "ssh"])
def test_network_faults_lose_and_repeat_nothing(transport):
    write = "n=0; while [ ! -e /tmp/stop ]; do n=$((n+1)); echo \"$(date '+%D %T') number $n\" >> /var/log/condor/TestLog; sleep 0.02; done"
    stage.on("ep2", f"({write}; echo $n > /tmp/last) >/dev/null 2>&1 &")
    sshd = "$(pgrep '^sshd')"  # Of this host's own process namespace.
    faults = [
        (lambda: stage.link("ep2", "down"), lambda: stage.link("ep2", "up")),
        (lambda: stage.on("ep2", f"kill -KILL {sshd}"), lambda: stage.on("ep2", "/usr/sbin/sshd -E /var/log/sshd.log")),
        (lambda: stage.on("ep2", f"kill -STOP {sshd}"), lambda: stage.on("ep2", f"kill -CONT {sshd}")),
    ]

    def written():
        return int(stage.on("ep2", "grep -c . /var/log/condor/TestLog"))

    with following("ep2", "--all", "--filter", "daemon:test", "--timeout", "2", "--transport", transport) as rows:
        until(lambda: rows)
        for cause, mend in faults:
            cause()
            goal = written() + 200  # Long enough for the connection to be given up.
            until(lambda: written() > goal)  # noqa: B023
            assert len(rows) < goal - 100
            mend()
            until(lambda: len(rows) > goal, seconds=120)  # noqa: B023
        stage.on("ep2", "touch /tmp/stop")
        last = int(until(lambda: stage.on("ep2", "cat /tmp/last")))
        until(lambda: len(rows) >= last)
    assert [int(row["text"].split()[-1]) for row in rows] == list(range(1, last + 1))
