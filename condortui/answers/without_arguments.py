"""Takes the arguments and environments of jobs out of an answer, for whatever is to leave the screen."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from condortui.answers.reading import answer_to
from condortui.answers.rows import Row, printed_rows
from condortui.model.answer import Answer, Question, Reply
from condortui.model.jobs.arguments import ARGUMENTS_NAME, LEFT_OUT, without_arguments
from condortui.model.jobs.dag_files import naming_its_files, runs_dagman

# The config has a rule of its own. Other answers have no job's own text.
_ABOUT_JOBS = (
    Question.QUEUE,
    Question.HISTORY,
    Question.FACTORIES,
    Question.PASTED_JOBS,
    Question.DAG_LOG,
    Question.ERROR_FILE,
)
_UNDEFINED = "undefined"


def without_job_arguments(answer: Answer[Any]) -> Answer[Any]:
    if answer.lacks_arguments or (reply := _without(answer.reply)) == answer.reply:
        return answer
    return answer_to(reply)


def answer_without_arguments(reply: Reply) -> Answer[Any]:
    """A long queue takes seconds to read, so this spares it from being read twice."""
    return replace(answer_to(_without(reply)), lacks_arguments=True)


def _without(reply: Reply) -> Reply:
    if reply.question not in _ABOUT_JOBS:
        return reply
    output = _table(reply.output, reply.columns) if reply.columns else without_arguments(reply.output)
    return replace(reply, output=output)


def _table(output: str, columns: tuple[str, ...]) -> str:
    with_arguments = [index for index, column in enumerate(columns) if ARGUMENTS_NAME.fullmatch(column)]
    with_reasons = [index for index, column in enumerate(columns) if column.endswith("Reason")]
    lines = []
    for values in printed_rows(output, len(columns)):
        if len(values) != len(columns):  # All but a job's number may be arguments.
            number = values[:2] if all(map(str.isdecimal, values[:2])) else []
            lines.append("\t".join([*number, LEFT_OUT]) if "".join(values).strip() else "")
            continue
        for index in with_arguments:
            values[index] = _needed(values[index], values, columns)
        for index in with_reasons:
            values[index] = _reason(values[index])
        lines.append("\t".join(values))
    return "\n".join(lines)


def _needed(arguments: str, values: list[str], columns: tuple[str, ...]) -> str:
    if "-dag " not in arguments.lower():
        return _UNDEFINED
    row = Row(dict(zip(columns, values, strict=True)))
    if not runs_dagman(row.integer("JobUniverse"), row.text("Cmd")):
        return _UNDEFINED
    return f'"{naming_its_files(arguments[1:-1])}"'


@lru_cache(4096)
def _reason(value: str) -> str:
    if not value.startswith('"'):
        return value
    text = value[1:].removesuffix('"').replace("\n", " ")
    return value if (kept := without_arguments(text)) == text else f'"{kept}"'
