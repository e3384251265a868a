"""`condortui snapshot`."""

import sys
import time
from dataclasses import replace
from math import inf
from pathlib import Path

import click

from condortui import export
from condortui.cli.options import Options, with_sources
from condortui.cli.reading import read_once, require_something
from condortui.engine import Engine
from condortui.export import check as plugin
from condortui.model.intake import InputError
from condortui.model.words import one_line
from condortui.sources.hub import Hub
from condortui.views.jobs import JobName
from condortui.views.report import Report, report


class _Snapshot(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """To a monitoring system, bad usage is UNKNOWN; status 2 would page someone."""
        checking = "--check" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if not checking:
                raise
            click.echo(plugin.line(plugin.UNKNOWN, one_line(error.format_message())))
            ctx.exit(plugin.UNKNOWN)


@click.command(cls=_Snapshot)
@with_sources
@click.option("--format", "form", type=click.Choice(export.FORMATS), help="Default: by the extension of -o, else text.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Replace this file atomically.",
)
@click.option("--job", metavar="JOB", help="Tell one job's story: 35.2, 035.002.000 or ap1#35.2.")
@click.option("--anonymize", is_flag=True, help="Replace users, hosts, domains, addresses and home paths.")
@click.option("--check", is_flag=True, help="Print one line, and exit as a monitoring plugin does.")
def snapshot(
    options: Options, form: str | None, output: Path | None, job: str | None, anonymize: bool, check: bool
) -> None:
    """Read once, report, and exit."""
    output = None if output == Path("-") else output
    form = form or (export.format_of(output) if output else "text")
    try:
        if form == "bundle" and not output and sys.stdout.isatty():
            raise InputError("a bundle is not text: name a file with -o pool.tar.gz")
        engine, told = _report(options, job, anonymize, keep_text=form == "bundle")
        if output or not check:
            _write(_picture(engine, told) if form == "svg" else export.render(told, form), output)
    except InputError as error:
        if not check:
            raise
        click.echo(plugin.line(plugin.UNKNOWN, str(error)))
        sys.exit(plugin.UNKNOWN)
    if check:
        status, line = plugin.check(told)
        click.echo(line)
        sys.exit(status)


def _report(options: Options, job: str | None, anonymize: bool, keep_text: bool) -> tuple[Engine, Report]:
    name = JobName(job) if job is not None else None
    plan, settings = options.resolve()
    engine = read_once(plan, settings, inf if anonymize or keep_text else 0)
    require_something(engine)
    if name and not name.find(engine.pool):
        raise InputError(f"job {one_line(job or '')} is not in the logs that were read")
    if anonymize:
        engine, job = _anonymized(engine, job)
        name = JobName(job) if job else None
    window = options.window(engine.now if plan.demo else time.time(), engine.pool.latest)
    return engine, report(engine.pool, engine.intake.label, engine.intake.mode, engine.now, window, name)


def _anonymized(engine: Engine, job: str | None) -> tuple[Engine, str | None]:
    from condortui.export.anonymize import Anonymizer

    anonymizer = Anonymizer(engine.pool)
    again = Engine(Hub("", engine.intake.mode), replace(engine.pool.settings, zones={}), inf)
    for delivery in anonymizer.deliveries():
        again.accept(delivery)
    again.settle()
    return again, job and anonymizer.text(job)


def _picture(engine: Engine, told: Report) -> bytes:
    from condortui.ui.picture import first_screen  # The one headless format that needs Textual.

    engine.pool.findings = told.findings
    return first_screen(engine).encode()


def _write(data: bytes, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        export.write_atomically(output, data)
    except OSError as error:
        raise InputError(one_line(f"cannot write {output}: {error.strerror}")) from None
