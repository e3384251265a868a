"""Where a host's config differs from that of hosts like it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from condortui.model.condor.host_config import HostConfig, Setting
from condortui.pool.hosts.host import Host

_ALWAYS_DIFFERS = re.compile(
    r"""
      DAEMON_LIST
    | NETWORK_INTERFACE | PRIVATE_NETWORK_INTERFACE | TCP_FORWARDING_HOST | (IP|IPV4|IPV6)_ADDRESS
    | (FULL_|NETWORK_)?HOSTNAME | HOST_ALIAS | (MASTER|STARTD|SCHEDD|COLLECTOR|NEGOTIATOR)_NAME
    | NUM_CPUS | MAX_NUM_CPUS | MEMORY | DISK | DETECTED_\w+ | MACHINE_RESOURCE_\w+
    | NUM_SLOTS(_TYPE_\d+)? | SLOT_TYPE_\d+(_PARTITIONABLE)? | SLOT\d+_(USER|EXECUTE|CPU_AFFINITY)
    """,
    re.VERBOSE,
)
_POOL_WIDE = re.compile(
    r"""
      (SEC|AUTH|ALLOW|DENY|HOSTALLOW|HOSTDENY)_\w+
    | CONDOR_HOST | COLLECTOR_HOST | COLLECTOR_PORT | SHARED_PORT_PORT | USE_SHARED_PORT
    | UID_DOMAIN | TRUST_DOMAIN | TRUST_UID_DOMAIN | FILESYSTEM_DOMAIN
    | DEFAULT_DOMAIN_NAME | NO_DNS | ENABLE_IPV4 | ENABLE_IPV6
    """,
    re.VERBOSE,
)
_ON_EVERY_HOST = frozenset({"MASTER", "SHARED_PORT"})  # They run whether or not DAEMON_LIST names them.


class Difference(NamedTuple):
    """A setting is None where no file sets the knob."""

    knob: str  # In upper case.
    own: Setting | None
    usual: Setting | None  # As one of the peers that agree has it.


class _Choice(NamedTuple):
    knob: str
    raw: str


class _Profile(NamedTuple):
    """The part of a config that is compared. Most hosts of a pool have equal choices, and are counted together."""

    config: HostConfig
    role: frozenset[str]
    in_files: dict[str, Setting]
    choices: frozenset[_Choice]


_profiles: WeakKeyDictionary[Host, _Profile] = WeakKeyDictionary()


def peers_of(host: Host, hosts: Iterable[Host]) -> list[Host]:
    """The other hosts with the same DAEMON_LIST or, if there are none, all others. Each has a known config."""
    own = _profile(host)
    if own is None:
        return []
    others = {other: profile for other in hosts if other is not host and (profile := _profile(other))}
    same_role = [other for other, profile in others.items() if profile.role == own.role]
    return same_role or list(others)


def have_same_role(host: Host, peers: Iterable[Host]) -> bool:
    """If not, only the knobs that a whole pool shares are compared."""
    own = _profile(host)
    return own is not None and all(profile.role == own.role for profile in filter(None, map(_profile, peers)))


def differences(host: Host, peers: Iterable[Host]) -> list[Difference]:
    """The knobs on which more than half of the peers agree with each other and not with this host, by name.

    Raw values are compared, so `$(FULL_HOSTNAME)` is the same everywhere.
    """
    own = _profile(host)
    profiles = [profile for peer in peers if peer is not host and (profile := _profile(peer))]
    if own is None or not profiles:
        return []
    is_same_role = all(profile.role == own.role for profile in profiles)
    votes = _votes(profiles)
    found = []
    for knob in sorted(votes.keys() | {choice.knob for choice in own.choices}):
        if not is_same_role and not _POOL_WIDE.fullmatch(_without_daemon(knob)):
            continue
        tally = votes.get(knob, Counter())
        tally[None] = len(profiles) - tally.total()
        ((usual_raw, count),) = tally.most_common(1)
        if count > len(profiles) / 2 and (difference := _difference(knob, usual_raw, own, profiles)):
            found.append(difference)
    return found


def _votes(profiles: list[_Profile]) -> dict[str, Counter[str | None]]:
    """For each knob, how many hosts give it each raw value."""
    votes: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for choices, hosts in Counter(profile.choices for profile in profiles).items():
        for knob, raw in choices:
            votes[knob][raw] += hosts
    return votes


def _difference(knob: str, usual_raw: str | None, own: _Profile, peers: list[_Profile]) -> Difference | None:
    if _raw_in_file(own, knob) == usual_raw:
        return None
    typical = next(peer for peer in peers if _raw_in_file(peer, knob) == usual_raw)
    ours, theirs = own.config.settings.get(knob), typical.config.settings.get(knob)
    if ours and theirs and ours.raw == theirs.raw:
        return None  # One of them only spells out the default.
    ours, theirs = own.in_files.get(knob), typical.in_files.get(knob)
    if (ours is None and own.config.unreadable) or (theirs is None and typical.config.unreadable):
        return None  # The file that could not be read may set it.
    return Difference(knob, ours, theirs)


def _raw_in_file(profile: _Profile, knob: str) -> str | None:
    setting = profile.in_files.get(knob)
    return setting.raw if setting else None


def _without_daemon(knob: str) -> str:
    """DENY_DAEMON for STARTD.DENY_DAEMON."""
    return knob.rpartition(".")[2]


def _profile(host: Host) -> _Profile | None:
    """It is worked out once for each config that the host gives."""
    config = host.answers.config
    if config is None:
        return None
    profile = _profiles.get(host)
    if profile is None or profile.config is not config:
        role = frozenset(name.upper() for name in config.words("DAEMON_LIST")) - _ON_EVERY_HOST
        in_files = config.by_reader()
        choices = frozenset(
            _Choice(knob, setting.raw)
            for knob, setting in in_files.items()
            if not _ALWAYS_DIFFERS.fullmatch(_without_daemon(knob))
        )
        profile = _profiles[host] = _Profile(config, role, in_files, choices)
    return profile
