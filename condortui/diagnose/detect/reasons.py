"""Finds the lines that tell of one kind of trouble, by what their reasons say."""

from collections.abc import Iterator, Sequence

from condortui.model.condor.codes import Signal
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.reason import Reason, reason_in_ad, reason_of
from condortui.state.daemons.deaths import sender_in

_FOUND_ANYWHERE_IN_A_LINE = (Kind.DISK_FULL, Kind.FD_EXHAUSTION)
_GIVE_A_REASON = Kind.having(Trait.GIVES_REASON)
_LONG_ENOUGH = 400


def tells_of(event: Event, kind: Kind) -> bool:
    """Whether the event is of this kind, or its reason says so."""
    if event.kind is kind:
        # The catalogue finds these words anywhere in a line, which includes the inside of a path.
        return kind not in _FOUND_ANYWHERE_IN_A_LINE or reason_of(event).tells_of(kind)
    return event.kind in _GIVE_A_REASON and reason_of(event).tells_of(kind)


def is_only_inferred(events: Sequence[Event], kind: Kind) -> bool:
    """Whether nothing but loose words makes these lines tell of the kind."""
    return all(event.kind is not kind and kind not in reason_of(event).stated for event in events)


def is_explained(event: Event) -> bool:
    reason = reason_of(event)
    return bool(reason.stated or reason.inferred)


def trouble(job: Job, kind: Kind) -> Iterator[tuple[Run | None, list[Event]]]:
    """The job's runs, and its moments in the queue, that tell of this kind."""
    for run in filter(_was_lost, job.runs):
        if events := [event for event in run.events() if tells_of(event, kind)]:
            yield run, events
    for account in job.queue:
        if events := [event for event in account.events if tells_of(event, kind)]:
            yield None, events


def kinds_told(job: Job) -> frozenset[Kind]:
    """The kinds of its lines, and those that a reason in them or in its ad tells of."""
    accounts = [account for run in filter(_was_lost, job.runs) for account in run.accounts]
    kinds = set[Kind]().union(*[run.kinds for run in job.runs])
    if job.listing:
        reason = reason_in_ad(job.listing.ad)
        kinds.update(reason.stated, reason.inferred)
    for account in (*accounts, *job.queue):
        for event in account.events:
            kinds.add(event.kind)
            if event.kind in _GIVE_A_REASON:
                reason = reason_of(event)
                kinds.update(reason.stated, reason.inferred)
    return frozenset(kinds)


def _was_lost(run: Run) -> bool:
    return run.ending is not Ending.COMPLETED and (run.troubled or run.ending is Ending.REMOVED)


def words(event: Event) -> str:
    return in_words(reason_of(event))


def in_words(reason: Reason) -> str:
    """The reason, with the meaning of its errno if it gives only the number."""
    if reason.errno and reason.errno.words not in reason.text:
        return f"{reason.text} ({reason.errno.words})"
    return reason.text


def fullest(events: list[Event]) -> Event:
    """The one that says most about why."""
    return max(events, key=lambda event: (event.kind is not Kind.FATAL_ERROR, min(len(event.reason), _LONG_ENOUGH)))


def relayed_from(events: Sequence[Event]) -> str | None:
    """The execute host that a relayed error names."""
    return next((host for event in events if event.reason and (host := reason_of(event).execute_host)), None)


def who_signalled(events: Sequence[Event], signal: str | None) -> str:
    """A signal that a process sent is not a bug in the daemon."""
    if dump := sender_in(events):
        return f"Another process (uid {dump.fields['uid']}) sent the signal, so this is not a bug in HTCondor."
    if signal == Signal.KILL:
        return "SIGKILL comes from outside: an admin, a script, or the kernel when memory runs out."
    return ""
