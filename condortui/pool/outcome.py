"""How a run ended, from everything that its accounts say."""

from condortui.model.codes import shadow_status, signal_name
from condortui.model.event import Event
from condortui.model.job import Ending
from condortui.model.kinds import Kind
from condortui.model.words import brief

Seen = dict[Kind, Event]

_FINISHED = (None, "100", "103", "115")
_MEANT = (Kind.PREEMPTION, Kind.VACATED)

# The nearest thing to a cause comes first.
_FAILURES = (
    (Kind.OUT_OF_MEMORY, "out of memory"),
    (Kind.STARTER_CRASH, "the starter died on {signal}"),
    (Kind.EXEC_FAILED, "could not be started: {reason}"),
    (Kind.TRANSFER_FAILED, "file transfer failed"),
    (Kind.JOB_ERROR, "{reason}"),
    (Kind.SHADOW_EXCEPTION, "shadow exception: {reason}"),
    (Kind.SHADOW_DIED, "the shadow died on {signal}"),
    (Kind.ACTIVATION_FAILED, "never started: the slot did not take it"),
    (Kind.RECONNECT_FAILED, "shadow and starter lost each other"),
    (Kind.LEASE_EXPIRED, "{reason}"),
    (Kind.FATAL_ERROR, "the starter failed: {reason}"),
    (Kind.STACK_DUMP, "a daemon crashed under it"),
)
_BY_STATUS = {"100": Ending.COMPLETED, "103": Ending.COMPLETED, "115": Ending.COMPLETED, "101": Ending.VACATED}
_BY_STATUS |= {"102": Ending.REMOVED, "113": Ending.REMOVED, "112": Ending.HELD, "107": Ending.VACATED}


def how_it_exited(event: Event) -> str:
    if signal := event.fields.get("signal"):
        return f"was killed by {signal_name(signal)}"
    return f"exited with status {event.fields['exit']}" if "exit" in event.fields else "ended"


def outcome(seen: Seen, troubled: bool) -> tuple[Ending, str]:
    exited = seen.get(Kind.SHADOW_EXITED)
    status = exited.fields["shadow_status"] if exited else None
    ended = seen.get(Kind.JOB_TERMINATED)
    held = Kind.JOB_HELD in seen
    if Kind.JOB_REQUEUED in seen and not held:
        return Ending.REQUEUED, "put back in the queue by its own policy"
    if ended and status in _FINISHED and not held:
        return Ending.COMPLETED, how_it_exited(ended).removeprefix("was ")
    if not held and (status in ("102", "113") or Kind.JOB_REMOVED in seen) and Kind.SHADOW_EXCEPTION not in seen:
        return Ending.REMOVED, "removed" if Kind.JOB_REMOVED in seen else shadow_status(status or "")
    meant = next((seen[kind] for kind in _MEANT if kind in seen), None)
    if meant and not held and Kind.SHADOW_EXCEPTION not in seen and Kind.STARTER_CRASH not in seen:
        return Ending.VACATED, f"preempted: {meant.reason}" if meant.kind is Kind.PREEMPTION else "vacated"
    if (troubled and not meant and (status is None or status not in _FINISHED)) or (meant and not held):
        for kind, words in _FAILURES:
            if event := seen.get(kind):
                reason = brief(event.reason or event.text.rpartition(") ")[2], 100)
                signal = signal_name(event.fields["signal"]) if "signal" in event.fields else reason
                return Ending.FAILED, words.format(reason=reason, signal=signal).rstrip(": ") + "; put on hold" * held
    if held:
        return Ending.HELD, "put on hold"
    if ended or (status in _FINISHED and Kind.JOB_EVICTED not in seen and (ended := seen.get(Kind.PROCESS_EXITED))):
        killed = status is None and Kind.DAEMON_STOPPING in seen and "signal" in ended.fields
        return Ending.UNKNOWN if killed else Ending.COMPLETED, how_it_exited(ended).removeprefix("was ")
    if status:
        return _BY_STATUS.get(status, Ending.FAILED), shadow_status(status)
    return (Ending.VACATED, "evicted") if Kind.JOB_EVICTED in seen else (Ending.UNKNOWN, "ended")
