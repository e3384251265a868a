"""A command that is run on a host to ask how things are. All only read. docs/reference/ssh.md lists them.

A daemon is asked only from its own host, because a query from elsewhere may fail and land in the logs that we diagnose.
Each query stands beside the code that reads its reply.
"""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from condortui.model.answer import Question


class Query(NamedTuple):
    question: Question
    shown: str  # The command as a person would type it.
    script: str  # What `sh` runs. $T limits a command's time.
    columns: tuple[str, ...] = ()
    subject: str = ""
    left_out: tuple[str, ...] = ()  # Words that are taken out of what it prints, before anything keeps that.
    tries: int = 1  # How often it is sent, for as long as it meets only silence.


def ads_query(
    question: Question, shown: str, options: str, columns: tuple[str, ...], expressions: Mapping[str, str]
) -> Query:
    """With `-af:Vt` each ad starts a line, with tabs between its values and with its strings quoted.

    A column is an attribute, unless `expressions` has its name.
    """
    wanted = shlex.join(expressions.get(column, column) for column in columns)
    return Query(question, shown, f"$T {shown} {options} -af:Vt {wanted}", columns)
