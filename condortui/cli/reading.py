"""What commands share while they read: the pool's silences and journal, and prompts, progress and complaints."""

import getpass
import os
import select
import sys
import time
from contextlib import closing

import click

from condortui.cli.output import remark
from condortui.cli.second_core import parsed_meanwhile
from condortui.cli.tuning import no_garbage_collection
from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.journal.names import path_of
from condortui.model.intake import ARRIVING, InputError, Prompt
from condortui.model.settings import MIB, Settings
from condortui.model.words import one_line
from condortui.pool.hosts.host import HostStatus
from condortui.silences.pool_silences import PoolSilences
from condortui.sources.plan import Plan, start
from condortui.views.hosts import away_hosts, caveats, shown_hosts
from condortui.views.jobs import JobName

_PROGRESS_AFTER = 1.0  # Seconds. A quick run shows no progress line.
_PROGRESS_EVERY = 0.2
_ERASE_LINE = "\r\x1b[K"


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def answer(prompt: Prompt) -> None:
    """Asks the user a login's question."""
    try:
        if prompt.secret:
            reply = getpass.getpass(f"{prompt.text} ")
        else:
            click.echo(f"{prompt.text} ", err=True, nl=False)
            reply = input()
    except EOFError:
        reply = None
    prompt.answer(reply)


class _ProgressLine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._due = time.monotonic() + _PROGRESS_AFTER
        self._is_shown = False

    def update(self) -> None:
        if time.monotonic() <= self._due or not sys.stderr.isatty():
            return
        hosts = self._engine.pool.visited.values()
        done = [host for host in hosts if host.report.link not in ARRIVING]
        line = f"reading: {self._engine.characters / MIB:,.0f} MiB, {len(done)}/{len(hosts)} hosts done"
        click.echo(_ERASE_LINE + line, err=True, nl=False)
        self._due = time.monotonic() + _PROGRESS_EVERY
        self._is_shown = True

    def erase(self) -> None:
        if self._is_shown:
            click.echo(_ERASE_LINE, err=True, nl=False)


def silences_of(plan: Plan, settings: Settings) -> PoolSilences:
    if plan.demo:
        return PoolSilences("demo")
    name, manager = _name_of(plan, settings), next((target.name for target in plan.targets if target.discover), None)
    return PoolSilences(name, central_manager=None if name == plan.label else manager)


def journal_of(plan: Plan, settings: Settings, patience: float) -> Journal:
    """Only a pool that is read over SSH gets a file. Pools are named as for silences, and else by their first host."""
    if not (plan.targets and settings.journal):
        return Journal(None)
    return Journal(path_of(_name_of(plan, settings) or plan.targets[0].name), patience)


def _name_of(plan: Plan, settings: Settings) -> str:
    """A pool that the config file does not name goes by its SSH config file, which says what its hosts' names mean."""
    if not plan.label and plan.targets and settings.ssh.config not in (None, "none"):
        return one_line(os.path.abspath(str(settings.ssh.config)))
    return plan.label


def read_once(
    plan: Plan,
    settings: Settings,
    raw_cap: float = 0,
    everything: bool = False,
    silences: PoolSilences | None = None,
    browsable: bool = True,
    job: JobName | None = None,
) -> Engine:
    """Reads every source to its end. In a big pool, the hosts where `job` last ran are read too."""
    with no_garbage_collection(), closing(start(plan, settings, follow=False, interactive=has_terminal())) as hub:
        engine = Engine(hub, settings, raw_cap, everything, silences=silences, browsable=browsable)
        if hub.fed is not None:
            hub.fed = parsed_meanwhile(hub.fed, engine.parsers)
        progress = _ProgressLine(engine)

        def between_deliveries() -> None:
            while engine.prompts:
                progress.erase()
                answer(engine.prompts.popleft())
            progress.update()

        engine.read_all(between_deliveries)
        if job and engine.pool.is_big:
            hosts = [run.host for found in job.find(engine.pool) for run in found.runs if run.host]
            engine.attachments.open_all(hosts, engine.now)
            engine.read_all(between_deliveries)
        progress.erase()
    return engine


def complaints(engine: Engine) -> list[str]:
    away = away_hosts(engine.pool)
    hosts = [host for host in shown_hosts(engine.pool) if host.name not in away]
    failed = [f"{host.name}: {host.report.error}" for host in hosts if host.report.error]
    return [*failed, *caveats(engine.pool)]


def require_something(engine: Engine) -> None:
    """Says what went wrong with each source. Ends the command if nothing at all could be read."""
    hosts = shown_hosts(engine.pool)
    if not hosts:
        raise InputError("--include and --exclude leave no host to read")
    if not any(host.has_lines or host.status == HostStatus.OK for host in hosts):
        reasons = [f"{host.name}: {host.report.error or 'nothing was read'}" for host in hosts]
        raise InputError("\ncondortui: ".join(reasons))
    complain(complaints(engine))


def complain(lines: list[str]) -> None:
    for line in lines:
        remark(line)


def reader_has_gone() -> bool:
    """With `| head`, we must stop when head does, even if no new line is being written."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))
