import pytest

from condortui.alerts.change import as_text
from condortui.alerts.tracker import CALM, PATIENCE, WAIT_FOR_HISTORY
from condortui.answers.job_ads import queue_query
from condortui.model.answer import Excerpt
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.intake import HostReport, Link
from condortui.model.logs.kinds import Severity
from condortui.model.settings import Settings, Thresholds
from condortui.model.silence import Silence
from tests import replies
from tests.alerts.stage import Stage, found
from tests.helpers import NOW


@pytest.fixture
def stage():
    """Past its start, with problem A told as open."""
    stage = Stage(found("A"))
    assert stage.told() == ["opened A already-open"]
    return stage


def test_only_active_roots_that_need_someone_are_told():
    stage = Stage(
        found("A"),
        found("symptom", "claim-failed", caused_by="A"),
        found("old", active=False),
        found("note", severity=Severity.INFO),
    )
    assert stage.told(60) == ["opened A already-open"]


@pytest.mark.parametrize("afterwards", [[], [found("A", active=False)]])
def test_a_problem_is_resolved_once_and_can_open_again(stage, afterwards):
    stage.show(*afterwards)
    (change,) = stage.changes(60)
    assert (change.what, change.finding.id, change.finding.active) == ("resolved", "A", False)
    stage.show(found("A"))
    assert stage.told() == ["opened A"]


def test_a_problem_that_has_come_back_does_not_flap(stage):
    told = []
    for findings in ([], [found("A")]) * 4:
        stage.show(*findings)
        told += stage.told(30)
    assert told == ["resolved A", "opened A"]
    stage.show()
    assert stage.told(CALM + 2) == ["resolved A"]


def test_a_problem_that_cannot_say_why_waits_for_its_cause(stage):
    stage.show(found("A"), found("S", "claim-failed", "ap1", may_be_a_symptom=True))
    assert stage.told(WAIT_FOR_HISTORY - 2) == []
    assert stage.told(4) == ["opened S"]


def test_what_a_schedd_told_of_is_not_resolved_while_it_does_not_answer():
    stage = Stage(found("A", "no-progress", "ap1", answers=(Excerpt("ap1", "condor_q", NOW, "1.0 is stuck"),)))
    stage.engine.accept(replies.queue("ap1", "10:00:00"))
    assert stage.told() == ["opened A already-open"]
    stage.engine.accept(replies.answered("ap1", queue_query(), "10:01:00", status=None))
    stage.show()
    assert stage.told(30) == []
    stage.engine.accept(replies.queue("ap1", "10:02:00"))
    assert stage.told() == ["resolved A"]


def test_a_problem_that_blinks_is_not_resolved(stage):
    stage.show()
    assert stage.told(3) == []
    stage.show(found("A"))
    assert stage.told(60) == []


def test_a_symptom_that_comes_just_before_its_cause_is_not_told(stage):
    stage.show(found("A"), found("S", "claim-failed", "ap1"))
    assert stage.told(3) == []
    stage.show(found("A"), found("C", "permission-denied"), found("S2", "claim-failed", "ap1", caused_by="C"))
    assert stage.told(60) == ["opened C"]


@pytest.mark.parametrize(
    "later",
    [
        [found("C", "config-error"), found("A2", caused_by="C")],
        [found("C", "config-error"), found("A2", caused_by="C"), found("A", active=False)],
        [found("C")],
    ],
)
def test_a_root_that_moves_beneath_a_cause_or_is_told_anew_is_resolved_with_it(stage, later):
    stage.show(*later)
    (change,) = stage.changes(60)
    assert (change.what, change.finding.id, change.explains) == ("opened", "C", ("A",))
    stage.show()
    assert stage.told() == ["resolved A with-its-cause", "resolved C"]


def test_a_root_that_outlasts_its_cause_stays_open(stage):
    stage.show(found("C", "config-error"), found("A2", caused_by="C"))
    assert stage.told() == ["opened C"]
    stage.show(found("A"))
    assert stage.told(60) == ["resolved C"]


def test_a_neighbour_of_the_same_kind_does_not_keep_a_problem_open():
    stage = Stage(found("A"), found("B"))
    stage.told()
    stage.show(found("B"), found("C", host="ap1"))
    assert stage.told() == ["opened C", "resolved A"]


def test_another_problem_of_the_same_kind_on_the_same_host_does_not_keep_one_open(stage):
    stage.show(found("B", identity=Identity("daemon-down", "killed", ("schedd",))))
    assert stage.told() == ["opened B", "resolved A"]


def test_a_job_whose_trouble_is_better_explained_is_not_told_as_resolved():
    stage = Stage(found("A", "no-match", jobs=("ap1#1.0",)))
    stage.told()
    stage.show(found("B", "no-match", jobs=("ap1#1.0",), identity=Identity("no-match", "too-big/disk")))
    assert stage.told(60) == ["opened B"]


def test_a_lost_host_is_told_and_its_problem_waits_for_it(stage):
    stage.lose("ep2")
    stage.show()
    assert stage.told(5000) == ["opened host-not-seen"]
    stage.regain("ep2")
    assert stage.told(2) == []  # Its answers have yet to be reviewed.
    stage.show(found("A"))
    assert stage.told() == ["resolved host-not-seen"]
    stage.show()
    assert stage.told() == ["resolved A"]


def test_a_host_that_is_back_is_resolved_in_the_words_that_it_was_lost_in(stage):
    stage.lose("ap1")
    stage.told()
    stage.engine.accept(HostReport("ap1", Link.LOADING))
    assert stage.told(30) == []
    stage.regain("ap1")
    assert [change.finding.summary for change in stage.changes()] == ["Cannot see ap1: timed out"]


def test_the_host_that_gave_the_evidence_must_be_seen_too():
    stage = Stage(found("A", answers=(Excerpt("ap1", "condor_q", NOW, "idle"),)))
    stage.told()
    stage.lose("ap1")
    stage.show()
    assert stage.told(60) == ["opened host-not-seen"]


def test_a_short_break_in_the_link_is_not_told(stage):
    stage.lose("ap1")
    assert stage.told(3) == []
    stage.regain("ap1")
    assert stage.told(60) == []


def test_the_problem_of_a_transient_host_is_closed_in_the_end_but_not_as_repaired():
    stage = Stage(found("A"), settings=Settings(transient=("ep*",), thresholds=Thresholds(linger_seconds=100)))
    stage.told()
    stage.lose("ep2")
    stage.show()
    assert stage.told(100) == []
    assert stage.told() == ["resolved A host-left"]


def test_a_host_that_never_finishes_connecting_holds_up_the_start_only_so_long():
    stage = Stage(found("A"))
    stage.engine.accept(HostReport("ep9", Link.CONNECTING))
    assert stage.told(WAIT_FOR_HISTORY) == []
    assert stage.told() == ["opened A already-open"]
    assert stage.told(PATIENCE) == ["opened host-not-seen already-open"]


def test_a_question_that_goes_on_failing_is_told(stage):
    stage.engine.accept(replies.answered("ap1", queue_query(), "10:00:00", error="denied", status=1))
    assert stage.told(PATIENCE) == []
    (change,) = stage.changes()
    assert change.finding.summary.startswith("ap1: could not check the job queue")
    stage.engine.accept(replies.queue("ap1", "10:01:00"))
    assert stage.told() == ["resolved host-not-checked"]


def test_a_warning_that_becomes_an_error_is_told_again_but_only_once():
    stage = Stage(found("A", severity=Severity.WARNING))
    stage.told()
    told = []
    for severity in (Severity.ERROR, Severity.WARNING, Severity.ERROR):
        stage.show(found("A", severity=severity))
        told += stage.told()
    assert told == ["opened A worse"]


def test_a_problem_is_told_again_once_for_the_hosts_that_it_spreads_to(stage):
    stage.show(found("A", hosts=("ep2", "ep3")))
    assert stage.told(2) == []
    stage.show(found("A", hosts=("ep2", "ep3", "ep4")))
    assert stage.told(60) == ["opened A spread"]
    stage.show(found("A", hosts=("ep3",)))
    assert stage.told(60) == []


def test_a_problem_of_two_hosts_is_not_resolved_while_one_is_lost():
    stage = Stage(found("A", hosts=("ap1", "ep2")))
    stage.told()
    stage.lose("ep2")
    stage.show(found("A", hosts=("ap1",)))
    assert stage.told() == ["opened host-not-seen"]
    stage.show()
    assert stage.told(60) == []
    stage.regain("ep2")
    assert stage.told() == ["resolved A", "resolved host-not-seen"]


def test_a_problem_is_told_again_when_its_silence_ends(stage):
    stage.show(found("A", silenced=True, silence=Silence("A", NOW + 3600, "ticket 7")))
    (change,) = stage.changes()
    assert (
        as_text(change)
        == "2026-12-25 13:06:40 silenced error   A daemon-down on ep2 (until 2026-12-25 14:06:40: ticket 7)"
    )
    stage.show(found("A"))
    assert stage.told() == ["opened A silence-ended"]


def test_narrowing_never_hides_a_lost_host():
    stage = Stage(found("A"), found("J", scope=Scope.JOB), is_wanted=lambda problem: problem.root.scope is Scope.JOB)
    stage.lose("ap1")
    stage.engine.settle()
    stage.show(found("A"), found("J", scope=Scope.JOB))
    assert stage.told() == ["opened J already-open", "opened host-not-seen already-open"]


def test_nothing_is_kept_of_problems_that_have_ended(stage):
    for number in range(50):
        stage.show(found(f"P{number}", f"kind-{number}"), found(f"Q{number}", f"brief-{number}"))
        stage.told(2)
        stage.show(found(f"P{number}", f"kind-{number}"))
        stage.told()
    stage.show()
    stage.told()
    assert (stage.tracker._told, stage.tracker._waiting) == ({}, {})
