"""How a run ended, from everything that its accounts say."""

from functools import lru_cache
from typing import NamedTuple

from condortui.model.condor.codes import ShadowStatus, eviction_words, shadow_status, signal_name, starter_status
from condortui.model.jobs.exits import Exit, exit_in
from condortui.model.jobs.job import Ending
from condortui.model.logs.event import EVENT_LOG, Event
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import reason_of
from condortui.model.words import brief

Seen = dict[Kind, Event]
"""One event of each kind that a run has."""


class Outcome(NamedTuple):
    ending: Ending
    words: str


_ENDING_OF_STATUS: dict[str, Ending] = {
    ShadowStatus.EXITED: Ending.COMPLETED,
    ShadowStatus.CORE_DUMPED: Ending.COMPLETED,
    ShadowStatus.EXITED_CLAIM_CLOSING: Ending.COMPLETED,
    ShadowStatus.CHECKPOINTED: Ending.VACATED,
    ShadowStatus.EVICTED: Ending.VACATED,
    ShadowStatus.KILLED: Ending.REMOVED,
    ShadowStatus.REMOVED_BY_POLICY: Ending.REMOVED,
    ShadowStatus.HELD: Ending.HELD,
}
"""Any other status is a failure."""

_FAILURES = {
    Kind.OUT_OF_MEMORY: "out of memory",
    Kind.STARTER_CRASH: "the starter died on {signal}",
    Kind.EXEC_FAILED: "could not be started: {reason}",
    Kind.TRANSFER_FAILED: "file transfer failed",
    Kind.JOB_ERROR: "{reason}",
    Kind.SHADOW_EXCEPTION: "shadow exception: {reason}",
    Kind.SHADOW_DIED: "the shadow died on {signal}",
    Kind.ACTIVATION_FAILED: "never started: the slot did not accept it",
    Kind.RECONNECT_FAILED: "the shadow lost contact with the starter",
    Kind.LEASE_EXPIRED: "{reason}",
    Kind.FATAL_ERROR: "the starter failed: {reason}",
    Kind.STACK_DUMP: "the {daemon} crashed",
}
"""A run that has several is described by the first, so causes come before their consequences."""

_EXITS = (Kind.JOB_TERMINATED, Kind.JOB_REQUEUED, Kind.PROCESS_EXITED)
_ENDED_BY_ITSELF = (Ending.COMPLETED, Ending.REQUEUED)
_LONGEST_REASON = 100


def how_it_exited(event: Event) -> str:
    """Words to follow "the job"."""
    if signal := event.fields.get("signal"):
        return f"was killed by {signal_name(signal)}"
    return _exit_words(event)


def exit_of(seen: Seen, ending: Ending | None) -> Exit | None:
    """A program exits at each of its checkpoints too, and is started again. `seen` has its last exit."""
    if ending in _ENDED_BY_ITSELF:
        for kind in _EXITS:
            if kind in seen and (how := exit_in(seen[kind])):
                return how
    return None


def was_refused(seen: Seen) -> bool:
    """Whether the slot never took the job."""
    return Kind.ACTIVATION_FAILED in seen or _shadow_status(seen) == ShadowStatus.NOT_STARTED


def outcome(seen: Seen, troubled: bool) -> Outcome:
    """`troubled` says that one of the run's lines is a warning or an error."""
    status = _shadow_status(seen)
    if Kind.JOB_HELD in seen:
        return _held(seen, status, troubled)
    if Kind.JOB_REQUEUED in seen:
        return Outcome(Ending.REQUEUED, "put back in the queue by its own policy")
    if Kind.JOB_TERMINATED in seen and (status is None or _says_completed(status)):
        return Outcome(Ending.COMPLETED, _exit_words(seen[Kind.JOB_TERMINATED]))

    # Removing or evicting a job makes daemons log errors. Only a shadow exception or a crash is more than that.
    if Kind.SHADOW_EXCEPTION not in seen:
        if Kind.JOB_REMOVED in seen:
            return Outcome(Ending.REMOVED, "removed")
        if status and _ENDING_OF_STATUS.get(status) is Ending.REMOVED:
            return Outcome(Ending.REMOVED, shadow_status(status))
        if failure := _failure_by_code(seen):
            return Outcome(Ending.FAILED, failure)
        if _was_told_to_leave(seen) and Kind.STARTER_CRASH not in seen:
            return _vacated(seen)

    may_have_failed = _was_told_to_leave(seen) or (troubled and not _says_completed(status))
    if may_have_failed and (failure := _failure(seen)):
        return Outcome(Ending.FAILED, failure)
    return _unexplained(seen, status)


def _held(seen: Seen, status: str | None, troubled: bool) -> Outcome:
    may_have_failed = troubled and not _says_completed(status) and not _was_told_to_leave(seen)
    if may_have_failed and (failure := _failure(seen)):
        return Outcome(Ending.FAILED, f"{failure}; put on hold")
    return Outcome(Ending.HELD, "put on hold")


def _vacated(seen: Seen) -> Outcome:
    if preemption := seen.get(Kind.PREEMPTION):
        return Outcome(Ending.VACATED, f"preempted: {preemption.reason}")
    return Outcome(Ending.VACATED, _with_code_words("vacated", seen))


def _with_code_words(ending: str, seen: Seen) -> str:
    for kind in (Kind.VACATED, Kind.JOB_EVICTED):
        if kind in seen and (words := eviction_words(seen[kind].fields.get("vacate"))):
            return f"{ending}: {words}"
    return ending


def _failure_by_code(seen: Seen) -> str | None:
    """Newer versions evict a job for faults that used to hold it. The eviction's code then tells the fault."""
    for kind in (Kind.JOB_EVICTED, Kind.JOB_ERROR):
        event = seen.get(kind)
        if event is None or "code" not in event.fields:
            continue
        causes = reason_of(event).stated
        for cause, words in _FAILURES.items():
            if cause in causes:
                return _filled_in(words, _reason(event), event.fields.get("signal"), event.log.daemon)
    return None


def _unexplained(seen: Seen, status: str | None) -> Outcome:
    """No line gives a cause, so this goes by how the job's process or its shadow exited."""
    exited = seen.get(Kind.JOB_TERMINATED)
    if exited is None and Kind.JOB_EVICTED not in seen and (status is None or _says_completed(status)):
        exited = seen.get(Kind.PROCESS_EXITED)
    if exited:
        # A starter that is told to stop kills its job. Only the shadow knows whether that was a removal or an eviction.
        if status is None and Kind.DAEMON_STOPPING in seen and "signal" in exited.fields:
            return Outcome(Ending.UNKNOWN, _exit_words(exited))
        return Outcome(Ending.COMPLETED, _exit_words(exited))
    if status:
        return Outcome(_ENDING_OF_STATUS.get(status, Ending.FAILED), shadow_status(status))
    if Kind.JOB_EVICTED in seen:
        return Outcome(Ending.VACATED, _with_code_words("evicted", seen))
    if (starter := seen.get(Kind.STARTER_FAILED)) and "status" in starter.fields:
        return Outcome(Ending.UNKNOWN, f"the starter exited with status {starter_status(starter.fields['status'])}")
    return Outcome(Ending.UNKNOWN, "ended for an unknown reason")


def _failure(seen: Seen) -> str | None:
    for kind in filter(seen.__contains__, _FAILURES):
        event = seen[kind]
        return _filled_in(_FAILURES[kind], _reason(event), event.fields.get("signal"), event.log.daemon)
    return None


@lru_cache(4096)
def _filled_in(words: str, reason: str, signal: str | None, daemon: str) -> str:
    """Runs that failed alike share one text."""
    reason = brief(reason, _LONGEST_REASON)
    return words.format(reason=reason, signal=reason if signal is None else signal_name(signal), daemon=daemon)


def _reason(event: Event) -> str:
    if reason := event.reason:
        return reason
    if event.log.daemon == EVENT_LOG:
        return "no reason was logged"  # The first line of an event only names its type.
    return event.body


def _exit_words(event: Event) -> str:
    if signal := event.fields.get("signal"):
        return f"killed by {signal_name(signal)}"
    if "exit" in event.fields:
        return f"exited with status {event.fields['exit']}"
    return "ended"


def _shadow_status(seen: Seen) -> str | None:
    exited = seen.get(Kind.SHADOW_EXITED)
    return exited.fields["shadow_status"] if exited else None


def _says_completed(status: str | None) -> bool:
    return status is not None and _ENDING_OF_STATUS.get(status) is Ending.COMPLETED


def _was_told_to_leave(seen: Seen) -> bool:
    return Kind.PREEMPTION in seen or Kind.VACATED in seen
