"""The header's second row on the first screen: how busy the pool is. Counters that are zero are left out."""

from collections import Counter

from condortui.model.words import counted
from condortui.pool.hosts.slot import STATES, State
from condortui.state.cores.rows import Share
from condortui.ui.widgets.lines import Spans, TextSpan, width_of
from condortui.views.slots.board import GLYPHS
from condortui.views.slots.figures import Resources, Totals, word_for_free

_USUAL_STATES = (State.UNCLAIMED, State.CLAIMED)
_SEPARATOR = TextSpan(" · ", "muted")


def summary(totals: Totals, slots: Counter[str], width: int) -> Spans:
    """The fullest wording that fits.

    Where the cores are known they stand in for the usual states, since one Unclaimed slot may have 1 core or 100.
    """
    resources, jobs = totals.resources, _jobs(totals)
    unusual = [state for state in STATES if state not in _USUAL_STATES]
    cores, gpus, down = _cores(resources, with_use=True), _gpus(resources), _down(resources)
    wordings = [
        _joined(cores, gpus, down, jobs, _slots(slots, unusual if resources else list(STATES))),
        _joined(cores, gpus, down, jobs, _slots(slots, unusual)),
        _joined(cores, gpus, down, jobs),
        _joined(_cores(resources, with_use=False), gpus, down, jobs),
    ]
    return next((spans for spans in wordings if width_of(spans) <= width), wordings[-1])


def _joined(*groups: Spans) -> Spans:
    spans: Spans = ()
    for group in filter(None, groups):
        spans += (_SEPARATOR if spans else TextSpan(" "), *group)
    return spans


def _spaced(spans: list[TextSpan], gap: str) -> Spans:
    return tuple(part for span in spans for part in (TextSpan(gap), span))[1:]


def _cores(resources: Resources | None, with_use: bool) -> Spans:
    """`0/10 cores free, 2 in use, 8 drained`."""
    if resources is None:
        return ()
    cores = resources.cores
    spans = [TextSpan(_free(cores, "cores", resources))]
    if with_use and cores.in_use:
        spans.append(TextSpan(f"{cores.in_use:,} in use"))
    return _spaced([*spans, *(TextSpan(words, "warning") for words in cores.unusable_words)], ", ")


def _gpus(resources: Resources | None) -> Spans:
    return (TextSpan(_free(resources.gpus, "GPUs", resources)),) if resources and resources.gpus.total else ()


def _free(share: Share, noun: str, resources: Resources) -> str:
    return (
        f"{share.free:,}/{share.total:,}{'' if resources.is_exact else '+'} {noun} {word_for_free(resources.is_past)}"
    )


def _down(resources: Resources | None) -> Spans:
    if resources is None or not resources.hosts_down:
        return ()
    return (TextSpan(f"{counted(len(resources.hosts_down), 'host')} down", "error"),)


def _jobs(totals: Totals) -> Spans:
    counts = ((totals.idle, "idle", ""), (totals.running, "running", ""), (totals.held, "held", "warning"))
    spans = [TextSpan(f"{count.text} {status}", role) for count, status, role in counts if count.seen]
    return (TextSpan("jobs ", "muted"), *_spaced(spans, ", ")) if spans else ()


def _slots(slots: Counter[str], states: list[str]) -> Spans:
    spans = [TextSpan(f"{GLYPHS[state]} {slots[state]:,} {state}", state.lower()) for state in states if slots[state]]
    return _spaced(spans, "  ")
