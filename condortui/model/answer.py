"""What a host said when it was asked."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value", covariant=True)


class Question(StrEnum):
    """The values are stored in bundles."""

    CLOCK = "clock"
    PROCESSES = "processes"
    CONFIG = "config"
    COLLECTOR = "collector"
    STARTD = "startd"
    QUEUE = "queue"
    FACTORIES = "factories"
    HISTORY = "history"
    PROGRESS = "progress"
    VITALS = "vitals"
    START = "start"
    ERROR_FILE = "error file"
    JOB_AD = "job ad"  # Only ever passed on to an analysis, and never kept.
    ANALYSIS = "analysis"
    DAG_LOG = "dag log"
    KNOWN_HOSTS = "known hosts"  # We answer this one ourselves, from what the collector said on earlier days.
    # Nobody was asked these. Someone pasted a tool's output, which may be of any part of the queue or the pool.
    PASTED_JOBS = "pasted jobs"
    PASTED_SLOTS = "pasted slots"
    PASTED_ANALYSIS = "pasted analysis"

    @property
    def subject(self) -> str:
        """What could not be checked, if it fails."""
        return _SUBJECTS[self]

    @property
    def daemon(self) -> str | None:
        """The daemon that has to be up to answer."""
        return _DAEMONS.get(self)


_SUBJECTS = {
    Question.CLOCK: "the clock",
    Question.PROCESSES: "which daemons run",
    Question.CONFIG: "the config",
    Question.COLLECTOR: "the collector's ads",
    Question.STARTD: "the startd's slots",
    Question.QUEUE: "the job queue",
    Question.FACTORIES: "the job factories",
    Question.HISTORY: "the job history",
    Question.PROGRESS: "the progress of running jobs",
    Question.VITALS: "the daemons' vital signs and the users' priorities",
    Question.START: "why START is false",
    Question.ERROR_FILE: "a failed job's error file",
    Question.JOB_AD: "an idle job",
    Question.ANALYSIS: "why jobs are idle",
    Question.DAG_LOG: "a failed DAG's log",
    Question.KNOWN_HOSTS: "which hosts were in the pool before",
    Question.PASTED_JOBS: "the pasted jobs",
    Question.PASTED_SLOTS: "the pasted slots",
    Question.PASTED_ANALYSIS: "the pasted analysis",
}
PASTED = (Question.PASTED_JOBS, Question.PASTED_SLOTS, Question.PASTED_ANALYSIS)
OF_A_SCHEDD = (Question.QUEUE, Question.HISTORY, Question.FACTORIES, Question.PROGRESS)
"""Each of a host's schedds is asked these. The subject is its name, or empty for the usual one."""

_DAEMONS = {
    Question.COLLECTOR: "collector",
    Question.ANALYSIS: "collector",
    Question.VITALS: "collector",
    Question.START: "collector",
    Question.STARTD: "startd",
    Question.PROGRESS: "schedd",
    Question.QUEUE: "schedd",
    Question.FACTORIES: "schedd",
}


@dataclass(frozen=True, slots=True)
class Reply:
    """One command and what came back, as masked text. This is what a bundle keeps."""

    host: str
    question: Question
    command: str  # As a person would type it. Long lists of attributes are left out.
    at: float  # When it was asked, by our clock. What it says was true no earlier than this.
    output: str = ""
    error: str = ""  # What it printed on standard error, or why nothing came back.
    status: int | None = 0  # Its exit status; None if it did not finish.
    seconds: float = 0.0
    columns: tuple[str, ...] = ()  # The attribute in each column, if the output is ads.
    subject: str = ""  # What it is about, where one host is asked the same question about several things.


@dataclass(frozen=True, slots=True)
class Answer(Generic[Value]):
    """A reply, and what it means. It has a value or a failure, never both: "could not ask" is not "nothing there"."""

    reply: Reply
    value: Value | None
    failure: str | None = None
    unread: tuple[str, ...] = ()  # Rows of ads that the value lacks, because they could not be read.
    lacks_arguments: bool = False  # Those of jobs have been taken out already.

    @property
    def host(self) -> str:
        return self.reply.host

    @property
    def at(self) -> float:
        return self.reply.at

    def excerpt(self, text: str) -> "Excerpt":
        return Excerpt(self.reply.host, self.reply.command, self.reply.at, text)


class Excerpt(NamedTuple):
    """The part of an answer that is evidence for a finding."""

    host: str
    command: str
    at: float
    text: str
    is_a_line: bool = False  # The journal keeps a log's line so, with the log's name for a command.


class UnreadableReply(Exception):
    """A command failed or printed something that it should not. The message says what, in a few words."""
