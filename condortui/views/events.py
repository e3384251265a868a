"""An event as a row."""

from typing import NamedTuple

from condortui.model.address import slot_name
from condortui.model.codes import shadow_status, signal_name
from condortui.model.event import UNDATED, Event
from condortui.model.job import Entry
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.outcome import how_it_exited
from condortui.pool.pool import Pool

GLYPHS = {Severity.ERROR: "✖", Severity.WARNING: "▲", Severity.INFO: " "}


class EventRow(NamedTuple):
    event: Event
    time: float | None
    job: str | None
    slot: str | None
    slot_host: str | None  # The schedd and the negotiator speak of other hosts' slots.
    owner: str | None

    @property
    def severity(self) -> Severity:
        fields = self.event.fields
        meant = self.event.kind is Kind.JOB_HELD and (
            fields.get("code") in ("1", "15", "16") or "via condor_" in self.event.reason
        )
        return Severity.INFO if meant else self.event.message.severity

    @property
    def summary(self) -> str:
        return says(self.event)

    @property
    def text(self) -> str:
        event = self.event
        return f"{event.log.host} {event.log.daemon} {self.job or ''} {self.summary} {event.text}"

    def facet(self, name: str) -> tuple[str | None, ...]:
        event = self.event
        match name:
            case "host":
                return event.log.host, self.slot_host
            case "slot":
                return (f"{self.slot}@{self.slot_host}",) if self.slot else ()
            case "state":
                return event.fields.get("state"), event.fields.get("activity")
        return (
            {
                "job": self.job,
                "user": self.owner,
                "daemon": event.log.daemon,
                "kind": event.kind,
                "severity": self.severity,
            }[name],
        )


def event_row(pool: Pool, entry: Entry, time: float | None = None) -> EventRow:
    event, account = entry
    job_id = pool.job_id(entry)
    job = pool.jobs.by_id.get(job_id or "")
    slot = event.slot or (account.slot if account else None) or slot_name(event.fields.get("name"))
    slot_host = (pool.jobs.host_of(account) if account and not event.slot else None) or event.log.host
    owner = (job.owner if job else None) or event.fields.get("owner", "").partition("@")[0] or None
    time = None if event.basis == UNDATED else pool.time(event) if time is None else time
    return EventRow(event, time, job_id, slot, slot_host if slot else None, owner)


class _Fields(dict[str, str]):
    def __init__(self, event: Event) -> None:
        self._event = event

    def __missing__(self, name: str) -> str:
        event = self._event
        value = event.fields.get(name, "")
        if name == "body":
            return event.body
        if name == "ended":
            return how_it_exited(event)
        if name == "name":
            slot, at, machine = value.partition("@")
            return f"{slot}@{machine.partition('.')[0]}" if at else value or event.fields.get("startd", "")
        if value and name == "signal":
            return signal_name(value)
        return shadow_status(value) if name == "shadow_status" else value.lower() if name == "daemon" else value


def says(event: Event) -> str:
    """The catalogue's short wording. Log text fills the blanks, and is never itself a template."""
    return brief(event.message.says.format_map(_Fields(event)), 400).rstrip(": ")
