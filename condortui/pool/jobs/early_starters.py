"""A starter that fails before naming its job is tied to it through the startd's account of the slot."""

from collections.abc import Mapping

from condortui.model.condor.slot_name import ONLY_SLOT, slot_of
from condortui.model.jobs.job import Account
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.slot import Slot
from condortui.pool.ledger import Ledger

_FIRST_LINE_WITHIN = 10  # Seconds from activation.


def number_early_starters(ledger: Ledger, hosts: Mapping[str, Host]) -> None:
    for account in list(ledger.unnumbered):
        if account.log.daemon == "starter" and (run := _run_in_slot(account, hosts[account.log.host])):
            ledger.unfile(account)
            account.schedd = account.schedd or run.schedd
            account.number = run.number
            ledger.file(account)


def _run_in_slot(starter: Account, host: Host) -> Account | None:
    """The startd's account of the run that was in the starter's slot when the starter logged its first line."""
    slots = (host.slots.get(slot_of(startd, starter.slot or ONLY_SLOT)) for startd in host.startds)
    runs = [run for slot in slots if slot and (run := _run_at_first_line(starter, slot, host))]
    return runs[0] if len(runs) == 1 else None  # Two startds may each have a slot of that name.


def _run_at_first_line(starter: Account, slot: Slot, host: Host) -> Account | None:
    utc = host.clock.utc
    first_line = starter.events[0]
    at = utc(first_line)
    if not any(log.daemon == "startd" and utc(last) >= at - 1 for log, last in host.last.items()):
        return None  # The StartLog has not been read that far yet.
    run = next((step.account for step in reversed(slot.history) if step.account and utc(step.event) <= at), None)
    if run is None or (run.end and utc(run.end) < at):
        return None
    has_its_beginning = "schedd" in first_line.fields
    if has_its_beginning and at - utc(run.events[0]) > _FIRST_LINE_WITHIN:
        return None
    return run
