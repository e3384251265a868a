"""Tells apart jobs that have one host and one number: those of its several schedds, and those of a wiped queue."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from math import inf
from typing import NamedTuple

from condortui.model.condor.local_daemons import LocalDaemon, local_daemons, writes
from condortui.model.jobs.job import Account, Job, Listing
from condortui.model.logs.address import short_name
from condortui.model.logs.event import Event
from condortui.model.logs.files import daemon_of, file_of, is_main_log
from condortui.model.logs.kinds import Kind
from condortui.pool.hosts.host import Host
from condortui.pool.jobs.runs import EXECUTE_SIDE

Time = Callable[[Event], float]

_SOCKET = re.compile(r"[?&]sock=(?P<name>[\w.-]+)")
_USUAL_SOCKET = re.compile(r"schedd_\d+_\w+")
_SUBMISSIONS = (Kind.JOB_SUBMITTED, Kind.SUBMIT_BEGAN)
_BEFORE_ITS_SUBMISSION = 5  # Seconds by which a job's own first line may seem to come before it was submitted.


class _Trace(NamedTuple):
    """Where and when one schedd had the job."""

    schedd: str
    at: float
    host: str
    slot: str | None = None
    shadow_pid: str | None = None


def other_schedds_on(host: Host) -> list[LocalDaemon]:
    """From its config. Without that, a schedd's log under a local name shows one, if it stands beside SchedLog."""
    if config := host.answers.config:
        return local_daemons(config, "SCHEDD")
    files = {log.file for log in host.last if log.daemon == "schedd"}
    if file_of("schedd") not in files:
        return []
    names = {file: name for file in sorted(files) if (name := daemon_of(file)) and name != "schedd"}
    return [LocalDaemon(f"{name}@{host.name}", name.upper(), name, file) for file, name in names.items()]


def by_schedd(
    accounts: list[Account], others: list[LocalDaemon], listings: Mapping[str, Listing], time: Time
) -> dict[str, list[Account]]:
    """By the schedd's name, which is empty for the usual one. So are the `listings`, from the schedds that have one.

    Shadows, startds and starters name only the host. Each of their accounts goes to the schedd whose own log or queue
    tells of the same shadow, or else of the same host and slot, at the nearest time.
    """
    sorted_out: defaultdict[str, list[Account]] = defaultdict(list, {name: [] for name in listings})
    traces = []
    for name, listing in listings.items():
        slot = listing.ad.slot or ""
        traces.append(_Trace(name, listing.since, short_name(slot.rpartition("@")[2]), slot.partition("@")[0]))
    unsure = []
    for account in accounts:
        if (named := _schedd_named_by(account, others)) is None:
            unsure.append(account)
        else:
            sorted_out[named].append(account)
            traces.append(_Trace(named, time(account.events[0]), _execute_host(account), account.slot, account.pid))
    for account in unsure:
        sorted_out[_nearest(account, traces, time)].append(account)
    return sorted_out


def reused_at(job: Job, time: Time) -> float | None:
    """If the job's accounts are really of two jobs, one after the other: a time between them.

    The proof needs no other host's clock. A log tells of the number before that same log, or the queue on that log's
    host, says that it was submitted.
    """
    if job.listing is None and not job.queue:
        return None
    submissions = {one.log: time(one.events[0]) for one in job.queue if one.events[0].kind in _SUBMISSIONS}
    queued = job.listing.submitted if job.listing and job.listing.submitted else -inf
    if not submissions and queued == -inf:
        return None
    cuts = []
    for account in job.accounts:
        log = account.log
        is_the_schedds = log.host == job.schedd and log.daemon in ("schedd", "shadow")
        cut = max(submissions.get(log, -inf), queued if is_the_schedds else -inf) - _BEFORE_ITS_SUBMISSION
        if time(account.events[-1]) < cut:
            cuts.append(cut)
    return max(cuts, default=None)


def _schedd_named_by(account: Account, others: list[LocalDaemon]) -> str | None:
    if account.log.daemon == "schedd":
        usual = "" if is_main_log(account.log.file) else None  # They may all share one SchedAuditLog.
        return next((other.name for other in others if writes(other, account.log)), usual)
    # The master names a daemon's shared port socket after its local name.
    if socket := _SOCKET.search(account.events[0].fields.get("schedd", "")):
        for other in others:
            if socket["name"] == other.local_name.lower():
                return other.name
        if _USUAL_SOCKET.fullmatch(socket["name"]):
            return ""
    return None


def _execute_host(account: Account) -> str:
    return short_name(account.log.host if account.log.daemon in EXECUTE_SIDE else account.target or "")


def _nearest(account: Account, traces: list[_Trace], time: Time) -> str:
    at, host = time(account.events[0]), _execute_host(account)

    def distance(trace: _Trace) -> tuple[bool, bool, bool, float, str]:
        is_its_shadow = account.log.daemon == "shadow" and account.pid is not None and account.pid == trace.shadow_pid
        elsewhere = (account.is_run and host != trace.host, account.is_run and account.slot != trace.slot)
        return not is_its_shadow, *elsewhere, abs(at - trace.at), trace.schedd

    return min(traces, key=distance).schedd if traces else ""
