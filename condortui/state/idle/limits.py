"""Concurrency limits. No ad has them: their use is added up from the jobs, and their size is in the config alone."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.jobs.job import Job, Status
from condortui.pool.pool import Pool


class Limit(NamedTuple):
    name: str
    in_use: float
    most: int | None
    idle: int  # Jobs that ask for it.


def limits_of(jobs: Iterable[Job], pool: Pool) -> dict[str, Limit]:
    in_use: dict[str, float] = {}
    idle: Counter[str] = Counter()
    for job in jobs:
        if job.listing and job.listing.ad.concurrency_limits and job.status in (Status.RUNNING, Status.IDLE):
            for name, units in units_asked(job.listing.ad).items():
                in_use[name] = in_use.get(name, 0) + (units if job.status is Status.RUNNING else 0)
                idle[name] += job.status is Status.IDLE
    managers = pool.collectors() if in_use else []
    return {name: Limit(name, in_use[name], _most(name, managers, pool), idle[name]) for name in sorted(in_use)}


def units_asked(ad: JobAd) -> dict[str, float]:
    """From `matlab:2, db.write`."""
    asked = {}
    for word in (ad.concurrency_limits or "").lower().replace(",", " ").split():
        name, _, units = word.partition(":")
        with suppress(ValueError):
            asked[name] = float(units or 1)
    return asked


def knobs_of_limit(name: str) -> tuple[str, ...]:
    """The first that is set decides."""
    family = name.partition(".")[0].upper()
    return f"{name.upper()}_LIMIT", f"CONCURRENCY_LIMIT_DEFAULT_{family}", "CONCURRENCY_LIMIT_DEFAULT"


def _most(name: str, managers: list[str], pool: Pool) -> int | None:
    for config in filter(None, map(pool.config, managers)):
        for knob in knobs_of_limit(name):
            if config.source_of(knob, "negotiator"):
                return config.number(knob, "negotiator")
    return None
