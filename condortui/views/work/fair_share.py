"""Who is due what: priorities, group quotas and concurrency limits."""

from collections import Counter

from condortui.model.jobs.job import Job, Status
from condortui.model.words import brief, duration
from condortui.pool.pool import Pool
from condortui.state.idle.limits import Limit, limits_of
from condortui.state.idle.shares import Shares
from condortui.views.steps import Steps, batched
from condortui.views.table import UNKNOWN, FigureTable, figure

_LONGEST_NAME = 20

_Submitter = tuple[str | None, str]  # A user, and a group in lower case.


def fair_share_tables(pool: Pool, now: float) -> Steps[list[FigureTable]]:
    idle: Counter[_Submitter] = Counter()
    oldest: dict[_Submitter, float] = {}
    limited: list[Job] = []
    for some in batched(list(pool.jobs.by_id.values())):
        for job in some:
            if job.listing and job.listing.ad.concurrency_limits:
                limited.append(job)
            if job.listing and job.status is Status.IDLE:
                submitter = job.owner, (job.listing.ad.accounting_group or "").lower()
                idle[submitter] += 1
                oldest[submitter] = min(job.listing.since, oldest.get(submitter, now))
        yield
    shares = Shares(pool)
    waits = {submitter: now - since for submitter, since in oldest.items()}
    return [_submitters(shares, idle, waits), _groups(shares), _limits(list(limits_of(limited, pool).values()))]


def _submitters(shares: Shares, idle: Counter[_Submitter], waits: dict[_Submitter, float]) -> FigureTable:
    rows = []
    for one in sorted((one for one in shares.all if not one.is_group), key=lambda one: one.priority or 0):
        submitter = one.user, (one.group or "").lower()
        if one.cores_used or idle[submitter]:
            names = brief(one.user, _LONGEST_NAME), brief(one.group or UNKNOWN, _LONGEST_NAME)
            figures = figure(one.priority), figure(one.factor), figure(one.share, ".0%"), figure(one.cores_used)
            rows.append(
                (*names, *figures, figure(idle[submitter]), duration(waits[submitter]) if idle[submitter] else "")
            )
    headings = ("User", "Group", "Priority", "Factor", "Share", "Cores", "Idle", "Oldest")
    note = "The lower priority wins. It is recent use times the factor, and counts only within a group."
    return FigureTable("Fair share, as of the negotiator's last cycle", "user", headings, rows, names=2, note=note)


def _groups(shares: Shares) -> FigureTable:
    rows = [
        (
            brief(one.name, _LONGEST_NAME),
            figure(one.quota, ",.4g" if (one.quota or 0) < 1000 else ",.0f"),
            figure(one.cores_used),
            figure(one.cores_wanted),
            "yes" if one.takes_surplus else "no",
        )
        for one in sorted(shares.groups, key=lambda one: (-(one.cores_used or 0), one.name))
    ]
    return FigureTable("Groups", "group", ("Group", "Quota", "Cores", "Wants", "Surplus"), rows)


def _limits(limits: list[Limit]) -> FigureTable:
    rows = [(brief(one.name, _LONGEST_NAME), f"{one.in_use:g}", figure(one.most), figure(one.idle)) for one in limits]
    return FigureTable("Concurrency limits", "limit", ("Limit", "In use", "Of", "Idle"), rows)
