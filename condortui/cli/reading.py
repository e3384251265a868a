"""What the headless commands do while they read: prompts, progress and complaints, all on standard error."""

import gc
import getpass
import sys
import time
from contextlib import closing

import click

from condortui.cli.second_core import sifted
from condortui.engine import Engine
from condortui.model.intake import InputError, Link, Prompt
from condortui.model.settings import MIB, Settings
from condortui.sources.plan import Plan, start
from condortui.views.hosts import caveats, shown_hosts

_PATIENCE = 1.0


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def answer(prompt: Prompt) -> None:
    try:
        click.echo("" if prompt.secret else f"{prompt.text} ", err=True, nl=False)
        prompt.answer(getpass.getpass(f"{prompt.text} ") if prompt.secret else input())
    except EOFError:
        prompt.answer(None)


def read_once(plan: Plan, settings: Settings, raw_cap: float = 0, everything: bool = False) -> Engine:
    gc.disable()  # Millions of objects and no cycles among them: collecting would take a third of the time.
    with closing(start(plan, settings, follow=False, interactive=has_terminal())) as hub:
        if hub.fed and not (raw_cap or everything):
            hub.fed = sifted(hub.fed, settings.time_format)
        engine = Engine(hub, settings, raw_cap, everything)
        shown_at, shown = time.monotonic() + _PATIENCE, False

        def between() -> None:
            nonlocal shown_at, shown
            while engine.prompts:
                click.echo("\r\x1b[K" * shown, err=True, nl=False)
                answer(engine.prompts.popleft())
            if time.monotonic() > shown_at and sys.stderr.isatty():
                hosts = engine.pool.hosts.values()
                done = sum(host.report.link not in (Link.CONNECTING, Link.LOADING) for host in hosts)
                click.echo(
                    f"\r\x1b[Kreading: {engine.characters / MIB:,.0f} MiB, {done}/{len(hosts)} hosts done",
                    err=True,
                    nl=False,
                )
                shown_at, shown = time.monotonic() + 0.2, True

        engine.read_all(between)
        gc.freeze()  # Nor need they be freed one by one at exit.
        click.echo("\r\x1b[K" * shown, err=True, nl=False)
    return engine


def complaints(engine: Engine) -> list[str]:
    failed = [f"{host.name}: {host.report.error}" for host in shown_hosts(engine.pool) if host.report.error]
    return [*failed, *caveats(engine.pool)]


def require_something(engine: Engine) -> None:
    """Says what went wrong with each source. Ends the command if that was all of them."""
    hosts = shown_hosts(engine.pool)
    if not hosts:
        raise InputError("no host is left after --include and --exclude")
    if any(host.has_lines or host.status == "ok" for host in hosts):
        for complaint in complaints(engine):
            click.echo(f"condortui: {complaint}", err=True)
    else:
        raise InputError(
            "\ncondortui: ".join(f"{host.name}: {host.report.error or 'nothing was read'}" for host in hosts)
        )
