"""What is blamed does not depend on when a log arrives, or on how much happened since the cause."""

import pytest

from condortui.model.intake import Chunk
from tests import replies
from tests.helpers import NOW, as_json, dated, diagnose, engine_of, finding, kinds
from tests.samples import master, spawned

STARTD = "<192.0.2.21:9618?alias=ep1.pool.test&sock=startd>"
CRASH = "09:59:35 The STARTD (pid 7) died due to signal 11 (Segmentation fault)\n"


def log_of(daemon, *lines):
    address = "192.0.2.11:9618?alias=ap1" if daemon == "schedd" else "192.0.2.21:9618?alias=ep1"
    start = [
        f"00:00:00 ** condor_{daemon} (CONDOR_{daemon.upper()}) STARTING UP",
        f"00:00:00 DaemonCore: command socket at <{address}.pool.test&sock={daemon}>",
    ]
    return "\n".join([*start, *lines])


def test_a_log_that_comes_late_moves_the_blame_for_a_job_that_it_never_mentions():
    engine = engine_of(
        {
            "ap1/SchedLog": log_of(
                "schedd",
                f"10:00:00 Started shadow for job 1.0 on slot1@ep1.pool.test {STARTD} for alice, (shadow pid = 50)",
                "10:00:00 Shadow pid 50 for job 1.0 exited with status 4",
            ),
            "ap1/ShadowLog": """
                10:00:00 Initializing a VANILLA shadow for job 1.0
                10:00:00 (1.0) (50): ERROR "Failed to get number of procs" at line 241 in file parallelshadow.cpp""",
            "ep1/MasterLog": log_of("master"),
        }
    )
    assert finding(as_json(engine), "shadow-exception")["hosts"] == ["ep1", "ap1"]
    engine.accept(Chunk("ep1", "StartLog", dated(log_of("startd")), NOW, final=True))
    engine.settle()
    assert finding(as_json(engine), "shadow-exception")["hosts"] == ["ap1"]


def test_a_cause_that_still_holds_explains_its_symptom_after_many_other_faults():
    full = "Failed to write /var/lib/condor/spool/state: No space left on device (errno=28)"
    told = diagnose(
        {
            "ep1/MasterLog": log_of(
                "master",
                '00:00:00 Started DaemonCore process "/usr/sbin/condor_startd", pid and pgroup = 13',
                "01:00:00 Sent SIGTERM to STARTD (pid 13)",
                "01:00:00 The STARTD (pid 13) exited with status 0",
                *(f"{hour:02}:{minute:02}:00 {full}" for hour in range(2, 11) for minute in range(0, 60, 15)),
            ),
            "ap1/SchedLog": log_of(
                "schedd", f"12:00:00 attempt to connect to {STARTD} failed: Connection refused (connect errno = 111)."
            ),
        }
    )
    assert finding(told, "connect-failed")["caused_by"] == finding(told, "daemon-stopped")["id"]


@pytest.mark.parametrize(
    ("log", "processes", "is_blamed"),
    [
        (master("startd"), (), True),
        (master("startd") + master("startd", time="09:59:45"), ("master", "startd"), False),
        (master("startd") + CRASH + spawned("startd", "09:59:45"), ("master", "startd"), False),
    ],
    ids=["down", "killed and back", "crashed and back"],
)
def test_a_job_waits_for_a_host_only_until_it_is_back(log, processes, is_blamed):
    pinned = replies.job_ad("1.0", replies.IDLE, "09:30:00", Requirements='Machine == "ep1"')
    answers = [replies.processes("ep1", "10:00:00", *processes, age="00:15"), replies.queue("ap1", "10:00:00", pinned)]
    assert ("job-waiting" in kinds(diagnose({"ep1/MasterLog": log, "answers": answers}))) is is_blamed
