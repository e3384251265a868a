"""`condortui doctor`."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import click

from condortui.cli.exits import ExitStatus
from condortui.cli.options import Options, with_sources
from condortui.cli.output import remark
from condortui.cli.reading import answer, has_terminal, read_once
from condortui.engine import Engine
from condortui.model.intake import Chunk, HostReport, Prompt
from condortui.model.logs.zones import offset_text
from condortui.model.settings import Settings
from condortui.model.words import counted
from condortui.pool.hosts.host import HostStatus
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan
from condortui.sources.ssh.namesakes import new_hosts
from condortui.sources.ssh.transport.connection import Check, ConnectionStep
from condortui.sources.targets import Target
from condortui.views.hosts import host_row, shown_hosts

_HOSTS_AT_ONCE = 256
_EXECUTE_HOSTS_TRIED = 3  # Of a big pool.
_CHECK_FOR_PROMPTS_EVERY = 0.05  # Seconds.
_LOOK_AT_THEM = "Look at the end of these files, and check that HTCondor writes them."
_STEP_WIDTH = max(len(step) for step in ConnectionStep) + 1


class _Result(NamedTuple):
    host: str
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def has_logs(self) -> bool:
        return any(check.step == ConnectionStep.LOG_FOLDER and check.passed for check in self.checks)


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
        raise SystemExit(ExitStatus.BAD_INPUT.value)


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
            yield _Result(row.name, [Check(ConnectionStep.LOG_FOLDER, False, row.error or "", advice)])
            continue
        if row.unreadable:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in row.unreadable.items())
            advice = "Get a copy of these files that is whole, as HTCondor wrote it, and that you can read."
            files = Check(ConnectionStep.READABLE_FILES, False, reasons, advice)
        else:
            files = Check(ConnectionStep.READABLE_FILES, True, counted(len(host.last), "log"))
        clock = Check(
            ConnectionStep.CLOCK, True, f"times are read as {offset_text(row.utc_offset)} ({row.zone_source})"
        )
        yield _Result(row.name, [Check(ConnectionStep.LOG_FOLDER, True), files, clock])


def _check_ssh_hosts(plan: Plan, settings: Settings) -> Iterator[_Result]:
    """Checks the named hosts together, and then the hosts that were discovered through them."""
    # Imported late, so that the other commands start quickly.
    from concurrent.futures import ThreadPoolExecutor, wait

    from condortui.sources.ssh.doctor import examine
    from condortui.sources.ssh.fleet import Fleet

    most_skew = settings.thresholds.clock_skew_seconds
    with closing(Hub("", "live")) as hub:
        threads = ThreadPoolExecutor(_HOSTS_AT_ONCE)
        hub.on_close(partial(threads.shutdown, wait=False, cancel_futures=True))  # After a signal, wait for no host.
        fleet = Fleet(hub, plan, settings, follow=False, interactive=has_terminal())
        targets = fleet.targets()
        known: dict[str, str | None] = {}  # Each host's full name.
        while targets:
            futures = {target: threads.submit(examine, fleet, target, most_skew) for target in targets}
            while wait(futures.values(), _CHECK_FOR_PROMPTS_EVERY).not_done:
                delivery = hub.take(0)
                if isinstance(delivery, Prompt):
                    answer(delivery)
            examinations = {target: future.result() for target, future in futures.items()}
            known |= {target.host: examination.full_name for target, examination in examinations.items()}
            targets = []
            for target, examination in examinations.items():
                yield _Result(target.name, _with_understanding(examination.checks, examination.sample, settings))
                hosts = list(filter(fleet.may_discover, new_hosts(examination.pool_hosts, known)))
                if fleet.is_big(list(filter(fleet.may_discover, examination.pool_hosts))):
                    hosts = _sample_of_a_big_pool(hosts, examination.central_hosts)
                for host in hosts:
                    known[host] = None
                    targets.append(Target(host, host, target.user))


def _sample_of_a_big_pool(hosts: list[str], central: Collection[str]) -> list[str]:
    """A few execute hosts show whether one can be attached when it is needed."""
    execute_hosts = [host for host in hosts if host not in central]
    if left_out := execute_hosts[_EXECUTE_HOSTS_TRIED:]:
        remark(f"this is a big pool, so {counted(len(left_out), 'execute host')} will not be tried. Name one to try it")
    return [host for host in hosts if host in central] + execute_hosts[:_EXECUTE_HOSTS_TRIED]


def _with_understanding(checks: list[Check], sample: Iterable[HostReport | Chunk], settings: Settings) -> list[Check]:
    """Logs that could be opened fail their step after all, if a snapshot would not understand them."""
    if not any(check.step == ConnectionStep.READABLE_FILES and check.passed for check in checks):
        return checks
    engine = Engine(Hub("", "live"), settings)
    for delivery in sample:
        engine.accept(delivery)
    host = next(iter(engine.pool.hosts.values()), None)
    if host is None or not host.report.error:
        return checks
    step = ConnectionStep.READABLE_FILES if host.has_lines else ConnectionStep.LOG_FOLDER
    failure = Check(step, False, host.report.error, _LOOK_AT_THEM)
    return [failure if check.step == step and check.passed else check for check in checks]
