"""Whatever happens to a journal, it is never overwritten, and a check's status stays what it was."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from condortui.journal.journal import Journal
from condortui.journal.names import path_of
from condortui.model.silence import Silence
from condortui.silences.file import SilenceFile
from tests.helpers import problems, run
from tests.journal.stage import Writer
from tests.replies import epoch

FIXTURES = Path(__file__).parents[1] / "fixtures"
WRITES_FOR_EVER = """
import itertools, sys
from pathlib import Path
from condortui.journal.journal import Journal, note_samples
from condortui.model.past import Sample
journal, first, last = Journal(Path(sys.argv[1]), patience=60), *map(int, sys.argv[2:])
for time in range(first, last, 100):
    with journal.transaction(is_writing=True) as db:
        db.execute("PRAGMA cache_size = 1")
        note_samples(db, (Sample(time + n, {"idle" * 200: n}) for n in range(100)), True)
        if last > 10**6 and time > first + 200:
            print(flush=True), sys.stdin.read()
"""


@pytest.fixture
def check(monkeypatch):
    """Runs a check of the pool `lab`, whose hosts give these answers."""
    command = sys.modules["condortui.cli.snapshot"]
    monkeypatch.setattr(command, "_WAIT_FOR_THE_JOURNAL", 0.01)

    def of(*options, time="10:00:00", frozen=True):
        writer = Writer(None, once=True)
        writer.hears(time, frozen=frozen)
        monkeypatch.setattr(command, "read_once", lambda *_, **__: writer.engine)
        return run("snapshot", "lab", *(options or ["--check"]))

    return of


def writing(path, first, last):
    command = [sys.executable, "-c", WRITES_FOR_EVER, path, str(first), str(last)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_two_writers_at_once_lose_nothing(tmp_path):
    path = tmp_path / "new/lab.sqlite"
    with writing(path, 0, 2000) as one, writing(path, 2000, 4000) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert [sample.time for sample in Journal(path).past().samples] == list(range(4000))


def test_a_writer_that_is_killed_loses_only_its_last_entry(check):
    path = path_of("lab")
    with writing(path, 0, 10**7) as writer:
        writer.stdout.readline()
        while_locked = check()
        os.kill(writer.pid, signal.SIGKILL)
    assert (while_locked.exit_code, "locked" in while_locked.stderr) == (2, True)
    assert len(Journal(path).past().samples) == 300
    assert (check().exit_code, len(Journal(path).problems())) == (2, 1)


def test_a_full_disk_changes_no_status_and_loses_nothing(check):
    check(frozen=False)
    before, limits = path_of("lab").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))  # No file may grow, as on a disk that is full.
    try:
        results = check(time="10:05:00"), check(time="10:10:00", frozen=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [one.exit_code for one in results] == [2, 0] and "cannot use the journal" in results[0].stderr
    assert path_of("lab").read_bytes() == before


def of_a_later_format(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")


def with_a_damaged_row(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE problems SET story = '{\"id\": 1'")


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda path: path.write_bytes(b"x" * 5000), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "malformed"),
        (with_a_damaged_row, "it is damaged"),
        (of_a_later_format, "needs a newer condortui"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(check, spoil, why):
    line = check().stdout
    spoil(path_of("lab"))
    before = path_of("lab").read_bytes()
    bad, good, history = check(), check(frozen=False), run("history", "--since", "2026-12-25")
    assert (bad.exit_code, bad.stdout, good.exit_code, history.exit_code) == (2, line, 0, 2)
    assert why in bad.stderr and why in history.stderr and path_of("lab").read_bytes() == before


def test_it_can_be_switched_off(check, tmp_path):
    (config := tmp_path / "config.toml").write_text("journal = false")
    assert check("--check", "--config", config).exit_code == 2 and not path_of("lab").parent.exists()
    assert "no journal yet" in run("history").stderr


def test_history_and_a_snapshot_of_that_time_tell_of_a_problem_that_left_no_trace(check):
    check(time="09:30:00"), check(time="09:35:00", frozen=False)
    window = "--since", "2026-12-25T09:00", "--until", "2026-12-25T09:40"
    told = json.loads(run("history", "--pool", "lab", "--format", "json", *window).stdout)
    (problem,) = told["problems"]
    assert (problem["opened"], problem["resolved"]) == ("2026-12-25T09:30:00+00:00", "2026-12-25T09:35:00+00:00")
    assert [told["samples"][-1][name] for name in ("idle", "running", "held", "cpus_in_use")] == [1, 1, 0, 4]
    note = run("history", "--format", "markdown", *window).stdout
    assert f"### {problem['summary']}" in note and "09:30:00 to 09:35:00: 5 min" in note
    text = check(*window, frozen=False).stdout
    assert f"Resolved: {problem['summary']}" in text and "and not as it was before --until" in text
    assert check(*window, "--check", frozen=False).exit_code == 0
    assert "Resolved" not in check("--format", "text", frozen=False).stdout


def test_history_names_the_pools_that_it_could_mean(tmp_path):
    for name in ("lab", str(tmp_path / "ssh config")):
        Writer(path_of(name), once=True).sees("10:00:00")
    assert f"-F {tmp_path}/ssh config and --pool lab" in run("history").stderr
    assert run("history", "-F", tmp_path / "ssh config").stdout.startswith(f"History of {tmp_path}/ssh config")


def test_a_journal_of_format_1_opens_whole(tmp_path):
    (path := tmp_path / "lab.sqlite").touch()
    with closing(sqlite3.connect(path)) as db:
        db.executescript((FIXTURES / "journal-format-1.sql").read_text())
    journal = Journal(path)
    (problem,) = journal.problems()
    assert (problem.opened, problem.resolved) == (epoch("10:01:00"), epoch("10:02:00"))
    assert "schedd on ap1" in problem.finding.summary and journal.past().samples[0].figures["cpus_in_use"] == 4


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_the_history_says_why_an_open_problem_is_silenced(check, form):
    (problem,) = problems(json.loads(check("--format", "json").stdout))
    history = "history", "--since", "2026-12-25", "--format", form
    silence = Silence(problem["id"], time.time() + 3600, "the disk is on order", "another", tuple(problem["hosts"]))
    SilenceFile().add(silence, time.time())
    assert "on order" not in run(*history).stdout
    SilenceFile().add(replace(silence, pool=""), time.time())
    assert "the disk is on order" in run(*history).stdout
