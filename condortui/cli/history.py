"""`condortui history`."""

import os
import sys
import time
from pathlib import Path

import click

from condortui import config
from condortui.cli.debug_log import debug_log_option
from condortui.cli.output import remark
from condortui.export import history as export
from condortui.journal.journal import Journal
from condortui.journal.names import path_of, pools_with_journals
from condortui.model.intake import InputError
from condortui.model.past import PastProblem
from condortui.model.silence import Silence
from condortui.model.words import listed, one_line
from condortui.silences.covering import with_silences
from condortui.silences.file import SilenceFile
from condortui.views.times import parse_when

_MOST_POOLS_NAMED = 10


@click.command()
@click.option("--pool", metavar="NAME", help="Its name in the config file, or else the first host that was named.")
@click.option("-F", "--ssh-config", metavar="FILE", help="The pool that was read with this SSH config file.")
@click.option(
    "--since", metavar="WHEN", default="7d", show_default=True, help="15m, 2d, yesterday, 11:42 or an ISO time."
)
@click.option("--until", metavar="WHEN", default="0s", help="Written like --since.")
@click.option(
    "--format", "form", type=click.Choice(export.FORMATS), default="text", help="markdown is a handover note."
)
@click.option(
    "--config", "config_file", metavar="FILE", type=click.Path(path_type=Path), help="Use this condortui config file."
)
@debug_log_option
def history(
    pool: str | None, ssh_config: str | None, since: str, until: str, form: str, config_file: Path | None
) -> None:
    """Print past problems and trends, from the journal.

    The console, watch and snapshots of live hosts all write to it. This command connects to no host.
    """
    if pool and ssh_config:
        raise click.UsageError("give --pool or -F, not both")
    now = time.time()
    start, end = parse_when(since, now, now), parse_when(until, now, now)
    if start > end:
        raise InputError("--since is after --until")
    loaded = config.load(config_file)
    name = _chosen(os.path.abspath(ssh_config) if ssh_config else pool or loaded.default_pool)
    journal = Journal(path_of(name))
    # A pool that goes only by its first host shares its silences with all others that have no name.
    silences = _silences_of(name if name in loaded.pools or os.path.isabs(name) else "", now)
    problems = [_marked(problem, silences) for problem in journal.problems(start, end)]
    told = export.History(one_line(name), start, end, now, problems, journal.past(2 * start - end, end))
    sys.stdout.buffer.write(export.render(told, form).encode(errors="replace"))
    sys.stdout.buffer.flush()


def _silences_of(pool: str, now: float) -> list[Silence]:
    try:
        return [one for one in SilenceFile().load(now) if one.pool == pool]
    except InputError as error:
        remark(f"silences are left out: {error}")
        return []


def _marked(problem: PastProblem, silences: list[Silence]) -> PastProblem:
    """Whoever takes over has to know why an open problem pages nobody."""
    if not problem.finding.active:
        return problem
    (finding,) = with_silences([problem.finding], silences)
    return problem._replace(finding=finding)


def _chosen(asked: str | None) -> str:
    if asked and path_of(asked).exists():
        return asked
    names = pools_with_journals()
    if not asked and len(names) == 1:
        return names[0]
    if not names:
        raise InputError("there is no journal yet. The console, watch and snapshots of live hosts write one")
    choices = listed((f"-F {name}" if os.path.isabs(name) else f"--pool {name}" for name in names), _MOST_POOLS_NAMED)
    problem = f"there is no journal of {asked}" if asked else "several pools have a journal"
    raise InputError(one_line(f"{problem}. The choices are {choices}"))
