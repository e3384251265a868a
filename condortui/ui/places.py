"""Where Enter can lead. Screens name places, and only the app makes screens, so none imports another."""

from typing import NamedTuple

from condortui.model.logs.event import Event


class AtProblem(NamedTuple):
    finding: str


class AtJob(NamedTuple):
    job: str
    run: int | None = None


class AtSlot(NamedTuple):
    host: str
    slot: str


class AtHost(NamedTuple):
    host: str


class AtLine(NamedTuple):
    host: str
    file: str
    event: Event | None = None  # None means the end of the log.


class AtJobs(NamedTuple):
    only: str = ""  # A filter expression.


Place = AtProblem | AtJob | AtSlot | AtHost | AtLine | AtJobs


def line_of(event: Event) -> AtLine:
    return AtLine(event.log.host, event.log.file, event)
