"""Long work as a generator, which yields wherever the console may stop it to answer a key.

`mapped` and what builds on it never yield for a short list, so that a small one is drawn at once.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from heapq import merge
from itertools import compress
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Steps = Generator[None, None, _Result]

_SORTED_PER_STEP = 500
_BATCH = 500


def finish(steps: Steps[_Result]) -> _Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: _Result = end.value
        return result


def batched(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    """For a loop that yields after each."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def mapped(function: Callable[[_Item], _Result], items: Sequence[_Item], per_step: int) -> Steps[list[_Result]]:
    """The items must not change meanwhile."""
    results = list(map(function, items[:per_step]))
    for start in range(per_step, len(items), per_step):
        yield
        results += map(function, items[start : start + per_step])
    return results


def filtered(test: Callable[[_Item], bool], items: Sequence[_Item], per_step: int) -> Steps[list[_Item]]:
    passes = yield from mapped(test, items, per_step)
    return list(compress(items, passes))


def in_order(items: Sequence[_Item], key: Callable[[_Item], Any], reverse: bool = False) -> Steps[list[_Item]]:
    """Gives what `sorted` would. It sorts short runs of positions, and merges them."""
    keys = yield from mapped(key, items, _SORTED_PER_STEP)
    positions = range(len(items))

    def sorted_run(start: int) -> list[int]:
        return sorted(positions[start : start + _SORTED_PER_STEP], key=keys.__getitem__, reverse=reverse)

    runs = yield from mapped(sorted_run, positions[::_SORTED_PER_STEP], per_step=1)
    merged = merge(*runs, key=keys.__getitem__, reverse=reverse)
    return (yield from mapped(lambda _: items[next(merged)], positions, _SORTED_PER_STEP))
