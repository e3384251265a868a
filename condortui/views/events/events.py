"""An event as a row."""

from collections.abc import Callable
from typing import NamedTuple

from condortui.model.condor.codes import HoldCode, eviction_words, shadow_status, signal_name, starter_status
from condortui.model.jobs.job import Entry
from condortui.model.logs.address import short_name, slot_name
from condortui.model.logs.event import UNDATED, Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.jobs.outcome import how_it_exited
from condortui.pool.pool import Pool

GLYPHS = {Severity.ERROR: "✖", Severity.WARNING: "▲", Severity.INFO: " "}

_LONGEST_SUMMARY = 400
_HOLDS_ON_PURPOSE = (HoldCode.USER_REQUEST, HoldCode.SUBMITTED_ON_HOLD, HoldCode.SPOOLING_INPUT)


class EventRow(NamedTuple):
    event: Event
    time: float | None
    job: str | None
    slot: str | None
    slot_host: str | None  # The schedd and the negotiator speak of other hosts' slots.
    owner: str | None
    remark: str = ""  # What other lines add to this one's summary.

    @property
    def severity(self) -> Severity:
        return Severity.INFO if _is_hold_on_purpose(self.event) else self.event.message.severity

    @property
    def summary(self) -> str:
        return f"{says(self.event)} ({self.remark})" if self.remark else says(self.event)

    @property
    def text(self) -> str:
        event = self.event
        return f"{event.log.host} {event.log.daemon} {self.job or ''} {self.summary} {event.text}"

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        event = self.event
        match name:
            case "host":
                return event.log.host, self.slot_host
            case "slot":
                return (f"{self.slot}@{self.slot_host}",) if self.slot else ()
            case "state":
                return event.fields.get("state"), event.fields.get("activity")
            case "scope" | "batch":
                return None
        values = {
            "job": self.job,
            "user": self.owner,
            "schedd": (self.job or "").rpartition("#")[0],
            "daemon": event.log.daemon,
            "kind": event.kind,
            "severity": self.severity,
        }
        return (values[name],)


def event_row(pool: Pool, entry: Entry, time: float | None = None) -> EventRow:
    """`time` is for a caller that has already placed the event among others."""
    event, account = entry
    job_id = pool.job_id(entry)
    job = pool.jobs.by_id.get(job_id or "")

    slot, slot_host = event.slot, None
    if not slot and account:
        slot, slot_host = account.slot, pool.jobs.host_of(account)
    slot = slot or slot_name(event.fields.get("name"))
    slot_host = slot_host or event.log.host

    owner, _, _ = event.fields.get("owner", "").partition("@")
    if job and job.owner:
        owner = job.owner

    if event.basis == UNDATED:
        time = None
    elif time is None:
        time = pool.time(event)
    return EventRow(event, time, job_id, slot, slot_host if slot else None, owner or None)


def entry_time(pool: Pool) -> Callable[[Entry], float]:
    """A sort key for entries of any host."""

    def time(entry: Entry) -> float:
        event, _ = entry
        return pool.time(event)

    return time


def says(event: Event) -> str:
    """The catalogue's short wording. Log text fills the blanks, and is never itself a template."""
    return brief(event.message.says.format_map(_Blanks(event)), _LONGEST_SUMMARY).rstrip(": ")


def _is_hold_on_purpose(event: Event) -> bool:
    if event.kind is not Kind.JOB_HELD:
        return False
    return event.fields.get("code") in _HOLDS_ON_PURPOSE or "via condor_" in event.reason


class _Blanks:
    """The words for each blank in a message's wording. A field that the line lacks is empty."""

    def __init__(self, event: Event) -> None:
        self._event = event

    def __getitem__(self, blank: str) -> str:
        event = self._event
        value = event.fields.get(blank, "")
        match blank:
            case "body":
                return event.body
            case "ended":
                return how_it_exited(event)
            case "name" if "@" in value:
                slot, _, machine = value.rpartition("@")
                return f"{slot}@{short_name(machine)}"
            case "name":
                return value or event.fields.get("startd", "")
            case "signal" if value:
                return signal_name(value)
            case "shadow_status":
                return shadow_status(value)
            case "status" if event.kind is Kind.STARTER_FAILED:
                return starter_status(value)
            case "reason" if not value:
                return eviction_words(event.fields.get("vacate"))
            case "daemon":
                return value.lower()
        return value
