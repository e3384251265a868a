"""Writes what was found in a paste as the replies that a host would have given."""

import re
from collections.abc import Iterable, Iterator

from condortui.answers.analysis import WITNESS, Column
from condortui.answers.job_ads import queue_query
from condortui.answers.pool_ads import collector_query
from condortui.model.answer import Question, Reply
from condortui.model.condor.analysis import UNKNOWN_START
from condortui.model.condor.expressions import as_a_string, references_in
from condortui.model.intake import Chunk
from condortui.parse.printed.pasted_text import Ad, MatchCounts, Paste
from condortui.parse.printed.witnesses import witnesses

_LITERAL = re.compile(r"-?\d{1,18}(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false")
_UNDEFINED = "undefined"
_TIMES = ("enteredcurrentstatus", "qdate")
_LATEST_INSTANT = 1e10


def replies_of(paste: Paste, file: Chunk) -> Iterator[Reply]:
    """They are the pasted file's own, so that they meet its log lines, unless they come from several schedds."""
    schedds = dict.fromkeys(schedd for schedd, _ in paste.jobs) or dict.fromkeys([""] if paste.has_a_queue else [])
    at = paste.at or max((_instant(ad.get(name, "")) for ad in paste.jobs.values() for name in _TIMES), default=0.0)
    for schedd in schedds:
        host = schedd if schedd and len(schedds.keys() - {""}) > 1 else file.host
        ads = (_as_asked(ad) for (own, _), ad in paste.jobs.items() if own == schedd)
        yield _reply(host, Question.PASTED_JOBS, "condor_q", at, queue_query().columns, ads, f"{file.file} {schedd}")
        for (own, number), counts in paste.counts.items():
            if own == schedd and (rows := _analysis(counts, paste.jobs[own, number])):
                columns, subject = tuple(rows[0]), number
                ads = ({name.lower(): value for name, value in row.items()} for row in rows)
                yield _reply(host, Question.PASTED_ANALYSIS, "condor_q -better-analyze", at, columns, ads, subject)
    if paste.slots:
        columns = collector_query().columns
        yield _reply(file.host, Question.PASTED_SLOTS, "condor_status", paste.at, columns, paste.slots, file.file)


def _reply(
    host: str, question: Question, command: str, at: float, columns: tuple[str, ...], ads: Iterable[Ad], subject: str
) -> Reply:
    """Only these columns are kept, so a job's environment goes no further."""
    rows = ("\t".join(_literal(ad.get(column.lower(), "")) for column in columns) for ad in ads)
    return Reply(host, question, command, at, "\n".join(rows), columns=columns, subject=subject.strip())


def _literal(value: str) -> str:
    """Nothing is evaluated here, so an expression has no value."""
    if value.startswith('"'):
        text = " ".join(value[1:].removesuffix('"').split())
        return as_a_string(text.replace('\\"', '"').rstrip("\\"))
    return value if _LITERAL.fullmatch(value) else _UNDEFINED


def _instant(value: str) -> float:
    return float(value) if _LITERAL.fullmatch(value) and value[0].isdigit() and float(value) < _LATEST_INSTANT else 0.0


def _as_asked(ad: Ad) -> Ad:
    return ad | {"requirements": as_a_string(ad["requirements"].replace("\\", "\\\\"))} if "requirements" in ad else ad


def _analysis(counts: MatchCounts, job: Ad) -> list[dict[str, str]]:
    found = witnesses(counts, job.get("requirements", ""))
    clauses = [one.unmet for one in found if one.unmet]
    names = [reference.name for clause in clauses for reference in references_in(clause)]
    values = {
        Column.JOB_VALUE + name: job[name.lower()] for name in names if _LITERAL.fullmatch(job.get(name.lower(), ""))
    }
    return [
        {
            WITNESS: as_a_string(str(index)),
            "State": as_a_string("Unclaimed"),
            "Start": as_a_string(UNKNOWN_START),
            "Accepts": str(one.accepts).lower(),
            "Counted": str(counts.slots) if counts.slots is not None else _UNDEFINED,
            **{Column.CLAUSE + clause: str(clause != one.unmet).lower() for clause in clauses},
            **values,
        }
        for index, one in enumerate(found)
    ]
