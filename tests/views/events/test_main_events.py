"""One row for each happening, whichever logs are read."""

from collections import Counter

import pytest

from condortui import export
from condortui.model.logs.kinds import Kind, Severity
from condortui.views.events.events import says
from condortui.views.events.feed import Feed
from condortui.views.events.filters import Filter
from condortui.views.events.scopes import EventScope
from condortui.views.jobs import JobName
from condortui.views.report import report
from condortui.views.times import ALWAYS
from tests.helpers import POOLS, engine_of, read, snapshot
from tests.samples import AP, EP, banner, logged
from tests.views.logs import say

AMPLE_TIME = 60
STARTS = (Kind.JOB_EXECUTING, Kind.ACTIVATED, Kind.JOB_ASSIGNED, Kind.SHADOW_STARTED)
ENDS = (Kind.JOB_TERMINATED, Kind.PROCESS_EXITED, Kind.SHADOW_EXITED, Kind.SLOT_CHANGED)

DENIED = "PERMISSION DENIED to condor@pool from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level DAEMON"
HEARD = 'SECMAN: FAILED: Received "DENIED" from server for user condor@pool using method IDTOKENS.'


def feed_of(engine, main_only=True, most_pages=100):
    feed = Feed(engine.pool, EventScope(), Filter(), ALWAYS, main_only)
    feed.update(AMPLE_TIME)
    for _ in range(most_pages):
        feed.reach_back()
        rows = feed.rows
        feed.update(AMPLE_TIME)
        if feed.rows is rows:
            break
    return feed


def troubles(logs):
    rows = feed_of(engine_of(logs)).rows
    return [says(row.event) for row in rows if row.event.message.severity is not Severity.INFO]


def claim_failed(host="ep1"):
    return (
        f"10:00:01 Failed to send REQUEST_CLAIM to startd slot1@{host} <192.0.2.2{host[-1]}:9618> for alice: "
        'SECMAN:2010:Received "DENIED" from server for user condor@pool using method IDTOKENS.\n'
    )


@pytest.mark.parametrize("files", ["", "ap1/job.log", "ap1/SchedLog", "ap1/ShadowLog", "ep3/StartLog", "ep3/Starter*"])
def test_a_run_has_one_start_and_one_end_whichever_logs_are_read(recorded, files):
    logs = recorded("incident")
    engine = read(*logs.glob(files)) if files else read(logs)
    for number in ("2.4", "2.6", "2.7"):
        rows = [row for row in feed_of(engine).rows if JobName(number).matches(engine.pool.job_id(row.entry) or "")]
        start, end = (row.event.kind for row in rows if row.event.kind is not Kind.JOB_SUBMITTED)
        assert start in STARTS and end in ENDS
        if not files:
            assert (start, end) == (Kind.JOB_EXECUTING, Kind.JOB_TERMINATED)


def test_each_run_of_a_busy_pool_starts_once(recorded):
    engine = read(recorded("busy"))
    pool = engine.pool
    starts = Counter(pool.job_id(row.entry) for row in feed_of(engine).rows if row.event.kind in STARTS)
    assert starts == {job.id: len(job.runs) for job in pool.jobs.by_id.values() if job.runs}


def test_the_negotiator_alone_shows_its_matches(recorded):
    logs = recorded("incident")
    assert Kind.MATCHED in {row.event.kind for row in feed_of(read(logs / "cm/NegotiatorLog")).rows}
    assert Kind.MATCHED not in {row.event.kind for row in feed_of(read(logs)).rows}


@pytest.mark.parametrize("pool", [name for name in POOLS if name != "busy"])
def test_no_reason_in_a_warning_or_an_error_is_lost(recorded, pool):
    engine = read(recorded(pool))
    shown = [(engine.pool.job_id(row.entry), row.event) for row in feed_of(engine).rows]
    for row in feed_of(engine, main_only=False).rows:
        event, job = row.event, engine.pool.job_id(row.entry)
        if event.message.severity is Severity.INFO:
            continue
        if event.kind is Kind.DENIED_BY_PEER or '"DENIED"' in event.reason:
            assert any("DENIED" in other.text for _, other in shown)
        else:
            about_it = [other for its_job, other in shown if its_job == job]
            assert any(says(event) == says(other) or event.reason in other.reason for other in about_it), event.text


def test_a_denial_wins_over_its_echoes_and_each_stands_in_for_the_one_before():
    schedd = banner("schedd", AP) + f"10:00:00 {HEARD}\n"
    startd = {"ep1/StartLog": banner("startd", EP) + f"10:00:00 {DENIED}"}
    assert troubles({"ap1/SchedLog": schedd + claim_failed()} | startd) == ["DENIED REQUEST_CLAIM from 192.0.2.11"]
    assert troubles({"ap1/SchedLog": schedd + claim_failed()}) == ["could not claim slot1@ep1"]
    assert troubles({"ap1/SchedLog": schedd}) == ["a peer DENIED its request as user condor@pool"]


def test_a_denial_hides_no_refusal_by_another_host_or_at_another_time():
    schedd = banner("schedd", AP) + claim_failed("ep2") + f"10:05:00 {HEARD}\n"
    assert len(troubles({"ap1/SchedLog": schedd, "ep1/StartLog": banner("startd", EP) + f"10:00:00 {DENIED}"})) == 3


def test_a_refused_claim_is_told_by_the_startd():
    schedd = banner("schedd", AP) + f"10:00:00 Request was NOT accepted for claim slot1@ep1 {EP} for alice"
    startd = banner("startd", EP) + "10:00:00 slot1: Slot requirements not satisfied."
    assert troubles({"ap1/SchedLog": schedd}) == ["slot1@ep1 refused the claim"]
    (line,) = troubles({"ap1/SchedLog": schedd, "ep1/StartLog": startd})
    assert "Slot requirements not satisfied" in line


def hold(time, reason):
    return logged(12, time, f"Job was held.\n\t{reason}\n\tCode 3 Subcode 0")


def test_holds_with_different_reasons_or_a_release_between_them_are_all_shown():
    logs = {"ap1/SchedLog": "10:00:00 Job 1.0 put on hold: too big", "ap1/EventLog": hold("10:00:00", "too big")}
    assert troubles(logs) == ["put on hold: too big"]
    assert len(troubles(logs | {"ap1/EventLog": hold("10:00:00", "too slow")})) == 2
    again = "10:00:00 Putting job 1.0 on hold\n10:00:05 Job 1.0 released from hold: x\n10:00:09 Job 1.0 put on hold: y"
    assert troubles({"ap1/SchedLog": again}) == ["put on hold", "put on hold: y"]


def test_a_daemons_start_and_a_clusters_submission_are_one_row_each(recorded):
    rows = feed_of(read(recorded("incident"))).rows
    of_ap1 = [(says(row.event), row.repeats) for row in rows if row.event.log.host == "ap1"]
    assert [words for words, _ in of_ap1[:3]] == ["started", "started the shared_port", "started the schedd"]
    assert of_ap1[3:5] == [("submitted", 3), ("submitted", 12)]


def test_a_held_feed_counts_happenings():
    engine = engine_of({"ap1/SchedLog": "10:00:00 Putting job 1.0 on hold"})
    feed = feed_of(engine)
    feed.hold()
    for file, text, waiting in (
        ("EventLog", hold("10:00:00", "too big"), 0),
        ("SchedLog", "10:01:00 Job 1.0 aborted: via condor_rm", 1),
        ("EventLog", logged(9, "10:01:00", "Job was aborted.\n\tvia condor_rm"), 1),
    ):
        say(engine, text, "ap1", file)
        feed.update(AMPLE_TIME)
        assert feed.waiting == waiting


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_timeline_says_a_hold_and_a_removal_once(form):
    why = "The job attribute PeriodicRemove expression evaluated to TRUE"
    engine = engine_of(
        {
            "ap1/SchedLog": f"10:00:00 Putting job 1.0 on hold\n10:01:00 Job 1.0 aborted: {why}",
            "ap1/ShadowLog": "10:00:00 (1.0) (22): Job 1.0 going into Hold state (code 3,0): too big",
            "ap1/EventLog": hold("10:00:00", "too big") + logged(9, "10:01:00", f"Job was aborted.\n\t{why}"),
        }
    )
    page = export.render(report(engine.pool, "", "saved", engine.now, job=JobName("1.0")), form).decode()
    rows = [line for line in page.replace("<tr", "\n<tr").splitlines() if "10:0" in line]
    holds = [row for row in rows if "put on hold" in row and ("shadow" in row or "schedd" in row or "eventlog" in row)]
    assert len(holds) == 1 and "too big" in holds[0]
    assert len([row for row in rows if "removed: The job" in row]) == 1


def test_the_json_timeline_keeps_every_line(recorded):
    (job,) = snapshot(recorded("job-held"), "--job", "2.0")["jobs"]
    assert {line["daemon"] for line in job["timeline"] if line["kind"] == "job-held"} == {
        "schedd",
        "shadow",
        "eventlog",
    }
