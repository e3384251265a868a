"""`condortui snapshot`."""

import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, NoReturn

import click

from condortui import export
from condortui.atomic import make_private, replacing
from condortui.cli.baseline import baseline_for, with_changes
from condortui.cli.options import Options, arguments_option, with_sources
from condortui.cli.output import give_up_on, tell_of_write_error
from condortui.cli.reading import complain, journal_of, read_once, require_something, silences_of
from condortui.cli.second_core import json_pieces, parsed_meanwhile
from condortui.cli.tuning import no_garbage_collection
from condortui.engine import Engine
from condortui.export import check as plugin
from condortui.journal.database import JournalFault
from condortui.journal.journal import Journal
from condortui.journal.recorder import Recorder
from condortui.model.finding import Scope
from condortui.model.intake import InputError
from condortui.model.words import one_line
from condortui.silences.covering import with_silences
from condortui.sources.hub import Hub
from condortui.views.jobs import JobName
from condortui.views.problems.problems import problems
from condortui.views.report import Report, report
from condortui.views.steps import finish
from condortui.views.times import ALWAYS
from condortui.views.unchecked import has_answers
from condortui.views.work.user_report import user_report

_WAIT_FOR_THE_JOURNAL = 2.0  # Seconds.
_MOST_PAST_PROBLEMS = 200


class _Snapshot(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With --check, a wrong option gives UNKNOWN. Click's usual status 2 would mean CRITICAL to a monitor."""
        checking = "--check" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if not checking:
                raise
            _end_as_unknown(one_line(error.format_message()))

    def invoke(self, ctx: click.Context) -> Any:
        """The same for every other failure. After an exception, Python's own status 1 would mean WARNING."""
        if not ctx.params["check"]:
            return super().invoke(ctx)
        try:
            return super().invoke(ctx)
        except InputError as error:
            _end_as_unknown(str(error))
        except Exception as error:
            _end_as_unknown(f"condortui failed with {type(error).__name__}. Run it without --check to see where")


def _end_as_unknown(why: str) -> NoReturn:
    _end_check(plugin.UNKNOWN, plugin.line(plugin.UNKNOWN, why))


def _end_check(status: int, line: str) -> NoReturn:
    """A reader that has gone wants only the status. A line that was lost is a failure, which only CRITICAL outranks."""
    try:
        click.echo(line)
    except BrokenPipeError:
        give_up_on(sys.stdout)
    except OSError as error:
        tell_of_write_error(error)
        if status != plugin.CRITICAL:
            status = plugin.UNKNOWN
    sys.exit(status)


@click.command(cls=_Snapshot)
@with_sources
@click.option(
    "--format",
    "form",
    type=click.Choice(export.FORMATS),
    help="The default follows the file name given to -o, or is text.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write to this file. It is replaced only when the report is complete.",
)
@click.option("--job", metavar="JOB", help="Show what happened to one job: 35.2, 035.002.000 or ap1#35.2.")
@click.option("--user", metavar="NAME", help="Print only a short report on this user's jobs, to send to them.")
@click.option(
    "--only",
    type=click.Choice([scope.value for scope in Scope]),
    help="Report only the problems that the admin must fix (pool), or that a job's owner must (job).",
)
@arguments_option
@click.option(
    "--anonymize", is_flag=True, help="Replace every name, address, path and word that is not HTCondor's own."
)
@click.option("--check", is_flag=True, help="Print one line, and exit with the status of a monitoring plugin (0 to 3).")
@click.option(
    "--compare",
    metavar="OLD",
    type=click.Path(readable=False, path_type=Path),
    help="Also say what has changed since this JSON snapshot or bundle.",
)
def snapshot(
    options: Options,
    form: str | None,
    output: Path | None,
    job: str | None,
    user: str | None,
    only: str | None,
    with_arguments: bool,
    anonymize: bool,
    check: bool,
    compare: Path | None,
) -> None:
    """Read the logs once and print a report."""
    if output == Path("-"):
        output = None
    if form is None:
        form = export.format_of(output) if output else "text"
    if form == "bundle" and not output and sys.stdout.isatty():
        raise InputError("a bundle cannot be shown in a terminal. Write it to a file with -o pool.tar.gz")
    if anonymize and with_arguments:
        raise InputError("--anonymize cannot be used together with --with-arguments")
    if user is not None and (form != "text" or job or anonymize or check or compare):
        raise InputError(
            "--user gives plain text, and cannot go with --format, --job, --anonymize, --check or --compare"
        )
    with no_garbage_collection():
        baseline = baseline_for(compare, options, form, anonymize) if compare else None
        engine, result = _report(options, job, form, with_arguments=with_arguments, anonymize=anonymize)
        if only:
            result = result.narrowed(Scope(only))
        if baseline:
            result = with_changes(result, baseline)
        if output or not check:
            pieces = _render(engine, result, form) if user is None else [_for_the_user(user, result)]
            _write(pieces, output, is_private=form == "bundle")
    if check:
        _end_check(*plugin.check(result))


def _report(
    options: Options, job: str | None, form: str, *, with_arguments: bool, anonymize: bool
) -> tuple[Engine, Report]:
    name = JobName(job) if job is not None else None
    plan, settings = options.resolve(with_arguments)
    keep_text = form == "bundle"
    raw_cap = inf if anonymize or keep_text else 0
    is_a_picture = form == "svg"  # It shows the event pane.
    engine = read_once(plan, settings, raw_cap, silences=silences_of(plan, settings), browsable=is_a_picture, job=name)
    require_something(engine)
    if name and not name.find(engine.pool):
        raise InputError(f"job {one_line(job or '')} is not in the logs that were read")
    today = engine.now if plan.demo else time.time()
    window, journal = options.window(today, engine.pool.latest), journal_of(plan, settings, _WAIT_FOR_THE_JOURNAL)
    result = report(engine.pool, engine.intake.label, engine.intake.mode, engine.now, window, name, today)
    result = _with_the_past(result, engine, journal) if has_answers(engine.pool) or plan.targets else result
    if not anonymize:
        return engine, result
    engine, job = _anonymized(engine, job, keep_text)
    hidden = report(engine.pool, "", engine.intake.mode, engine.now, window, JobName(job) if job else None, today)
    return engine, replace(hidden, past=result.past)


def _with_the_past(result: Report, engine: Engine, journal: Journal) -> Report:
    """Writes this snapshot to the journal, and reads what that has. A fault of the journal's changes no status."""
    recorder, (start, end) = Recorder(engine, journal), result.trend_span
    finish(recorder.recording(result.capacity))
    if recorder.fault:
        complain([recorder.fault])
        return result
    try:
        result = replace(result, past=journal.past(2 * start - end, end))
        wants_problems = result.window != ALWAYS and not result.one_job
        return (
            result.with_past_problems(journal.problems(*result.window, _MOST_PAST_PROBLEMS))
            if wants_problems
            else result
        )
    except JournalFault as fault:
        complain([str(fault)])
        return result


def _anonymized(engine: Engine, job: str | None, keep_text: bool) -> tuple[Engine, str | None]:
    """Reads the logs a second time with their names replaced, so that no real name can reach the report."""
    from condortui.export.anonymize.anonymize import Anonymizer

    anonymizer = Anonymizer(engine.pool)
    settings = replace(engine.pool.settings, zones={}, transient=())
    again = Engine(Hub("", engine.intake.mode), settings, raw_cap=inf if keep_text else 0)
    job = anonymizer.text(job) if job else None  # Before a second process goes on with its own copy of the names.
    deliveries = anonymizer.deliveries()
    for delivery in deliveries if keep_text else parsed_meanwhile(deliveries, again.parsers):
        again.accept(delivery)
    again.settle()
    again.pool.findings = with_silences(again.pool.findings, anonymizer.silences(again.pool.findings))
    return again, job


def _render(engine: Engine, result: Report, form: str) -> Iterable[bytes]:
    if form == "json":
        return (piece.encode(errors="replace") for piece in json_pieces(result))
    if form != "svg":
        return [export.render(result, form)]
    from condortui.ui.picture import first_screen  # Imported late, because only this format needs Textual.

    # The other scope is hidden by a filter, so that the picture says that there is more.
    others = [problem for problem in problems(engine.pool.findings) if result.only not in (None, problem.root.scope)]
    engine.pool.findings = result.findings + [finding for problem in others for finding in problem.findings]
    engine.silences = None  # A change to them would bring back the findings that the report left out.
    return [first_screen(engine, f"scope:{result.only}" if result.only else "").encode()]


def _for_the_user(user: str, result: Report) -> bytes:
    if not (paragraphs := user_report(user, result.pool, result.uses)):
        raise InputError(f"no job of {one_line(user)} is in the queues or the logs that were read")
    return ("\n\n".join(paragraphs) + "\n").encode(errors="replace")


def _write(pieces: Iterable[bytes], output: Path | None, *, is_private: bool) -> None:
    if output is None:
        if is_private:
            make_private(sys.stdout.buffer)
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return
    try:
        with replacing(output, is_private=is_private) as file:
            file.writelines(pieces)
    except OSError as error:
        raise InputError(one_line(f"cannot write {output}: {error.strerror}")) from None
