from pathlib import Path

import pytest

from tests.helpers import events, kinds, run, snapshot

INCIDENT = Path(__file__).parents[1] / "fixtures/incident.tar.gz"


@pytest.mark.parametrize(
    ("pool", "status", "word"), [("healthy", 0, "OK"), ("starter-crash", 0, "OK"), ("claim-denied", 2, "CRITICAL")]
)
def test_check_judges_active_findings(recorded, pool, status, word):
    result = run("snapshot", recorded(pool), "--check")
    assert (result.exit_code, result.stdout.split()[1], result.stdout.count("\n")) == (status, word, 1)


def test_check_warns():
    assert (
        run("snapshot", "-", "--check", input="12/25/26 10:00:00 slot1: State change: match timed out\n").exit_code == 1
    )


@pytest.mark.parametrize("more", [["./missing"], ["--since", "soon"], ["--nonsense"]])
def test_check_is_unknown_when_it_cannot_see(recorded, more):
    result = run("snapshot", recorded("healthy"), "--check", *more)
    assert (result.exit_code, result.stdout.split()[1]) == (3, "UNKNOWN")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("1.0", ["ap1#1.0", "ap2#1.0"]),
        ("001.000.000", ["ap1#1.0", "ap2#1.0"]),
        ("ap2#2.0", ["ap2#2.0"]),
        ("3", ["ap1#3.0", "ap1#3.1", "ap2#3.0"]),
    ],
)
def test_job_names(name, ids):
    assert [job["id"] for job in snapshot(INCIDENT, "--job", name)["jobs"]] == ids


def test_one_jobs_story_has_the_denial_that_names_no_job():
    text = run("snapshot", INCIDENT, "--job", "3.0").stdout
    assert (
        "Matched but never started: ep2 refuses claims" in text
        and "DENIED REQUEST_CLAIM" in text
        and "result.dat" not in text
    )


def test_since_and_until_narrow_the_report_but_not_the_board(recorded):
    logs = recorded("incident")
    whole, late, early = (
        snapshot(logs),
        snapshot(logs, "--since", "2026-12-25T12:48:01Z"),
        snapshot(logs, "--until", "2026-12-25T12:46:40Z"),
    )
    assert "transfer-failed" in kinds(whole) - kinds(late) and "permission-denied" in kinds(late)
    assert early["findings"] == [] and whole["slots"] == late["slots"] == early["slots"]
    assert {event["time"][11:19] for event in events(logs, "--since", "12:47:30", "--until", "12:47:30")} == {
        "12:47:30"
    }


def test_in_the_demo_a_length_of_time_counts_back_from_its_end():
    late = kinds(snapshot("--demo", "--since", "60s"))
    assert "permission-denied" in late and "transfer-failed" not in late


def test_only_keeps_one_scope_with_its_symptoms(recorded):
    logs = recorded("incident")
    whole, of_pool, of_jobs = snapshot(logs), snapshot(logs, "--only", "pool"), snapshot(logs, "--only", "job")
    assert {one["scope"] for one in of_pool["findings"] if not one["caused_by"]} == {"pool"}
    assert {one["scope"] for one in of_jobs["findings"] if not one["caused_by"]} == {"job"}
    assert len(of_pool["findings"]) + len(of_jobs["findings"]) == len(whole["findings"])
    assert "--only pool leaves out 2 active problems" in of_pool["notes"]


def test_a_users_mistake_does_not_page_the_admin(recorded):
    logs = recorded("transfer-failed")
    assert run("snapshot", logs, "--check", "--only", "job").exit_code == 2
    result = run("snapshot", logs, "--check", "--only", "pool")
    assert result.exit_code == 0 and "no active pool problems" in result.stdout
    assert "No pool problems" in run("snapshot", logs, "--only", "pool").stdout
    assert "filter&#160;hides" in run("snapshot", logs, "--only", "pool", "--format", "svg").stdout


@pytest.mark.parametrize(("form", "heading"), [("text", "\n✔ "), ("markdown", "### "), ("html", "<h3>✔ ")])
def test_a_resolved_problem_is_marked_so(recorded, form, heading):
    assert f"{heading}Resolved: A starter on ep1 died" in run("snapshot", recorded("incident"), "--format", form).stdout
