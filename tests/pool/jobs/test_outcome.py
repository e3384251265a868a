import pytest

from condortui.model.condor.codes import ShadowStatus
from condortui.model.jobs.job import Ending
from condortui.model.logs.event import LOCAL, Event, Log, Message
from condortui.model.logs.kinds import Kind
from condortui.pool.jobs.outcome import how_it_exited, outcome, was_refused
from tests.helpers import diagnose
from tests.samples import EP, accepted, logged


def line(kind, daemon="shadow", text="", **fields):
    log = Log("ap1", "Log", daemon)
    return Event(0, 0, LOCAL, log, kind, Message(kind, "", "", ""), fields, text, "1.0", None, None)


def shadow_exit(status):
    return line(Kind.SHADOW_EXITED, shadow_status=status)


def seen(*lines):
    return {event.kind: event for event in lines}


EXITED = line(Kind.JOB_TERMINATED, exit="3")
HELD = line(Kind.JOB_HELD)
REMOVED = line(Kind.JOB_REMOVED)
REQUEUED = line(Kind.JOB_REQUEUED)
EVICTED = line(Kind.JOB_EVICTED)
VACATED = line(Kind.VACATED)
PREEMPTED = line(Kind.PREEMPTION, reason="PREEMPT is TRUE")
EXCEPTION = line(Kind.SHADOW_EXCEPTION, reason="no starter")
TRANSFER_FAILED = line(Kind.TRANSFER_FAILED)
STARTER_CRASH = line(Kind.STARTER_CRASH, signal="11")
KILLED = line(Kind.PROCESS_EXITED, signal="9")


@pytest.mark.parametrize(
    ("lines", "ending", "words"),
    [
        ([EXITED], Ending.COMPLETED, "exited with status 3"),
        ([EXITED, REQUEUED], Ending.REQUEUED, "put back in the queue by its own policy"),
        ([EXITED, REQUEUED, HELD], Ending.HELD, "put on hold"),
        ([REMOVED, shadow_exit(ShadowStatus.KILLED)], Ending.REMOVED, "removed"),
        ([shadow_exit(ShadowStatus.REMOVED_BY_POLICY)], Ending.REMOVED, "removed by policy"),
        ([shadow_exit(ShadowStatus.EVICTED)], Ending.VACATED, "evicted"),
        ([shadow_exit(ShadowStatus.NOT_STARTED)], Ending.FAILED, "never started"),
        ([shadow_exit("77")], Ending.FAILED, "shadow status 77"),
        ([KILLED], Ending.COMPLETED, "killed by SIGKILL"),
        ([KILLED, line(Kind.DAEMON_STOPPING)], Ending.UNKNOWN, "killed by SIGKILL"),
        ([KILLED, EVICTED], Ending.VACATED, "evicted"),
        ([], Ending.UNKNOWN, "ended for an unknown reason"),
    ],
)
def test_a_run_without_trouble(lines, ending, words):
    assert outcome(seen(*lines), troubled=False) == (ending, words)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([EXCEPTION], "shadow exception: no starter"),
        ([EXCEPTION, STARTER_CRASH], "the starter died on SIGSEGV"),
        ([EXCEPTION, REMOVED], "shadow exception: no starter"),
        ([STARTER_CRASH, VACATED], "the starter died on SIGSEGV"),
        ([TRANSFER_FAILED, HELD], "file transfer failed; put on hold"),
        ([line(Kind.STARTER_CRASH, reason="exception 5")], "the starter died on exception 5"),
        ([line(Kind.STACK_DUMP, daemon="starter")], "the starter crashed"),
        ([line(Kind.STACK_DUMP, daemon="shadow")], "the shadow crashed"),
        ([line(Kind.JOB_ERROR, text="12/25/26 10:00:00 (pid:7) Cannot open (a) {b}")], "Cannot open (a) {b}"),
    ],
)
def test_a_failure_is_named_by_its_cause(lines, words):
    assert outcome(seen(*lines), troubled=True) == (Ending.FAILED, words)


@pytest.mark.parametrize(
    ("lines", "ending", "words"),
    [
        ([shadow_exit(ShadowStatus.EXITED)], Ending.COMPLETED, "the job exited"),
        ([shadow_exit(ShadowStatus.EXITED), HELD], Ending.HELD, "put on hold"),
        ([REMOVED], Ending.REMOVED, "removed"),
        ([VACATED], Ending.VACATED, "vacated"),
        ([VACATED, PREEMPTED], Ending.VACATED, "preempted: PREEMPT is TRUE"),
        ([PREEMPTED, HELD], Ending.HELD, "put on hold"),
    ],
)
def test_an_error_on_the_way_to_an_ordinary_end_is_no_failure(lines, ending, words):
    assert outcome(seen(TRANSFER_FAILED, *lines), troubled=True) == (ending, words)


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"signal": "11"}, "was killed by SIGSEGV"), ({"exit": "0"}, "exited with status 0"), ({}, "ended")],
)
def test_how_it_exited(fields, words):
    assert how_it_exited(line(Kind.JOB_TERMINATED, **fields)) == words


def test_either_the_shadow_or_its_exit_status_shows_a_refusal():
    assert was_refused(seen(line(Kind.ACTIVATION_FAILED)))
    assert was_refused(seen(shadow_exit(ShadowStatus.NOT_STARTED)))
    assert not was_refused(seen(shadow_exit(ShadowStatus.EVICTED)))


def test_a_signal_in_a_log_is_named():
    log = accepted("1.0", "10:00:00") + "10:00:09 (1.0) (50): Job 1.0 terminated: killed by signal 11"
    (job,) = diagnose({"ap1/ShadowLog": log})["jobs"]
    assert job["runs"][0]["outcome"] == "killed by SIGSEGV"
    assert "was killed by SIGSEGV" in job["verdict"]


def test_an_event_that_gives_no_reason_says_so():
    log = logged(1, "10:00:00", f"Job executing on host: {EP}") + logged(7, "10:01:00", "Shadow exception!")
    (job,) = diagnose({"ap1/job.log": log})["jobs"]
    assert job["runs"][0]["outcome"] == "shadow exception: no reason was logged"
