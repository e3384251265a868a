"""The vital signs of a host's daemons, in words."""

from collections import defaultdict

from condortui.model.condor.vitals import Vital
from condortui.model.words import duration, length_of_time
from condortui.pool.pool import Pool
from condortui.state.daemons.vitals import Vitals, vital_signs
from condortui.views.labels import Labels
from condortui.views.table import FigureTable


def vitals_by_host(pool: Pool) -> dict[str | None, list[Vitals]]:
    by_host = defaultdict(list)
    for vitals in vital_signs(pool):
        by_host[vitals.host].append(vitals)
    return dict(by_host)


def vitals_table(by_host: dict[str | None, list[Vitals]], labels: Labels, now: float) -> FigureTable:
    """The busiest first."""
    daemons = sorted(
        (one for some in by_host.values() for one in some), key=lambda one: -one.figures.get(Vital.DUTY_CYCLE, 0)
    )
    rows = [(one.daemon, labels.host(one.host or ""), duration(now - one.as_of)) for one in daemons]
    return FigureTable(
        "Daemons", "daemon", ("Daemon", "Host", "Age"), rows, 2, [_figures_in_words(one) for one in daemons]
    )


def vitals_in_words(vitals: Vitals, now: float) -> str:
    return f"{_figures_in_words(vitals)} ({length_of_time(now - vitals.as_of)} ago)"


def _figures_in_words(vitals: Vitals) -> str:
    figures, parts = vitals.figures, []
    if Vital.DUTY_CYCLE in figures:
        parts.append(f"busy {figures[Vital.DUTY_CYCLE]:.0%} of the time")
    if Vital.CYCLE_SECONDS in figures:
        parts.append(f"its last cycle took {length_of_time(figures[Vital.CYCLE_SECONDS])}")
    if Vital.LOST_UPDATES in figures:
        parts.append(f"{figures[Vital.LOST_UPDATES]:.0%} of updates lost")
    if Vital.SHADOWS in figures and Vital.MAX_JOBS_RUNNING in figures:
        parts.append(f"{figures[Vital.SHADOWS]:,.0f} running of at most {figures[Vital.MAX_JOBS_RUNNING]:,.0f}")
    if Vital.TRANSFERS in figures and Vital.TRANSFERS_WAITING in figures:
        parts.append(f"{figures[Vital.TRANSFERS]:,.0f} transferring, {figures[Vital.TRANSFERS_WAITING]:,.0f} queued")
    return ", ".join(parts) or "no figures"
