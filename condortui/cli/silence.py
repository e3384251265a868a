"""`condortui silence`."""

import os
import re
import shlex
import time

import click

from condortui import config
from condortui.cli.debug_log import debug_log_option
from condortui.cli.output import remark
from condortui.model.intake import InputError
from condortui.model.silence import Silence
from condortui.model.words import listed, one_line
from condortui.silences.file import SilenceFile
from condortui.silences.reported import Reported, recall
from condortui.views.problems.silences import parse_length, parse_reason
from condortui.views.times import full_time

_ID = re.compile(r"f[0-9a-f]{8}")
_MOST_HOSTS_NAMED = 6
_NOT_MET_YET = "It takes its problem's new id from the next report that has the problem."
_NEVER_MET = "No problem has this id, so silence the problem again when it is reported."


@click.command()
@click.argument("problem_id", metavar="[ID]", required=False)
@click.option("--for", "length", metavar="TIME", help="How long the silence lasts: 30m, 2h or 2d.")
@click.option("--reason", metavar="TEXT", help="Why. It is shown with the problem.")
@click.option("--list", "wants_list", is_flag=True, help="Print the silences that have not ended.")
@click.option("--remove", "unwanted_id", metavar="ID", help="Lift the silence of this problem.")
@click.option("--pool", metavar="NAME", help="The pool that is meant, if several have a problem with this id.")
@debug_log_option
def silence(
    problem_id: str | None,
    length: str | None,
    reason: str | None,
    wants_list: bool,
    unwanted_id: str | None,
    pool: str | None,
) -> None:
    """Silence a known problem for a time.

    ID is in the report of `condortui snapshot`, and on the problem's screen. The problem stays in view, but --check
    ignores it. It comes back when the time ends, when it gets more severe, or when it spreads to a new host.
    """
    if [problem_id is not None, wants_list, unwanted_id is not None].count(True) != 1:
        raise click.UsageError("give one of ID, --list and --remove ID")
    if problem_id is not None:
        if length is None or reason is None:
            raise click.UsageError("a silence needs --for and --reason")
        _add(_checked(problem_id), parse_length(length), parse_reason(reason), pool)
    elif length is not None or reason is not None:
        raise click.UsageError("--for and --reason do not go with --list or --remove")
    elif unwanted_id is not None:
        _remove(_checked(unwanted_id), pool)
    else:
        _list(pool)


def _add(problem_id: str, seconds: float, reason: str, pool: str | None) -> None:
    now = time.time()
    until = round(now + seconds)
    problem = _reported(problem_id, pool, now)
    new = problem.silence(until, reason) if problem else Silence(problem_id, until, reason, pool)
    SilenceFile().add(new, now)
    click.echo(f"Silenced {_described(new)}")
    if problem is None:
        remark(f"no report of the last day had {problem_id}. Check the id; the silence waits for such a problem")


def _reported(problem_id: str, pool: str | None, now: float) -> Reported | None:
    problems = [problem for problem in recall(problem_id, now) if _is_in(pool, problem)]
    if len(problems) > 1:
        problems = _without_former_names(problems)
    if len(problems) > 1:
        choices = " or ".join(f"--pool {shlex.quote(problem.pool)}" for problem in problems)
        raise InputError(f"more than one pool has a problem {problem_id}. Add {choices}")
    if not problems:
        return None
    (problem,) = problems
    if problem.id != problem_id:
        raise InputError(f"{problem_id} is a symptom. Silence its cause, {problem.id}: {problem.summary}")
    return problem


def _without_former_names(problems: list[Reported]) -> list[Reported]:
    """A pool that was given a name today has also been reported without it."""
    loaded, pools = config.load(None), {problem.pool for problem in problems}
    return [
        one
        for one in problems
        if not one.central_manager or loaded.pool_with(one.central_manager, one.pool) not in pools
    ]


def _remove(problem_id: str, pool: str | None) -> None:
    removed = SilenceFile().remove(lambda one: problem_id in (one.id, one.former_id) and _is_in(pool, one), time.time())
    if not removed:
        raise InputError(f"{problem_id} is not silenced. `condortui silence --list` shows what is")
    for one in removed:
        click.echo(f"Lifted the silence of {one.id}: {one.summary or one.reason}")


def _list(pool: str | None) -> None:
    silences = [one for one in SilenceFile().load(time.time()) if _is_in(pool, one)]
    for one in sorted(silences, key=lambda one: one.until):
        click.echo(_described(one))
    if not silences:
        click.echo("Nothing is silenced.")


def _is_in(pool: str | None, one: Silence | Reported) -> bool:
    return pool in (None, one.pool, one.central_manager)


def _checked(problem_id: str) -> str:
    if not _ID.fullmatch(problem_id):
        raise InputError(
            f"'{one_line(problem_id)}' is not a problem's id. `condortui snapshot` shows each, as f1a2b3c4d"
        )
    return problem_id


def _described(one: Silence) -> str:
    where = []
    if one.central_manager:
        where.append(f"pool {one.central_manager}")
    elif one.pool and os.path.isabs(one.pool):
        where.append(f"read with -F {one.pool}")
    elif one.pool:
        where.append(f"pool {one.pool}")
    if one.hosts:
        where.append(f"on {listed(one.hosts, _MOST_HOSTS_NAMED)}")
    problem = "not reported yet" if one.hosts is None else one.summary
    if where:
        problem += f" ({', '.join(where)})"
    if one.awaits_its_id:
        problem += f"\n  An earlier release made it. {_NEVER_MET if one.hosts is None else _NOT_MET_YET}"
    return f"{one.id} until {full_time(one.until)}: {one.reason}\n  {problem}"
