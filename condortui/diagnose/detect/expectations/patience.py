"""Waits for a measure to stay bad before it is a problem, and to stay good before that is over."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeVar

from condortui.state.measured import Measured

AnyMeasured = TypeVar("AnyMeasured", bound=Measured)


@dataclass
class _Bad:
    measured: Any
    not_before: float | None  # When we last saw it good, if we ever did.
    first_seen: float
    first_answer: float
    last_seen: float = 0.0
    is_overdue: bool = False


@dataclass
class _Watch:
    sampled_at: float | None = None
    sampled_before: float | None = None
    bad: dict[Hashable, _Bad] = field(default_factory=dict)


class Patience:
    """HTCondor often says since when a thing is so. If it does not, and we never saw it otherwise, it counts as old."""

    def __init__(self) -> None:
        self._watches: dict[Hashable, _Watch] = {}

    def overdue(
        self,
        name: Hashable,
        bad: Iterable[AnyMeasured],
        sampled_at: float | None,
        now: float,
        waits: tuple[float, float],
    ) -> Iterator[tuple[AnyMeasured, float | None, float]]:
        """Each with when it began, if that is known, and when an answer first had it.

        `waits` are the seconds before it opens, and before it ends.
        """
        watch = self._watches.setdefault(name, _Watch())
        if sampled_at is not None and sampled_at > (watch.sampled_at or -inf):
            watch.sampled_before, watch.sampled_at = watch.sampled_at, sampled_at
        to_open, to_end = waits
        known, watch.bad = watch.bad, {}
        for measured in bad:
            key = measured.host, measured.subject, measured.part
            last_good = None if measured.is_first else watch.sampled_before
            one = watch.bad[key] = known.pop(key, _Bad(measured, last_good, now, measured.excerpt.at))
            one.measured, one.last_seen = measured, now
            # It may have turned bad only just before we saw that.
            since = measured.since or (one.first_seen if one.not_before else None)
            # One bad answer proves no more by growing old, so a later one has to bear it out.
            until = now if measured.since or not to_open else min(now, measured.excerpt.at)
            one.is_overdue = one.is_overdue or since is None or until - since >= to_open
        if watch.sampled_before is not None:
            watch.bad |= {key: one for key, one in known.items() if one.is_overdue and now - one.last_seen < to_end}
        for one in watch.bad.values():
            if one.is_overdue:
                yield one.measured, one.measured.since or one.not_before, one.first_answer
