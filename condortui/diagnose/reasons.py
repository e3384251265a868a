"""Reads the free text that hold reasons, exceptions and fatal errors carry."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from condortui.model.codes import ERRNOS
from condortui.model.event import Event
from condortui.model.files import FILES
from condortui.model.job import Ending, Job, Run
from condortui.model.kinds import Kind

_WORDS = {
    Kind.DISK_FULL: (r"no space left|quota exceeded|errno[ =:]+(?:28|122)\b|not enough (?:disk )?space"
    r"|disk (?:is )?full"),
    Kind.FD_EXHAUSTION: r"too many open files|out of file descriptors|file descriptor safety level|errno[ =:]+24\b",
    Kind.OUT_OF_MEMORY: r"memory limit|out of memory|\boom\b|over memory|memory ?usage|residentsetsize|too much memory"
    r"|(?:exceed|more than|more|above|over)[^.|]{0,40}(?:memory|\bram\b)|(?:memory|\bram\b)[^.|]{0,60}exceed|bad_alloc",
    Kind.NAME_RESOLUTION: r"(?:could not|couldn't|unable to|cannot|can't) resolve (?:host|proxy)|no such host"
    r"|name or service not known|failure in name resolution|unknown host|gethostbyname|getaddrinfo",
    Kind.EXEC_FAILED: r"failed to execute|create_process|exec format error|(?:bad|invalid) interpreter|job_wrapper"
    r"|executable (?:file )?(?:not found|.{0,200}does not exist)|not a valid windows exec|file not executable"
    r"|(?:singularity|apptainer)[^|]{0,60}fail|(?:cannot|unable to|failed to) (?:start|create|find|pull"
    r"|run) (?:the )?(?:docker )?(?:container|image)"
    r"|container creation failed|error running docker|error response from daemon|^(?:error from \S+ )?fatal: ",
    Kind.TRANSFER_FAILED: r"failed to (?:send|receive|transfer) (?:\w+ )?file|transfer (?:input|output) files fail"
    r"|filetransfer:"
    r"|file transfer|transfer plugin|(?:upload|download)\w* fail|error (?:receiving|sending) file"
    r"|transfer_?(?:in|out)put_?mb",
}  # fmt: skip
_HOLD_CODES = {
    Kind.EXEC_FAILED: ("6", "35", "45"),
    Kind.TRANSFER_FAILED: ("11", "12", "13", "18", "32", "33"),
}
_RELAYED = re.compile(r"^Error from (?:\S+ on )?(\S+): ")
_CARRIERS = frozenset(
    {
        Kind.SHADOW_EXCEPTION, Kind.JOB_HELD, Kind.JOB_ERROR, Kind.FATAL_ERROR, Kind.JOB_EVICTED,
        Kind.JOB_REMOVED, Kind.TRANSFER_FAILED, Kind.EXEC_FAILED, Kind.ACTIVATION_FAILED,
    }
)  # fmt: skip


@lru_cache(4096)
def _kinds_in(text: str) -> frozenset[Kind]:
    lowered = text[:2000].lower()
    return frozenset(kind for kind, words in _WORDS.items() if re.search(words, lowered))


def tells_of(event: Event, kind: Kind) -> bool:
    """Whether the event is of this kind, or its reason says so."""
    if event.kind is kind:
        return True
    if event.kind not in _CARRIERS:
        return False
    fields = event.fields
    code = fields.get("code")
    if code in ("1", "15", "16") or "via condor_" in fields.get("reason", ""):
        return False
    if code in _HOLD_CODES.get(kind, ()) or (
        kind is Kind.OUT_OF_MEMORY and (code, fields.get("subcode")) == ("34", "102")
    ):
        return True
    if kind is Kind.EXEC_FAILED and (code in _HOLD_CODES[Kind.TRANSFER_FAILED] or event.kind is Kind.TRANSFER_FAILED):
        return False
    if (
        kind is Kind.OUT_OF_MEMORY
        and code == "34"
        and fields.get("subcode") == "0"
        and "disk" not in event.text.lower()
    ):
        return True
    return kind in _kinds_in(
        fields.get("reason") or (event.body if event.kind in (Kind.JOB_ERROR, Kind.EXEC_FAILED) else "")
    )


def is_explained(event: Event) -> bool:
    return any(tells_of(event, kind) for kind in _WORDS)


def trouble(job: Job, kind: Kind) -> Iterator[tuple[Run | None, list[Event]]]:
    """The job's runs, and its moments in the queue, that tell of this kind."""
    for run in job.runs:
        lost = run.ending is not Ending.COMPLETED and (run.troubled or run.ending is Ending.REMOVED)
        if lost and (events := [event for a in run.accounts for event in a.events if tells_of(event, kind)]):
            yield run, events
    for account in job.queue:
        if events := [event for event in account.events if tells_of(event, kind)]:
            yield None, events


def words(event: Event) -> str:
    """The reason without the wrapping that the shadow adds; the whole message if it gives none."""
    if reason := _RELAYED.sub("", event.reason):
        errno = re.search(r"errno[ =]+(\d+)", reason)
        name = ERRNOS.get(errno[1], "") if errno else ""
        return reason if name in reason else f"{reason} ({name})"
    return event.body


def fullest(events: list[Event]) -> Event:
    """The one that says most about why."""
    return max(events, key=lambda event: (event.kind is not Kind.FATAL_ERROR, min(len(event.reason), 400)))


def relayed_from(events: list[Event]) -> str | None:
    """The execute host that a relayed error names."""
    found_in = (
        _RELAYED.match(event.reason) or re.search(r"execution point (\S+@\S+)", event.reason) for event in events
    )
    names = (found[1] for found in found_in if found)
    return next((name.rpartition("@")[2] for name in names), None)


def kernel_daemon(event: Event) -> str:
    """The kernel cuts process names short."""
    name = event.fields["process"]
    return next((daemon for daemon in FILES if len(name) > 7 and daemon.startswith(name)), name)


def who_signalled(events: Sequence[Event], signal: str | None) -> str:
    """A signal that a process sent is not a bug in the daemon."""
    for event in events:
        if event.kind is Kind.STACK_DUMP and event.fields.get("code") == "0" and "sender" in event.fields:
            return (
                f"The signal was sent by process {event.fields['sender']} (uid {event.fields['uid']}), not "
                "raised by a fault."
            )
    return "SIGKILL comes from outside: an admin, a script, or the kernel's OOM killer." if signal == "9" else ""
