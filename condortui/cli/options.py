"""The options that every command takes, and what they add up to."""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from condortui import config
from condortui.model.intake import InputError
from condortui.model.settings import Settings
from condortui.model.words import one_line
from condortui.model.zones import parse_zone
from condortui.sources.plan import Plan
from condortui.views.times import Window, parse_when

_NO_SOURCE = """nothing to read: this machine has no HTCondor logs, and the config file names no pool.

  condortui --demo          a recorded incident, to look around
  condortui cm ap1 ep1      hosts, over SSH
  condortui --discover cm   every host that the collector knows
  condortui ./logs          saved logs

`condortui --help` has the rest."""


def _pool_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        return [name for name in config.load(ctx.params.get("config_file")).pools if name.startswith(typed)]
    except InputError:
        return []


_OPTIONS = (
    click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(readable=False)),
    click.option("--demo", is_flag=True, help="Read a recorded incident."),
    click.option("--pool", metavar="NAME", shell_complete=_pool_names, help="A pool from the config file."),
    click.option("--discover", metavar="HOST", help="Ask this central manager for the pool's hosts."),
    click.option("--include", metavar="PATTERN", multiple=True, help="Only hosts that match."),
    click.option("--exclude", metavar="PATTERN", multiple=True, help="Leave out hosts that match."),
    click.option("-F", "--ssh-config", metavar="FILE", type=click.Path(readable=False), help="As for ssh."),
    click.option("--transport", type=click.Choice(config.TRANSPORTS), help="ssh runs the system's own."),
    click.option("--timeout", metavar="SECONDS", type=click.FloatRange(0.1, 3600), help="Give up on a silent host."),
    click.option(
        "--backfill", metavar="MIB", type=click.IntRange(0), help="History to read from each live host; 0 is all."
    ),
    click.option("--since", metavar="WHEN", help="15m, 2h, 11:42 or an ISO time."),
    click.option("--until", metavar="WHEN", help="The same."),
    click.option("--timezone", metavar="[HOST=]ZONE", multiple=True, help="The zone that logs are written in."),
    click.option(
        "--config", "config_file", metavar="FILE", type=click.Path(path_type=Path), help="Another config file."
    ),
)


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...]
    demo: bool
    pool: str | None
    discover: str | None
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    ssh_config: str | None
    transport: str | None
    timeout: float | None
    backfill: int | None
    since: str | None
    until: str | None
    timezone: tuple[str, ...]
    config_file: Path | None

    def resolve(self) -> tuple[Plan, Settings]:
        self.window(1e9, 1e9, check_order=False)
        loaded = config.load(self.config_file)
        plan = self._plan(loaded)
        settings = loaded.settings
        ssh = replace(
            settings.ssh,
            config=self.ssh_config or (settings.ssh.config and os.path.expanduser(settings.ssh.config)),
            transport=self.transport or settings.ssh.transport,
            timeout=self.timeout or settings.ssh.timeout,
        )
        if plan.targets and ssh.config not in (None, "none") and not os.path.exists(str(ssh.config)):
            raise InputError(f"{one_line(str(ssh.config))}: no such SSH config file")
        caps = settings.caps if self.backfill is None else replace(settings.caps, backfill_mib=self.backfill)
        zones = {pattern: host.timezone for pattern, host in plan.hosts.items() if host.timezone}
        for given in sorted(self.timezone, key=lambda given: "=" in given):
            host, _, zone = given.rpartition("=")
            parse_zone(zone)
            zones.pop(host or "*", None)
            zones[host or "*"] = zone
        return plan, replace(settings, ssh=ssh, caps=caps, zones=zones)

    def window(self, now: float, latest: float, check_order: bool = True) -> Window:
        given = {
            name: parse_when(text, now, latest) for name in Window._fields if (text := getattr(self, name)) is not None
        }
        window = Window(**given)
        if check_order and window.since > window.until:
            raise InputError("--since is after --until")
        return window

    def _plan(self, loaded: config.Config) -> Plan:
        named = bool(self.sources or self.discover)
        if self.demo and (named or self.pool):
            raise InputError("--demo takes no other source")
        name = self.pool or (None if named or self.demo else loaded.default_pool)
        if name and name not in loaded.pools:
            raise InputError(
                f"no pool '{one_line(name)}' in the config file"
                + f"; it has {', '.join(loaded.pools)}" * bool(loaded.pools)
            )
        pool = loaded.pools[name] if name else config.PoolConfig()
        plan = Plan(
            one_line(name or ""),
            self.demo,
            hosts=pool.hosts,
            include=self.include or pool.include,
            exclude=pool.exclude + self.exclude,
        )
        for source in (*pool.sources, *self.sources):
            plan.add(source)
        if discover := self.discover or pool.discover:
            plan.discover(discover)
        if plan.is_empty:
            plan.paths.append(_own_logs())
        return plan


def with_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared options, and passes them as one `Options`."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        command(Options(**{name: values.pop(name) for name in Options.__dataclass_fields__}), **values)

    decorated: Callable[..., None] = wrapper
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _own_logs() -> Path:
    folder = "/var/log/condor"
    if shutil.which("condor_config_val"):
        folder = subprocess.run(["condor_config_val", "LOG"], capture_output=True, text=True).stdout.strip() or folder
    if not os.path.isdir(folder):
        raise InputError(_NO_SOURCE)
    return Path(folder)
