"""How a job's own program ended."""

from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus, Signal, signal_name
from condortui.model.jobs.job import Ending, Job, Run, Status
from condortui.model.logs.kinds import Kind

_CANNOT_RUN = 126
_NOT_FOUND = 127
_SIGNAL_BASE = 128  # A shell exits with this plus the number of the signal that killed its command.
_LAST_SIGNAL = 31

_SIGNAL_MEANINGS: dict[str, str] = {
    Signal.ILL: "the CPU lacks an instruction that the program uses",
    Signal.KILL: "something killed it, often the kernel when memory runs out",
    Signal.SEGV: "the program crashed, as it may with a wrong version of a library",
}


class Exit(NamedTuple):
    """It has a status or a signal, never both."""

    status: int | None = None
    signal: int | None = None

    @property
    def failed(self) -> bool:
        return self.status != 0

    @property
    def words(self) -> str:
        """As in "status 127", or "signal 11 (SIGSEGV)"."""
        return f"status {self.status}" if self.signal is None else signal_name(str(self.signal))

    @property
    def meaning(self) -> str:
        """A sentence, or nothing where only the program's author knows."""
        if self.status == _NOT_FOUND:
            return "Status 127 usually means that a command or a shared library was not found."
        if self.status == _CANNOT_RUN:
            return "Status 126 usually means that a command was found, but may not or cannot be run."
        if self.status and _SIGNAL_BASE < self.status <= _SIGNAL_BASE + _LAST_SIGNAL:
            signal = signal_name(str(self.status - _SIGNAL_BASE))
            return f"Status {self.status} from a shell means that its command was killed by {signal}."
        if meaning := _SIGNAL_MEANINGS.get(str(self.signal)):
            return f"That signal usually means that {meaning}."
        return ""


def exit_of_run(run: Run) -> Exit | None:
    """None if the program did not end by itself, or no line says how."""
    if run.ending not in (Ending.COMPLETED, Ending.REQUEUED):
        return None
    for event in run.events(Kind.JOB_TERMINATED, Kind.JOB_REQUEUED) + run.last_exits:
        if "signal" in event.fields:
            return Exit(signal=int(event.fields["signal"]))
        if "exit" in event.fields:
            return Exit(status=int(event.fields["exit"]))
    return None


def exit_of_job(job: Job) -> Exit | None:
    """None unless it has completed, and something says how."""
    if job.status is not Status.COMPLETED:
        return None
    if job.listing and job.listing.ad.status is JobStatus.COMPLETED and (how := exit_of_ad(job.listing.ad)):
        return how
    if job.runs and (how := exit_of_run(job.runs[-1])):
        return how
    ends = job.queue_events(Kind.DAG_ENDED)
    return Exit(status=int(ends[-1].fields["status"])) if ends else None


def has_failed(job: Job) -> bool:
    """Whether it ran to its end, but its program exited on a signal or with a status other than that of success."""
    how, success = exit_of_job(job), job.listing.ad.success_code if job.listing else None
    return how is not None and how.status != (success or 0)


def exit_of_ad(ad: JobAd) -> Exit | None:
    if ad.exit_signal:
        return Exit(signal=ad.exit_signal)
    return None if ad.exit_code is None else Exit(status=ad.exit_code)
