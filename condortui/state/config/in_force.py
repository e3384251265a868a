"""Measures of config that is on disk, and that a daemon does not run with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from condortui.model.answer import Answer, Question
from condortui.model.condor.host_config import HostConfig, Setting
from condortui.model.condor.knob_names import spellings
from condortui.model.logs.address import is_ip
from condortui.pool.hosts.host import Host
from condortui.state.cores.census import Census
from condortui.state.daemons.lives import Lives
from condortui.state.measured import Measured

_SHAPES_SLOTS = re.compile(
    r"(MAX_)?NUM_CPUS|(RESERVED_)?MEMORY|NUM_SLOTS(_TYPE_\d+)?|SLOT_TYPE_\d+(_PARTITIONABLE|_BACKFILL)?"
    r"|COUNT_HYPERTHREAD_CPUS|MACHINE_RESOURCE_\w+"
)
_OF_THE_NETWORK = re.compile(
    r"NETWORK_(INTERFACE|HOSTNAME)|ENABLE_IPV[46]|BIND_ALL_INTERFACES|USE_SHARED_PORT|SHARED_PORT_PORT|PROCD_ADDRESS"
)
_ADDRESS = re.compile(r"<\[?(?P<ip>[^\]>?]+?)\]?:(?P<port>\d+)[?>]")


@dataclass(frozen=True, kw_only=True)
class Outdated(Measured):
    """One knob, as the files have it and as some daemons do."""

    knob: str
    on_disk: Setting | None  # None if no file sets it any more.
    running: Setting
    daemons: tuple[str, ...]


def not_yet_reconfigured(host: Host) -> Iterator[Outdated]:
    return (one for one in _as_daemons_say(host) if not _restart_for(one.knob))


def not_yet_restarted(host: Host, lives: Lives, census: Census) -> Iterator[Outdated]:
    """After a reconfig, a daemon reports such a knob's new value without using it. Its ads still show the old one."""
    answer = _config_of(host)
    if answer is None or answer.value is None:
        return
    found = {one.knob: one for one in _as_daemons_say(host) if _restart_for(one.knob) in one.daemons}
    for knob, running in _as_they_started(host, answer.value, lives, census):
        daemon, setting = _restart_for(knob) or "", answer.value.source_of(knob, "startd")
        written = _written(setting, host, answer.value)
        if setting and setting.value != running and written > (lives.started(daemon) or written):
            found[knob] = Outdated(
                host=host.name,
                excerpt=answer.excerpt(f"{setting.assignment(100)} in {setting.place}"),
                part=knob,
                since=written,
                knob=knob,
                on_disk=setting,
                running=setting._replace(value=running, raw=running),
                daemons=(daemon,),
            )
    yield from found.values()


def _restart_for(knob: str) -> str | None:
    """The daemon that takes the knob in only when it starts, if any."""
    name = spellings(knob)[-1]
    is_of_slots = _SHAPES_SLOTS.fullmatch(name) or _SHAPES_SLOTS.fullmatch(knob.upper())
    return "startd" if is_of_slots else "master" if _OF_THE_NETWORK.fullmatch(name) else None


def _as_they_started(host: Host, config: HostConfig, lives: Lives, census: Census) -> Iterator[tuple[str, str]]:
    """Knobs with the values that are in use: from a config that we saw earlier, and from the host's ads."""
    for earlier in list(host.answers.configs)[:-1]:
        for knob, setting in earlier.value.settings.items() if earlier.value else ():
            daemon = _restart_for(knob)
            started = lives.started(daemon) if daemon else None
            if started and earlier.value and _written(setting, host, earlier.value) <= started < earlier.at:
                yield knob, setting.value
    slot = next((ad for ad in census.by_host.get(host.name, ()) if not ad.is_transient and "@" not in ad.name), None)
    if slot and slot.host_cpus and config.number("NUM_CPUS", "startd") and not config.get("MAX_NUM_CPUS"):
        yield "NUM_CPUS", str(slot.host_cpus)
    if slot and slot.host_memory_mb and config.number("MEMORY", "startd"):
        yield "MEMORY", str(slot.host_memory_mb + (config.number("RESERVED_MEMORY", "startd") or 0))
    master = census.masters.get(host.name)
    if master and (address := _ADDRESS.match(master.address or "")) and not config.value("TCP_FORWARDING_HOST"):
        if is_ip(config.value("NETWORK_INTERFACE")):
            yield "NETWORK_INTERFACE", address["ip"]
        if config.number("SHARED_PORT_PORT") and "sock=" in (master.address or ""):
            yield "SHARED_PORT_PORT", address["port"]


def _as_daemons_say(host: Host) -> Iterator[Outdated]:
    answer = _config_of(host)
    if answer is None or (config := answer.value) is None:
        return
    by_knob: dict[str, dict[str, Setting]] = {}
    for subsystem, own in config.as_run_by.items():
        for knob, running in own.items():
            # A daemon gives the value of SCHEDD.X under the name X too.
            has_its_own = f"{subsystem}.{knob}" in config.settings
            if running.file not in config.unreadable and not has_its_own:
                by_knob.setdefault(knob, {})[subsystem.lower()] = running
    for knob, by_daemon in sorted(by_knob.items()):
        daemon, running = list(by_daemon.items())[-1]
        on_disk = config.as_read_by.get(daemon.upper(), {}).get(knob) or config.settings.get(knob)
        on_disk = on_disk if on_disk and on_disk.file else None
        if on_disk is None or not on_disk.is_random:
            has = running.assignment(100) if running.file else f"the default for {running.knob}"
            yield Outdated(
                host=host.name,
                excerpt=answer.excerpt(f"the {daemon} has {has}")._replace(
                    command=f"condor_config_val -{daemon} -summary"
                ),
                part=knob,
                since=_written(on_disk or running, host, config),
                knob=knob,
                on_disk=on_disk,
                running=running,
                daemons=tuple(by_daemon),
            )


def _config_of(host: Host) -> Answer[HostConfig] | None:
    return host.answers.to(Question.CONFIG) if host.answers_now(Question.CONFIG) else None


def _written(setting: Setting | None, host: Host, config: HostConfig) -> float:
    """By our clock. A file that was removed shows only in the time of its folder."""
    file = setting.file if setting else None
    return (config.changed.get(file or "") or config.folder_changed or 0.0) - host.clock.skew
