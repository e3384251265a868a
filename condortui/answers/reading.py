"""Turns any reply into an answer. It never raises: a reply that cannot be read becomes a failure that says why."""

import re
from collections.abc import Callable
from typing import Any

from condortui.answers.analysis import attributes_of, read_analysis
from condortui.answers.config import config_fault, host_config
from condortui.answers.job_ads import factory_ads, job_ads
from condortui.answers.pool_ads import known_hosts, pool_ads
from condortui.answers.processes import processes
from condortui.answers.progress import progress
from condortui.answers.rows import Table
from condortui.answers.start import closures
from condortui.answers.vitals import pool_vitals
from condortui.model.answer import Answer, Question, Reply, UnreadableReply
from condortui.model.condor.host_config import HostConfig
from condortui.model.words import brief

_READERS: dict[Question, Callable[[Reply], object]] = {
    Question.CLOCK: lambda reply: reply.output,
    Question.PROCESSES: processes,
    Question.CONFIG: host_config,
    Question.DAG_LOG: lambda reply: reply.output,  # The engine parses it, as it does every log.
    Question.ERROR_FILE: lambda reply: reply.output.strip(),
    Question.JOB_AD: attributes_of,
    Question.ANALYSIS: read_analysis,
    Question.PASTED_ANALYSIS: read_analysis,
}
_TABLE_READERS: dict[Question, Callable[[Table], object]] = {
    Question.COLLECTOR: pool_ads,
    Question.STARTD: pool_ads,
    Question.KNOWN_HOSTS: known_hosts,
    Question.QUEUE: job_ads,
    Question.FACTORIES: factory_ads,
    Question.HISTORY: job_ads,
    Question.PROGRESS: progress,
    Question.VITALS: pool_vitals,
    Question.START: closures,
    Question.PASTED_JOBS: job_ads,
    Question.PASTED_SLOTS: pool_ads,
}
_TIMED_OUT = 124  # The exit status of `timeout`.
_NOT_FOUND = 127
_COMPLAINT = re.compile(r"^(?:-- )?(?:error|failed)\b|permission denied", re.IGNORECASE | re.MULTILINE)


def answer_to(reply: Reply) -> Answer[Any]:
    if reply.question is Question.CONFIG and (fault := config_fault(reply)):
        return Answer(reply, HostConfig(fault=fault))
    program = reply.command.partition(" ")[0]
    only_complained = not reply.output.strip() and _COMPLAINT.search(reply.error)  # It must not read as "no jobs".
    if reply.status != 0 or only_complained:
        return Answer(reply, None, f"{program} {_how_it_failed(reply)}")
    try:
        if read_table := _TABLE_READERS.get(reply.question):
            table = Table(reply)
            return Answer(reply, read_table(table), unread=tuple(table.unread))
        return Answer(reply, _READERS[reply.question](reply))
    except UnreadableReply as error:
        return Answer(reply, None, f"{program} {error}")


def has_timed_out(reply: Reply) -> bool:
    return reply.status == _TIMED_OUT or (reply.status is None and not reply.error)


def met_only_silence(reply: Reply) -> bool:
    return has_timed_out(reply) and not reply.output


def is_missing(reply: Reply) -> bool:
    return reply.status == _NOT_FOUND


def _how_it_failed(reply: Reply) -> str:
    if has_timed_out(reply):
        return "did not answer in time"
    if is_missing(reply):
        return "is not installed, or not on the PATH"
    first_paragraph = reply.error.strip().partition("\n\n")[0]
    return f"failed: {brief(first_paragraph, 160)}" if first_paragraph else f"failed with status {reply.status}"
