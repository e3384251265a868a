"""Real pools, healthy and broken on purpose, against what HTCondor itself said at that moment."""

import json
import os
import shutil

import pytest

from condortui.views.jobs import timeline
from tests.conftest import RECORDINGS
from tests.helpers import POOLS, SECRET, error_roots, kinds, prose, read, run, snapshot
from tests.resolved import resolved_but_said_to_stand

STATUS = {"1": "idle", "2": "running", "3": "removed", "4": "completed", "5": "held"}


def short(name):
    return name.partition(".")[0]


@pytest.mark.parametrize("job_logs", [True, False], ids=["with job logs", "daemon logs alone"])
@pytest.mark.parametrize("pool", POOLS)
def test_recorded_pool(recorded, told_of, tmp_path, pool, job_logs):
    logs = recorded(pool)
    want = json.loads((RECORDINGS / "expected" / f"{pool}.json").read_text())
    truth = json.loads((logs.parent / "truth.json").read_text())
    if not job_logs and want.get("needs_job_log"):  # No daemon logs the reason for this hold.
        want = {"kinds": ["job-held"], "root": ["job-held"], "forbidden": want["forbidden"]}
    if not job_logs:
        logs = shutil.copytree(logs, tmp_path / "logs", ignore=shutil.ignore_patterns("job.log"))
    told = told_of(pool) if job_logs else snapshot(logs)

    assert SECRET not in json.dumps(told)
    assert resolved_but_said_to_stand(told) == []
    slots = {f"{slot['name']}@{slot['host']}": slot for slot in told["slots"]}
    assert {name: (s["state"], s["activity"]) for name, s in slots.items()} == {
        short(s["Name"]): (s["State"], s["Activity"]) for s in truth["slots"]
    }
    real = {f"{short(job['GlobalJobId'])}#{job['GlobalJobId'].split('#')[1]}": job for job in truth["jobs"]}
    if not want.get("jobs_in_flux"):
        for job_id, job in real.items():
            if job["JobStatus"] == "2":
                assert slots[short(job["RemoteHost"])]["job"] == job_id
        if job_logs:
            assert {job["id"]: (job["status"], job["owner"] or real[job["id"]]["Owner"]) for job in told["jobs"]} == {
                job_id: (STATUS[job["JobStatus"]], job["Owner"]) for job_id, job in real.items()
            }
    offsets = {host["name"]: host["utc_offset_seconds"] for host in told["hosts"]}
    assert offsets == {**dict.fromkeys(offsets, 0), "ep3": -6 * 3600}

    expected = [finding for finding in told["findings"] if finding["kind"] in want.get("kinds", [])]
    errors = [finding for finding in told["findings"] if finding["severity"] == "error"]
    assert kinds(told) >= set(want.get("kinds", [])) and not kinds(told) & set(want.get("forbidden", []))
    assert not (want.get("healthy") and errors)
    assert error_roots(told) == sorted(want["root"])
    assert set(want.get("jobs", [])) <= {job for finding in expected for job in finding["jobs"]}
    assert not set(want.get("bystanders", [])) & {job for finding in errors for job in finding["jobs"]}
    assert set(want.get("hosts", [])) <= {host for finding in expected for host in finding["hosts"]}
    for word in want.get("mentions", []) if job_logs else []:
        assert word.lower() in " ".join(map(prose, expected)).lower()


def test_every_run_joins_all_its_logs_though_claims_shadows_and_slot_names_are_reused(recorded):
    jobs = read(recorded("busy")).pool.jobs.by_id
    assert len(jobs) == 604
    for job in jobs.values():
        (only,) = job.runs
        assert [account.log.daemon for account in only.accounts] == [
            "schedd",
            "shadow",
            "eventlog",
            "startd",
            "starter",
        ]
        assert len({account.slot for account in only.accounts[1:]}) == 1
    assert {job.runs[0].outcome for job in jobs.values() if job.schedd == "ap2"} == {"exited with status 1"}


def test_no_step_of_a_job_comes_before_its_cause(recorded):
    pool = read(recorded("healthy")).pool
    steps = [
        "shadow-started",
        "job-assigned",
        "activated",
        "job-starting",
        "process-exited",
        "job-terminated",
        "shadow-exited",
    ]
    for job in (job for job in pool.jobs.by_id.values() if job.status == "completed"):
        assert list(dict.fromkeys(row.event.kind for row in timeline(pool, job) if row.event.kind in steps)) == steps


def test_a_parallel_job_has_a_run_on_each_slot_and_a_reconnect_is_one_run(told_of):
    parallel = told_of("parallel")["jobs"][0]
    assert [(run["host"], run["slot"]) for run in parallel["runs"]] == [("ep2", f"slot{n}") for n in (1, 2, 3)]
    assert [run["end"] for run in told_of("daemon-crash")["jobs"][0]["runs"]] == [None]


def test_the_incident_blames_each_job_on_its_own_cause(told_of):
    told = told_of("incident")
    blamed = {f["kind"]: f["jobs"] for f in told["findings"] if f["severity"] == "error" and not f["caused_by"]}
    assert blamed == {
        "permission-denied": ["ap1#3.0", "ap1#3.1"],
        "shadow-exception": ["ap2#2.0"],
        "transfer-failed": ["ap1#4.0"],
        "starter-crash": ["ap1#1.0"],
    }
    assert told["findings"][0]["kind"] == "permission-denied"


@pytest.mark.parametrize("pool", POOLS)
def test_the_wording_of_each_report(recorded, told_of, pool):
    """`make reports` writes them again. Read the difference before you commit it."""
    logs, kept = recorded(pool), RECORDINGS / "reports" / f"{pool}.txt"
    troubled = [job for job in told_of(pool)["jobs"] if job["status"] != "completed" or len(job["runs"]) > 1]
    verdicts = "".join(f"{job['id']}: {job['verdict']}\n" for job in troubled[:10])
    text = run("snapshot", logs).stdout + (f"\nVerdicts\n{verdicts}" if verdicts else "")
    if os.environ.get("CONDORTUI_WRITE_REPORTS"):
        kept.write_text(text)
    assert text == kept.read_text()
