import json
import os
import subprocess

import pytest

from tests.cli.test_snapshot import INCIDENT
from tests.helpers import CONDORTUI, events


def test_events_are_in_time_order_across_zones(recorded):
    rows = events(recorded("incident"))
    assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
    assert rows[0]["time"][:16] == "2026-12-25T12:46" and "ep3" in {row["host"] for row in rows[:40]}
    assert {"time", "host", "file", "kind", "severity", "job", "slot", "text"} <= rows[0].keys()


def test_events_all_has_every_line_once(recorded):
    folder = recorded("no-match") / "cm"
    lines = [
        line
        for log in folder.glob("*Log")
        if log.name not in ("MatchLog", "ProcLog")
        for line in log.read_text().splitlines()
    ]
    assert sorted(line for row in events(folder, "--all") for line in row["text"].split("\n")) == sorted(lines)


@pytest.mark.parametrize(
    ("expression", "test"),
    [
        ("host:ep2 severity:error daemon:startd", lambda row: row["kind"] == "permission-denied"),
        ("job:ap2#2.0 !daemon:eventlog", lambda row: row["job"] == "ap2#2.0" and row["daemon"] != "eventlog"),
        ("/status (4|108)$/ kind:shadow-exited", lambda row: row["text"].endswith(("4", "108"))),
        ("slot:slot1_6@ep1", lambda row: (row["slot"], row["slot_host"]) == ("slot1_6", "ep1")),
        ("user:bob kind:activated", lambda row: row["job"].startswith("ap2#")),
        ('state:matched "unclaimed -> matched"', lambda row: row["kind"] == "slot-changed"),
    ],
)
def test_filters(expression, test):
    rows = events(INCIDENT, "--filter", expression)
    assert rows and all(map(test, rows))


def test_follow_flushes_each_line_and_ends_quietly_when_the_reader_goes(tmp_path):
    (log := tmp_path / "StartLog").write_text("12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [*CONDORTUI, "events", "--follow", "--format", "json", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        try:
            assert json.loads(process.stdout.readline())["slot"] == "slot1"
            log.rename(tmp_path / "StartLog.old")
            log.write_text("12/25/26 10:00:01 slot2: Changing state: Owner -> Unclaimed\n")
            (tmp_path / "EventLog").write_text(
                '{\n "EventTypeNumber": 0, "Cluster": 4, "Proc": 0, "EventTime": "2026-12-25T10:00:02"\n}\n'
            )
            assert {json.loads(process.stdout.readline())["kind"] for _ in range(2)} == {
                "slot-changed",
                "job-submitted",
            }
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()
