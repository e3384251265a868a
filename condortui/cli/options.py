"""The options of every command that reads logs, and how they combine with the config file."""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from condortui import config
from condortui.cli.debug_log import debug_log_option
from condortui.model.intake import InputError
from condortui.model.logs.zones import parse_zone
from condortui.model.settings import Settings, Ssh
from condortui.model.words import one_line
from condortui.sources.plan import Plan
from condortui.views.times import Window, parse_when

_NO_SOURCE = """nothing to read: this machine has no HTCondor logs, and the config file names no pool.

  condortui --demo          try it on a recorded incident
  condortui cm ap1 ep1      read these hosts over SSH
  condortui --discover cm   read every host that the collector knows
  condortui ./logs          read saved logs

For more, run `condortui --help`."""

_DEFAULT_LOG_FOLDER = "/var/log/condor"
_ANY_MOMENT = 1e9  # It stands in for the present when only the form of a time is checked.
_ALL_HOSTS = "*"


def _pool_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        return [name for name in config.load(ctx.params.get("config_file")).pools if name.startswith(typed)]
    except InputError:
        return []


_OPTIONS = (
    click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(readable=False)),
    click.option("--demo", is_flag=True, help="Read a recorded incident."),
    click.option("--pool", metavar="NAME", shell_complete=_pool_names, help="Read this pool from the config file."),
    click.option("--discover", metavar="HOST", help="Ask this central manager for the pool's hosts."),
    click.option("--include", metavar="PATTERN", multiple=True, help="Read only the hosts that match."),
    click.option("--exclude", metavar="PATTERN", multiple=True, help="Leave out the hosts that match."),
    click.option(
        "-F", "--ssh-config", metavar="FILE", type=click.Path(readable=False), help="Use this SSH config file."
    ),
    click.option(
        "--transport", type=click.Choice(config.TRANSPORTS), help="How to connect. ssh runs this machine's ssh program."
    ),
    click.option(
        "--timeout", metavar="SECONDS", type=click.FloatRange(0.1, 3600), help="How long to wait for a host to answer."
    ),
    click.option(
        "--backfill",
        metavar="MIB",
        type=click.IntRange(0),
        help="How much history to read from each live host. 0 reads all of it.",
    ),
    click.option(
        "--since", metavar="WHEN", help="Show only what happened since then: 15m, 2d, yesterday, 11:42 or an ISO time."
    ),
    click.option("--until", metavar="WHEN", help="Show only what happened until then. Written like --since."),
    click.option(
        "--timezone", metavar="[HOST=]ZONE", multiple=True, help="The time zone that the logs are written in."
    ),
    click.option(
        "--config",
        "config_file",
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="Use this condortui config file.",
    ),
    debug_log_option,
)

arguments_option = click.option(
    "--with-arguments", is_flag=True, help="Keep the arguments and environments of jobs, which may hold secrets."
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

    def resolve(self, keeps_arguments: bool = False) -> tuple[Plan, Settings]:
        """What to read, and how. An option wins over the config file."""
        self.window(_ANY_MOMENT, _ANY_MOMENT, check_order=False)  # Refuse a mistyped time before anything is read.
        loaded = config.load(self.config_file)
        plan = self._plan(loaded)
        settings = loaded.settings
        ssh = self._ssh(settings.ssh)
        names_a_file = ssh.config is not None and ssh.config != "none"  # `ssh -F none` reads no file.
        if plan.targets and names_a_file and not os.path.exists(str(ssh.config)):
            raise InputError(f"{one_line(str(ssh.config))}: no such SSH config file")
        caps = settings.caps
        if self.backfill is not None:
            caps = replace(caps, backfill_mib=self.backfill)
        transient = settings.transient
        if name := self._pool_name(loaded):
            transient += loaded.pools[name].transient
        settings = replace(settings, ssh=ssh, caps=caps, zones=self._zones(plan), transient=transient)
        return plan, replace(settings, keeps_arguments=keeps_arguments)

    def window(self, now: float, latest: float, check_order: bool = True) -> Window:
        """The time from --since to --until. `latest` is the time of the last line in the logs."""
        window = Window()
        if self.since is not None:
            window = window._replace(since=parse_when(self.since, now, latest))
        if self.until is not None:
            window = window._replace(until=parse_when(self.until, now, latest))
        if check_order and window.since > window.until:
            raise InputError("--since is after --until")
        return window

    def _ssh(self, configured: Ssh) -> Ssh:
        configured_file = os.path.expanduser(configured.config) if configured.config else configured.config
        return replace(
            configured,
            config=self.ssh_config or configured_file,
            transport=self.transport or configured.transport,
            timeout=self.timeout or configured.timeout,
        )

    def _zones(self, plan: Plan) -> dict[str, str]:
        """Zones by host pattern. The last match wins, so the config file goes first and `HOST=ZONE` goes last."""
        zones = {pattern: host.timezone for pattern, host in plan.hosts.items() if host.timezone}
        for_all_hosts = [given for given in self.timezone if "=" not in given]
        for_some_hosts = [given for given in self.timezone if "=" in given]
        for given in for_all_hosts + for_some_hosts:
            host, _, zone = given.rpartition("=")
            parse_zone(zone)  # It raises if the zone is unknown.
            pattern = host or _ALL_HOSTS
            zones.pop(pattern, None)  # A pattern that is already there must move to the end.
            zones[pattern] = zone
        return zones

    def _pool_name(self, loaded: config.Config) -> str | None:
        names_a_source = bool(self.sources or self.discover)
        if self.demo and (names_a_source or self.pool):
            raise InputError("--demo cannot be used together with another source")
        if not self.pool and self.discover and not self.sources:
            # Its silences and history must not depend on how it is asked for.
            return loaded.pool_with(self.discover, self.ssh_config)
        if not self.pool:
            return None if names_a_source or self.demo else loaded.default_pool
        if self.pool not in loaded.pools:
            problem = f"there is no pool '{one_line(self.pool)}' in the config file"
            if loaded.pools:
                problem += f". Its pools are: {', '.join(loaded.pools)}"
            raise InputError(problem)
        return self.pool

    def _plan(self, loaded: config.Config) -> Plan:
        name = self._pool_name(loaded)
        pool = loaded.pools[name] if name else config.PoolConfig()
        plan = Plan(
            label=one_line(name or ""),
            demo=self.demo,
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
        shared = {field.name: values.pop(field.name) for field in fields(Options)}
        command(Options(**shared), **values)

    decorated: Callable[..., None] = wrapper
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _own_logs() -> Path:
    folder = _DEFAULT_LOG_FOLDER
    if shutil.which("condor_config_val"):
        run = subprocess.run(["condor_config_val", "LOG"], capture_output=True, text=True)
        folder = run.stdout.strip() or folder
    if not os.path.isdir(folder):
        raise InputError(_NO_SOURCE)
    return Path(folder)
