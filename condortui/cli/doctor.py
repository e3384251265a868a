"""`condortui doctor`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from condortui.cli.options import Options, with_sources
from condortui.cli.reading import answer, has_terminal, read_once
from condortui.model.intake import Prompt
from condortui.model.settings import Settings
from condortui.model.words import counted
from condortui.model.zones import offset_text
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan
from condortui.sources.targets import Target
from condortui.views.hosts import host_row, shown_hosts

if TYPE_CHECKING:
    from condortui.sources.ssh.doctor import Check

_AT_ONCE = 256


@click.command()
@with_sources
def doctor(options: Options) -> None:
    """Check that each host can be reached and read, and say why not."""
    plan, settings = options.resolve()
    passed = readable = total = 0
    for name, checks in (*_saved(plan, settings), *_over_ssh(plan, settings)):
        healthy = all(check.passed for check in checks)
        click.echo(f"{name}: {'ok' if healthy else 'FAILED'}")
        for check in checks:
            click.echo(f"  {'✔' if check.passed else '✖'} {check.step:<15}{check.detail}".rstrip())
            if check.advice:
                click.echo(f"    → {check.advice}")
        total, passed = total + 1, passed + healthy
        readable += any(check.step == "log folder" and check.passed for check in checks)
    click.echo(f"\n{passed} of {counted(total, 'host')} passed every step.")
    if not readable:
        raise SystemExit(2)


def _saved(plan: Plan, settings: Settings) -> Iterator[tuple[str, list["Check"]]]:
    from condortui.sources.ssh.doctor import Check

    engine = read_once(replace(plan, targets=[]), settings)
    for host in shown_hosts(engine.pool):
        row = host_row(host, engine.now)
        if row.status == "failed":
            yield (
                row.name,
                [
                    Check(
                        "log folder",
                        False,
                        row.error or "",
                        "Name a folder that holds HTCondor logs that you may read.",
                    )
                ],
            )
            continue
        closed = "; ".join(f"{name}: {why}" for name, why in row.unreadable.items())
        files = Check(
            "readable files",
            not closed,
            closed or counted(len(host.last), "log"),
            "Get a readable copy." * bool(closed),
        )
        clock = Check("clock", True, f"read as {offset_text(row.utc_offset)} ({row.zone_source})")
        yield row.name, [Check("log folder", True), files, clock]


def _over_ssh(plan: Plan, settings: Settings) -> Iterator[tuple[str, list["Check"]]]:
    from concurrent.futures import ThreadPoolExecutor, wait

    from condortui.sources.ssh.doctor import examine
    from condortui.sources.ssh.fleet import Fleet

    with ThreadPoolExecutor(_AT_ONCE) as threads, closing(Hub("", "live")) as hub:
        fleet = Fleet(hub, plan, settings, follow=False, interactive=has_terminal())
        targets, known = fleet.targets(), set[str]()
        while targets:
            known |= {target.host for target in targets}
            futures = {
                target: threads.submit(examine, fleet, target, settings.thresholds.clock_skew_seconds)
                for target in targets
            }
            while wait(futures.values(), 0.05).not_done:
                if isinstance(prompt := hub.take(0), Prompt):
                    answer(prompt)
            targets = []
            for target, future in futures.items():
                checks, found = future.result()
                yield target.name, checks
                targets += [
                    Target(host, host, target.user)
                    for host in found
                    if fleet.admits(host) and fleet.is_new(host, known)
                ]
