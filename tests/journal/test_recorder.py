from dataclasses import replace

import pytest

from condortui.journal import journal as entries
from condortui.journal.journal import Journal
from condortui.journal.sampling import estimates
from condortui.journal.stories import finding_in, story_of
from condortui.model.advice import Advice, Command, parts_of
from condortui.model.intake import HostReport, Link
from condortui.model.lengths import DAY, HOUR
from condortui.model.past import Sample
from condortui.views.problems.history import when
from condortui.views.report import report
from condortui.views.steps import finish
from tests import replies as said
from tests.alerts.stage import found
from tests.helpers import engine_of
from tests.journal.stage import Writer
from tests.replies import COMPLETED, HELD, epoch, job_ad
from tests.samples import DENIAL


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state/lab.sqlite"


def spans(path):
    return [(one.opened, one.resolved) for one in Journal(path).problems()]


def test_a_suspended_schedd_is_kept_with_its_start_and_end(path):
    watch = Writer(path).sees("10:00:00").sees("10:01:00", "10:01:10", frozen=True)
    assert spans(path) == [(epoch("10:01:00"), None)]
    watch.sees("10:02:00")
    (problem,) = Journal(path).problems()
    assert "schedd on ap1" in problem.finding.summary and not problem.finding.active
    assert when(problem, epoch("11:00:00")) == "From 2026-12-25 10:01:00 to 10:02:00: 60 s."
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_problem_that_is_there_for_one_look_is_left_out(path):
    Writer(path).sees("10:00:00", frozen=True).sees("10:00:05")
    assert spans(path) == []


def test_checks_from_cron_build_a_history_and_a_flap_is_one_problem(path):
    for time, frozen in (("10:00:00", True), ("10:01:00", False), ("10:02:00", True), ("10:05:00", False)):
        Writer(path, once=True).sees(time, frozen=frozen)
    Writer(path, once=True).sees("10:30:00", frozen=True)
    assert spans(path) == [(epoch("10:30:00"), None), (epoch("10:00:00"), epoch("10:05:00"))]


def test_a_writer_that_cannot_see_the_host_resolves_nothing(path):
    Writer(path, once=True).sees("10:00:00", frozen=True)
    Writer(path, hosts=["cm"], once=True).sees("10:05:00")
    assert spans(path) == [(epoch("10:00:00"), None)]
    Writer(path, once=True).sees("18:00:00")
    assert "ended while nothing watched, between" in when(Journal(path).problems()[0], epoch("19:00:00"))


def test_a_problem_that_gets_its_cause_stays_one_problem_with_its_start_and_its_worst(path):
    watch, symptom = Writer(path), found("S", "claim-failed")
    for time, findings in (
        ("10:00:00", [symptom]),
        ("10:00:10", [symptom]),
        ("10:00:20", [found("C", "permission-denied"), replace(symptom, id="S2", caused_by="C")]),
    ):
        watch.hears(time)
        watch.engine.pool.findings = [replace(one, first_seen=epoch(time)) for one in findings]
        finish(watch.recorder.recording(report(watch.engine.pool, "", "live", watch.engine.now).capacity))
    (problem,) = Journal(path).problems()
    assert (problem.finding.id, problem.opened, problem.resolved) == ("C", epoch("10:00:00"), None)


def test_what_a_schedd_told_of_is_not_resolved_while_it_is_suspended(path):
    watch = Writer(path)
    for time, frozen in (("10:00:00", False), ("10:00:10", False), ("10:00:20", True)):
        watch.hears(time, frozen=frozen)
        watch.engine.pool.findings = [] if frozen else [found("S", "no-progress", "ap1")]
        finish(watch.recorder.recording(None))
    assert [resolved for _, resolved in spans(path)] == [None]


def test_a_lost_pool_is_a_gap_and_a_part_of_the_pool_is_no_sample_of_it(path):
    watch = Writer(path).sees("10:00:00")
    Writer(path, hosts=["ap1"], once=True).sees("10:00:30")
    for host in watch.hosts:
        watch.engine.accept(HostReport(host, Link.LOST, "timed out", seen=epoch("10:00:00")))
    watch.hosts = ()
    watch.sees("10:01:00")
    (sample,) = Journal(path).past().samples
    assert [sample.figures[name] for name in ("idle", "running", "cpus_in_use", "median_wait_seconds")] == [1, 1, 4, 60]


def test_the_schedds_history_fills_in_the_time_before_the_first_run():
    ran = {"JobCurrentStartDate": epoch("09:10:00"), "RequestCpus": 4, "ExitCode": 1}
    told = [
        said.history("ap1", "10:00:00", job_ad("1.0", COMPLETED, "09:20:00", **ran)),
        said.queue("ap1", "10:00:00", job_ad("2.0", HELD, "09:30:00")),
    ]
    samples = {one.time: one.figures for one in estimates(engine_of({"answers": told}).pool, epoch("10:00:00"))}
    names = ("idle", "running", "cpus_in_use", "held", "failed_last_hour")
    assert min(samples) == epoch("09:00:00")
    assert [[samples[epoch(time)][name] for name in names] for time in ("09:05:00", "09:15:00", "09:35:00")] == [
        [2, 0, 0, 0, 0],
        [1, 1, 4, 0, 0],
        [0, 0, 0, 1, 1],
    ]


def test_a_story_keeps_its_commands_and_lines_but_no_arguments():
    pool = engine_of({"ep1/StartLog": f"10:00:00 {DENIAL}x"}).pool
    leak = "Failed to execute '/bin/fit' with arguments -p hunter2: (errno=2: 'No such file or directory')"
    advice = Advice("Run ", Command("condor_hold", "a b"), " or `this`.")
    story = story_of(replace(pool.findings[0], cause=leak, advice=advice), pool)
    finding = finding_in(story, is_open=True)
    assert "hunter2" not in story and parts_of(finding.advice) == advice.parts
    assert [(one.command, one.is_a_line) for one in finding.answers] == [("StartLog", True)]


def test_samples_are_thinned_with_age(path):
    now = 20 * DAY
    with Journal(path).transaction(is_writing=True) as db:
        entries.note_samples(db, (Sample(time, {"idle": 1}) for time in range(0, now, 60)), is_whole=True)
        entries.note_samples(db, (Sample(time, {"idle": 1}) for time in range(now - 4 * HOUR, now, 10)), is_whole=True)
        entries.thin(db, now)
    times = [one.time for one in Journal(path).past().samples]
    counts = [
        sum(now - age <= time < now - age + HOUR for time in times) for age in (HOUR, 4 * HOUR, 3 * DAY, 19 * DAY)
    ]
    assert counts == [360, 60, 6, 1]
