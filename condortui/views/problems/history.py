"""When a problem of the journal began and ended, in words."""

from condortui.model.past import PastProblem
from condortui.model.words import length_of_time
from condortui.views.times import day_and_time, time_of_day

_UNWATCHED = 900  # Seconds without a look, after which we no longer say when it ended, or that it goes on.


def when(problem: PastProblem, now: float) -> str:
    opened, last_open = day_and_time(problem.opened), day_and_time(problem.last_open)
    if problem.resolved is None:
        if now - problem.last_open > _UNWATCHED:
            return f"From {opened}. It was still open at {last_open}, and nothing has seen it since."
        return f"From {opened}, and still open after {length_of_time(now - problem.opened)}."
    if problem.resolved - problem.last_open > _UNWATCHED:
        return (
            f"From {opened}. It ended while nothing watched, between {last_open} and {day_and_time(problem.resolved)}."
        )
    end = day_and_time(problem.resolved)
    end = time_of_day(problem.resolved) if end.split()[0] == opened.split()[0] else end
    return f"From {opened} to {end}: {length_of_time(problem.resolved - problem.opened)}."


def length_of(problem: PastProblem) -> tuple[float, bool]:
    """In seconds, and whether it may have lasted longer."""
    if problem.resolved is None or problem.resolved - problem.last_open > _UNWATCHED:
        return problem.last_open - problem.opened, True
    return problem.resolved - problem.opened, False
