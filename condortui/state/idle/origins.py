"""The config behind a job that no slot can run. The job's owner is blamed only when none is found."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from condortui.model.condor.expressions import references_in
from condortui.model.condor.host_config import HostConfig, Setting
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.state.config.changes import is_about, news_before, oddities
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.misfits import Conflict, Lack, Misfit, NoSuchAttribute, NoSuchValue, Refusal, TooBig, Unmet

_HOSTS_SEARCHED = 20
_MEGABYTES_IN_A_GIGABYTE = 1024


class Source(Enum):
    ADDED_BY_THE_SITE = auto()  # The access point puts it into jobs.
    NOT_LISTED = auto()  # A host sets the attribute, and STARTD_ATTRS does not name it.
    NOT_SET = auto()  # The other way round.
    NOT_TAKEN_IN = auto()  # Both are there, and yet the slots lack it.
    RELATED_KNOB = auto()  # It is new or unusual on a host that the job needs, and is about the same thing.


@dataclass(frozen=True, slots=True)
class ConfigOrigin:
    source: Source
    host: str
    knob: str


def origin_of(misfit: Misfit, group: IdleGroup) -> ConfigOrigin | None:
    if group.analysis is None:
        return None
    pool = group.pool
    machines = [slot.machine for slot in group.analysis.slots]
    if isinstance(misfit, Refusal):
        hosts = _hosts([slot.machine for slot in group.analysis.suitable], pool)
        return _unadvertised(misfit.undefined, hosts) if misfit.undefined else None
    schedd, since = group.schedd, group.listing.since
    if isinstance(misfit, Conflict):
        return (
            _added_by_the_site([misfit.lack, *map(Unmet, misfit.clauses)], schedd, pool)
            or _on_hosts(misfit.lack, list(misfit.machines), since, pool, are_needed=True)
            or _on_hosts_left_out(misfit, machines, since, pool)
        )
    return _added_by_the_site([misfit], schedd, pool) or _on_hosts(misfit, machines, since, pool, are_needed=False)


def _on_hosts(lack: Lack, machines: list[str], since: float, pool: Pool, *, are_needed: bool) -> ConfigOrigin | None:
    hosts = _hosts(machines, pool)
    unadvertised = _unadvertised(lack.name, hosts) if isinstance(lack, NoSuchAttribute) else None
    return unadvertised or _related_knob(lack, hosts, since, pool, are_needed=are_needed)


def _on_hosts_left_out(conflict: Conflict, machines: list[str], since: float, pool: Pool) -> ConfigOrigin | None:
    """The job may have fitted those until a change there."""
    hosts = _hosts([machine for machine in machines if machine not in conflict.machines], pool)
    origins = (_related_knob(Unmet(clause), hosts, since, pool, are_needed=False) for clause in conflict.clauses)
    return next(filter(None, origins), None)


def attributes_in(lack: Lack) -> list[str]:
    match lack:
        case TooBig(resource):
            return [resource]
        case NoSuchAttribute(name) | NoSuchValue(name):
            return [name]
        case _:
            return [reference.name for reference in references_in(lack.clause)]


def _hosts(machines: list[str], pool: Pool) -> list[Host]:
    names = dict.fromkeys(map(pool.resolve, dict.fromkeys(machines)))
    return [pool.hosts[name] for name in names if pool.config(name)][:_HOSTS_SEARCHED]


def _added_by_the_site(lacks: list[Lack], schedd: str | None, pool: Pool) -> ConfigOrigin | None:
    config = pool.config(schedd)
    if schedd is None or config is None:
        return None
    for lack in lacks:
        for setting in _what_shapes_jobs(config):
            if _adds(setting, lack):
                return ConfigOrigin(Source.ADDED_BY_THE_SITE, schedd, setting.knob)
    return None


def _what_shapes_jobs(config: HostConfig) -> Iterator[Setting]:
    transforms = {f"JOB_TRANSFORM_{name.upper()}" for name in config.words("JOB_TRANSFORM_NAMES", "schedd")}
    for setting in config.set_in_files():
        knob = setting.knob.upper()
        if knob in transforms or knob.startswith(("APPEND_REQ", "JOB_DEFAULT_REQUEST")):
            yield setting


def _adds(setting: Setting, lack: Lack) -> bool:
    words = set(re.findall(r"\w+", f"{setting.knob} {setting.value}".lower()))
    match lack:
        case TooBig(resource, asked):
            amounts = {float(number) for number in re.findall(r"\d+", setting.value)}
            has_the_amount = not amounts.isdisjoint((asked, asked / _MEGABYTES_IN_A_GIGABYTE))
            is_overwritten = re.search(rf"\b(?:EVAL)?SET +Request{re.escape(resource)}\b", setting.value, re.IGNORECASE)
            is_named = any(word.endswith(f"request{resource}") for word in words)
            return bool(is_overwritten) or (is_named and has_the_amount)
        case NoSuchValue(name, asked):
            return name.lower() in words and asked in setting.value
        case _:
            names = {name.lower() for name in attributes_in(lack)}
            return bool(names) and names <= words


def _unadvertised(name: str, hosts: list[Host]) -> ConfigOrigin | None:
    for host in hosts:
        config = host.answers.config or HostConfig()
        setting = config.get(name, "startd")
        is_listed = name.lower() in (word.lower() for word in config.words("STARTD_ATTRS", "startd"))
        if setting and setting.file:
            return ConfigOrigin(Source.NOT_TAKEN_IN if is_listed else Source.NOT_LISTED, host.name, setting.knob)
        if is_listed:
            return ConfigOrigin(Source.NOT_SET, host.name, name)
    return None


def _related_knob(lack: Lack, hosts: list[Host], since: float, pool: Pool, *, are_needed: bool) -> ConfigOrigin | None:
    """Any big pool has a host that is unusual, so that counts only for the few hosts that the job needs."""
    subject = " ".join(attributes_in(lack))
    for host in hosts:
        suspects = [*news_before(host, since, pool), *(oddities(host, pool.hosts.values()) if are_needed else ())]
        for setting in suspects:
            if is_about(setting.knob, subject):
                return ConfigOrigin(Source.RELATED_KNOB, host.name, setting.knob)
    return None
