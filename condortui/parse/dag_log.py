"""Reads the end of a `dagman.out` that came as an answer."""

from condortui.model.answer import Reply
from condortui.model.intake import Chunk
from condortui.model.jobs.dag import DagLog
from condortui.model.logs.event import Log
from condortui.model.logs.kinds import Kind
from condortui.model.logs.registry import DAGMAN
from condortui.parse.daemon_log import DaemonLogParser


def dag_log(reply: Reply) -> DagLog:
    """Every run of a DAG adds to the one file, so this picks the run of the job that was asked about."""
    log = Log(reply.host, reply.command, DAGMAN)
    text = reply.output.removesuffix("\n") + "\n"
    runs = [DagLog()]
    for event in DaemonLogParser(log).feed(Chunk(log.host, log.file, text, reply.at, final=True)):
        if event.kind is Kind.DAEMON_STARTED:
            runs.append(DagLog())
        runs[-1].take(event)
    number = reply.subject.rpartition("#")[2]  # The name of a host's second schedd stands before it.
    own = [run for run in runs if run.number == number]
    if own:
        return own[-1]
    return runs[-1] if runs[-1].number is None else DagLog()
