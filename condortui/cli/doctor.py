"""`condortui doctor`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import click

from condortui.cli.exits import Exit
from condortui.cli.options import Options, with_sources
from condortui.cli.reading import answer, has_terminal, read_once
from condortui.model.intake import Prompt
from condortui.model.settings import Settings
from condortui.model.words import counted
from condortui.model.zones import offset_text
from condortui.pool.host import HostStatus
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan
from condortui.sources.ssh.connection import Check, Step
from condortui.sources.targets import Target
from condortui.views.hosts import host_row, shown_hosts

_HOSTS_AT_ONCE = 256
_CHECK_FOR_PROMPTS_EVERY = 0.05  # Seconds.
_STEP_WIDTH = max(len(step) for step in Step) + 1


class _Result(NamedTuple):
    host: str
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def has_logs(self) -> bool:
        return any(check.step == Step.LOG_FOLDER and check.passed for check in self.checks)


@click.command()
@with_sources
def doctor(options: Options) -> None:
    """Check that each host can be read, and say what to change."""
    plan, settings = options.resolve()
    results = [*_check_saved_logs(plan, settings), *_check_ssh_hosts(plan, settings)]
    for result in results:
        _print(result)
    passed = [result for result in results if result.passed]
    click.echo(f"\n{len(passed)} of {counted(len(results), 'host')} passed every step.")
    if not any(result.has_logs for result in results):
        raise SystemExit(Exit.BAD_INPUT.value)


def _print(result: _Result) -> None:
    click.echo(f"{result.host}: {'ok' if result.passed else 'FAILED'}")
    for check in result.checks:
        mark = "✔" if check.passed else "✖"
        click.echo(f"  {mark} {check.step:<{_STEP_WIDTH}}{check.detail}".rstrip())
        if check.advice:
            click.echo(f"    → {check.advice}")


def _check_saved_logs(plan: Plan, settings: Settings) -> Iterator[_Result]:
    engine = read_once(replace(plan, targets=[]), settings)
    for host in shown_hosts(engine.pool):
        row = host_row(host, engine.now)
        if row.status == HostStatus.FAILED:
            advice = "Give a folder that has HTCondor logs, and check that your user can read them."
            yield _Result(row.name, [Check(Step.LOG_FOLDER, False, row.error or "", advice)])
            continue
        if row.unreadable:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in row.unreadable.items())
            files = Check(Step.READABLE_FILES, False, reasons, "Get a copy of these files that you can read.")
        else:
            files = Check(Step.READABLE_FILES, True, counted(len(host.last), "log"))
        clock = Check(Step.CLOCK, True, f"times are read as {offset_text(row.utc_offset)} ({row.zone_source})")
        yield _Result(row.name, [Check(Step.LOG_FOLDER, True), files, clock])


def _check_ssh_hosts(plan: Plan, settings: Settings) -> Iterator[_Result]:
    """Checks the named hosts together, and then the hosts that were discovered through them."""
    # Imported late, so that the other commands start quickly.
    from concurrent.futures import ThreadPoolExecutor, wait

    from condortui.sources.ssh.doctor import examine
    from condortui.sources.ssh.fleet import Fleet

    most_skew = settings.thresholds.clock_skew_seconds
    with ThreadPoolExecutor(_HOSTS_AT_ONCE) as threads, closing(Hub("", "live")) as hub:
        fleet = Fleet(hub, plan, settings, follow=False, interactive=has_terminal())
        targets = fleet.targets()
        known: set[str] = set()
        while targets:
            known.update(target.host for target in targets)
            futures = {target: threads.submit(examine, fleet, target, most_skew) for target in targets}
            while wait(futures.values(), _CHECK_FOR_PROMPTS_EVERY).not_done:
                delivery = hub.take(0)
                if isinstance(delivery, Prompt):
                    answer(delivery)
            targets = []
            for target, future in futures.items():
                examination = future.result()
                yield _Result(target.name, examination.checks)
                for host in examination.pool_hosts:
                    if fleet.may_discover(host) and fleet.is_new(host, known):
                        targets.append(Target(host, host, target.user))
