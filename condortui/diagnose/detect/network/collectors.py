"""Which collectors a host's config names, and whether the one that it failed to reach is among them."""

from condortui.diagnose.detect.scene import Scene
from condortui.model.condor.host_config import HostConfig
from condortui.model.logs.address import peer_name
from condortui.pool.faults import Burst
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import GRACE

_NAME_OTHER_COLLECTORS = ("FLOCK_TO", "FLOCK_COLLECTOR_HOSTS", "CONDOR_VIEW_HOST")


def collectors_of(host: Host, scene: Scene) -> list[str]:
    config = host.answers.config
    return _hosts_in("COLLECTOR_HOST", config, scene) if config else []


def names_only_collectors(knob: str, client: str | None, scene: Scene) -> bool:
    config = scene.config(client)
    named = _hosts_in(knob, config, scene) if config else []
    return bool(named) and set(named) <= set(scene.collectors)


def knob_for_other_pools(client: str, server: str | None, scene: Scene) -> str:
    config = scene.config(client)
    if config is None or server in collectors_of(scene.pool.hosts[client], scene):
        return ""
    naming = (knob for knob in _NAME_OTHER_COLLECTORS if server in _hosts_in(knob, config, scene))
    return next(naming, "")


def reached_its_own_collector(burst: Burst, scene: Scene) -> bool:
    """Whether the client got through to a collector that its config names, all the while failing to reach this one."""
    client, first, last = scene.pool.hosts[burst.first.log.host], scene.time(burst.first), scene.time(burst.last)
    own = collectors_of(client, scene)
    if "ccb" in burst.first.fields or len(own) != 1:
        return False
    return any(first + GRACE < time < last - GRACE for time in scene.talks(own[0], client.name))


def meant_in_place_of(dialled: str | None, burst: Burst, scene: Scene) -> str | None:
    """The only collector that the client's config names, if it runs and the client has called someone else."""
    client = scene.pool.hosts[burst.first.log.host]
    config, named = client.answers.config, collectors_of(client, scene)
    if config is None or dialled is None or len(named) != 1 or dialled in named or named[0] not in scene.collectors:
        return None
    if reached_its_own_collector(burst, scene):
        return None
    has_other_collectors = "ccb" in burst.first.fields or any(map(config.value, _NAME_OTHER_COLLECTORS))
    is_as_it_was = _went_by_todays_config(burst, config, scene)
    knows_its_address = bool(scene.pool.ledger.directory.names_of(named[0]))
    is_up = not scene.pool.hosts[named[0]].is_down("collector")
    return named[0] if is_as_it_was and knows_its_address and is_up and not has_other_collectors else None


def _went_by_todays_config(burst: Burst, config: HostConfig, scene: Scene) -> bool:
    """A daemon that reads a corrected config still calls its old collector once, to withdraw its ads."""
    log = burst.first.log
    edited = max(config.changed.values(), default=0.0) - scene.pool.hosts[log.host].clock.skew
    readings = [one for one in scene.lives(log.host).config_readings if one.daemon == log.daemon]
    if not readings:
        return edited < scene.time(burst.first)
    last = scene.time(burst.last)
    return any(edited - 1 <= one.at <= (last if one.is_a_start else last - GRACE) for one in readings)


def _hosts_in(knob: str, config: HostConfig, scene: Scene) -> list[str]:
    return [scene.resolve(peer_name(name) or "") for name in config.words(knob)]
