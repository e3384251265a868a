"""What the next shift needs from `--compare` and `--job`."""

import pytest

from tests.helpers import dated, problems, run, snapshot
from tests.samples import master, spawned, stopped

OUTAGE = stopped("startd", "10:00:00") + spawned("startd", "10:04:00")
DRAINED = (
    '10:00:00 Processing drain request from <192.0.2.10:39079>\nDrainReason = "kernel"\n'
    "10:00:00 slot1: Changing state and activity: Unclaimed/Idle -> Drained/Retiring\n"
)
UNDRAINED = "10:05:00 slot1: Changing state and activity: Drained/Retiring -> Owner/Idle\n"


@pytest.fixture(params=["old.json", "old.tar.gz"])
def changes(request, tmp_path):
    def changes(file, before, since):
        (log := tmp_path / "logs/ep2" / file).parent.mkdir(parents=True)
        log.write_text(dated(before))
        run("snapshot", tmp_path / "logs", "-o", tmp_path / request.param)
        log.write_text(dated(before + since))
        report = run("snapshot", tmp_path / "logs", "--compare", tmp_path / request.param).stdout
        return [line.strip() for line in report.split("\n\n")[1].splitlines()[1:]]

    return changes


@pytest.mark.parametrize("earlier", ["", stopped("startd", "09:10:00") + spawned("startd", "09:30:00")])
def test_an_outage_between_the_snapshots_is_listed_with_its_length(changes, earlier):
    assert changes("MasterLog", master("startd") + earlier, OUTAGE) == [
        "Came and went: The startd on ep2 was stopped on purpose, and runs again (down for 4 min, 10:00:00 to 10:04:00)"
    ]


def test_an_outage_before_both_is_not(changes):
    (line,) = changes("MasterLog", master("startd") + OUTAGE, "11:00:00 Got SIGHUP.")
    assert line.startswith("No problem opened")


@pytest.mark.parametrize(
    ("before", "since", "line"),
    [
        ("", DRAINED, "Drained: ep2 (kernel)"),
        ("", DRAINED + UNDRAINED, "Drained: ep2 (kernel); the drain has ended"),
        (DRAINED, UNDRAINED, "No longer drained: ep2"),
        (DRAINED, "", "No problem opened or was resolved, and the hosts are the same."),
    ],
)
def test_drains(changes, before, since, line):
    assert changes("StartLog", "09:00:01 slot1: Changing state: Owner -> Unclaimed\n" + before, since) == [line]


def test_an_opened_problem_says_that_it_is_silenced(recorded, tmp_path):
    run("snapshot", recorded("healthy"), "-o", tmp_path / "old.json")
    first, *_ = problems(snapshot(recorded("incident")))
    run("silence", first["id"], "--for", "2h", "--reason", "ticket 7")
    report = run("snapshot", recorded("incident"), "--compare", tmp_path / "old.json").stdout
    (line,) = [line for line in report.splitlines() if "(silenced until " in line]
    assert line.startswith(f"  Opened: {first['summary']}") and line.endswith(": ticket 7)")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_job_without_a_problem_does_not_clear_the_pool(recorded, form):
    told = snapshot(recorded("incident"))
    troubled = {job for found in told["findings"] for job in found["jobs"]}
    job = next(job["id"] for job in told["jobs"] if job["id"] not in troubled)
    report = run("snapshot", recorded("incident"), "--job", job, "--format", form).stdout
    assert "No problems concern this job" in report and "The pool has 3 other open problems" in report
