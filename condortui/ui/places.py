"""Where Enter can lead. Screens name places, and only the app makes screens, so none imports another."""

from typing import NamedTuple

from condortui.model.jobs.batch import Batch
from condortui.model.logs.event import Event
from condortui.model.past import PastProblem
from condortui.views.events.filters import exactly


class AtProblem(NamedTuple):
    finding: str
    past: PastProblem | None = None  # Set for one that is told as the journal has it.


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


class AtUser(NamedTuple):
    user: str


Place = AtProblem | AtJob | AtSlot | AtHost | AtLine | AtJobs | AtUser


def jobs_of(batch: Batch) -> AtJobs:
    names = {"batch": batch.name, "user": batch.owner, "schedd": batch.schedd and batch.schedd.rpartition("@")[2]}
    return AtJobs(" ".join(exactly(field, name) for field, name in names.items() if name))


def line_of(event: Event) -> AtLine:
    return AtLine(event.log.host, event.log.file, event)
