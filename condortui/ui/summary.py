"""The header's second row on the first screen: how busy the pool is. Counters that are zero are left out."""

from collections import Counter

from condortui.pool.slot import STATES, State
from condortui.ui.lines import Span, Spans, width_of
from condortui.views.board import GLYPHS
from condortui.views.figures import Resources, Totals

_USUAL_STATES = (State.UNCLAIMED, State.CLAIMED)
_SEPARATOR = Span(" · ", "muted")


def summary(totals: Totals, slots: Counter[str], width: int) -> Spans:
    """The fullest wording that fits. Where the cores are known, they already tell how many slots are claimed."""
    cores, jobs = _cores(totals.resources), _jobs(totals)
    unusual = [state for state in STATES if state not in _USUAL_STATES]
    wordings = [
        _joined(cores, jobs, _slots(slots, list(STATES))),
        _joined(cores, jobs, _slots(slots, unusual)),
        _joined(cores, jobs),
    ]
    return next((spans for spans in wordings if width_of(spans) <= width), wordings[-1])


def _joined(*groups: Spans) -> Spans:
    spans: Spans = ()
    for group in filter(None, groups):
        spans += (_SEPARATOR if spans else Span(" "), *group)
    return spans


def _spaced(spans: list[Span], gap: str) -> Spans:
    return tuple(part for span in spans for part in (Span(gap), span))[1:]


def _cores(resources: Resources | None) -> Spans:
    if resources is None:
        return ()
    more = "" if resources.is_exact else "+"
    words = f"{resources.cores.in_use:,}/{resources.cores.total:,}{more} cores"
    if resources.gpus.total:
        words += f", {resources.gpus.in_use:,}/{resources.gpus.total:,}{more} GPUs"
    return (Span(f"{words} in use"),)


def _jobs(totals: Totals) -> Spans:
    counts = ((totals.idle, "idle", ""), (totals.running, "running", ""), (totals.held, "held", "warning"))
    spans = [Span(f"{count.text} {status}", role) for count, status, role in counts if count.seen]
    return (Span("jobs ", "muted"), *_spaced(spans, ", ")) if spans else ()


def _slots(slots: Counter[str], states: list[str]) -> Spans:
    spans = [Span(f"{GLYPHS[state]} {slots[state]:,} {state}", state.lower()) for state in states if slots[state]]
    return _spaced(spans, "  ")
