"""Finds a job, slot, host, batch or user by the name that the user types."""

from condortui.model.intake import InputError
from condortui.model.logs.address import short_name
from condortui.pool.pool import Pool
from condortui.ui.places import AtHost, AtJob, AtJobs, AtSlot, AtUser, Place
from condortui.views.events.filters import exactly
from condortui.views.jobs import JobName


def find_place(pool: Pool, text: str) -> Place:
    text = text.strip()
    place = _job(pool, text) or _host(pool, text) or _slot(pool, text) or _work(pool, text)
    if place is None:
        raise InputError(f"no job, slot, host, batch or user is called {text}")
    return place


def _job(pool: Pool, text: str) -> Place | None:
    try:
        jobs = JobName(text).find(pool)
    except InputError:
        return None
    if len(jobs) > 1:
        return AtJobs(f"job:{text}")
    return AtJob(jobs[0].id or "") if jobs else None


def _host(pool: Pool, text: str) -> AtHost | None:
    name = text.removeprefix("@")
    hosts = [] if "@" in name else _hosts_called(pool, name)
    return AtHost(hosts[0]) if hosts else None


def _slot(pool: Pool, text: str) -> AtSlot | None:
    if "@" in text:
        slot, _, machine = text.rpartition("@")
        hosts = _hosts_called(pool, machine)
    else:
        slot, hosts = text, list(pool.hosts)
    places = [AtSlot(host, slot) for host in hosts if slot in pool.hosts[host].slots]
    if len(places) > 1:
        raise InputError(f"{len(places):,} hosts have {slot}: write {slot}@HOST, such as {slot}@{places[0].host}")
    return places[0] if places else None


def _work(pool: Pool, text: str) -> AtJobs | AtUser | None:
    batches = pool.jobs.tallies.by_batch
    if any(batch.name == text for batch in batches):
        return AtJobs(exactly("batch", text))
    return AtUser(text) if any(batch.owner == text for batch in batches) else None


def _hosts_called(pool: Pool, name: str) -> list[str]:
    resolved = pool.resolve(name)
    return [host for host in pool.hosts if host == resolved or short_name(host) == name]
