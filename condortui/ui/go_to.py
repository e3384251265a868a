"""Finds a job, slot or host by the name that the user types."""

from contextlib import suppress

from condortui.model.address import short_name
from condortui.model.intake import InputError
from condortui.pool.pool import Pool
from condortui.ui.places import AtHost, AtJob, AtJobs, AtSlot, Place
from condortui.views.jobs import JobName


def find_place(pool: Pool, text: str) -> Place:
    text = text.strip()
    with suppress(InputError):
        if jobs := JobName(text).find(pool):
            return AtJob(jobs[0].id or "") if len(jobs) == 1 else AtJobs(f"job:{text}")
    slot, _, machine = text.rpartition("@")
    hosts = [name for name in pool.hosts if name == pool.resolve(machine) or short_name(name) == machine]
    if not slot and hosts:
        return AtHost(hosts[0])
    slots = [
        AtSlot(name, slot or text)
        for name in (hosts if slot else pool.hosts)
        if (slot or text) in pool.hosts[name].slots
    ]
    if len(slots) == 1:
        return slots[0]
    raise InputError(
        f"{len(slots)} hosts have {text}: write {text}@HOST" if slots else f"no job, slot or host is called {text}"
    )
