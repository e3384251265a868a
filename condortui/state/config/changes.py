"""What is new in a host's config, and what is unlike that of other hosts."""

import re
from collections import Counter
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from condortui.model.condor.host_config import HostConfig, Setting
from condortui.model.moments import ONE_MOMENT
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.peers import Difference, differences, peers_of
from condortui.pool.pool import Pool
from condortui.state.daemons.lives import Lives, Reading

_JUST_BEFORE = 900
_ROUNDING = 0.5  # Stamps and the times of files are whole seconds.
_A_SMALL_FILE = 3  # Settings.
_PART_OF_A_NAME = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}|[A-Z]{3,}")
_IN_MANY_NAMES = {"request", "target", "machine", "name", "total", "slot", "file", "methods"}


class ConfigChange(NamedTuple):
    applied: float  # When a daemon read it.
    by_restart: bool
    settings: list[Setting]
    first_read: tuple[float, ...]  # For each of those. A file that was written earlier may have been read earlier.


def config_at(host: Host, instant: float) -> HostConfig:
    """The config as it was then, as far as we know. What a file that was written later sets is left out."""
    configs = _parsed_configs(host)
    if untouched := [config for config in configs if not _written_after(config, host, instant)]:
        return untouched[-1]
    if not configs:
        return HostConfig()
    config, later = configs[0], _written_after(configs[0], host, instant)

    def kept(settings: Iterable[tuple[str, Setting]]) -> dict[str, Setting]:
        return {knob: setting for knob, setting in settings if setting.file not in later}

    return HostConfig(
        kept(config.settings.items()),
        {file: at for file, at in config.changed.items() if file not in later},
        as_read_by={reader: kept(own.items()) for reader, own in config.as_read_by.items()},
    )


def change_before(host: Host, began: float, pool: Pool) -> ConfigChange | None:
    """A config file that was written while the host was in service, and read by a daemon just before then."""
    all_readings = Lives(host, pool.now).config_readings
    readings = [reading for reading in all_readings if began - _JUST_BEFORE <= reading.at <= began + ONE_MOMENT]
    if not readings:
        return None
    # What was there when the daemons last read their config with no trouble to follow is not news.
    earlier = [reading.at for reading in all_readings if reading.at < readings[0].at]
    in_service = max(earlier, default=readings[0].at) + host.clock.skew
    config = config_at(host, began)
    written = {file: at for file, at in config.changed.items() if at > in_service}
    if not written:
        return None
    latest = max(written.values())
    reading = next((one for one in readings if one.at + host.clock.skew >= latest - ONE_MOMENT), None)
    files = {file for file, at in written.items() if at >= latest - _JUST_BEFORE}
    settings = _likeliest_new(config, files, host, pool)
    if not (reading and settings):
        return None
    edits = (written[one.file or ""] - host.clock.skew - _ROUNDING for one in settings)
    first_read = tuple(min((one.at for one in readings if one.at >= edit), default=reading.at) for edit in edits)
    return ConfigChange(reading.at, reading.is_a_start, settings, first_read)


def replaced_before(host: Host, began: float) -> dict[Setting, float]:
    """The knobs that name a file, such as a wrapper, that was changed just before then, and when."""
    config = host.answers.config or HostConfig()
    times = ((config.settings.get(knob), at - host.clock.skew) for knob, at in config.named_files_changed.items())
    return {setting: at for setting, at in times if setting and began - _JUST_BEFORE <= at <= began + ONE_MOMENT}


def news_before(host: Host, began: float, pool: Pool) -> list[Setting]:
    """The settings that a daemon on the host took in just before then."""
    change = change_before(host, began, pool)
    return change.settings if change else []


def not_yet_read(host: Host, before: float, pool: Pool) -> list[Setting]:
    """What was edited by then, and after any daemon on the host last logged reading its config."""
    config, readings = config_at(host, before), Lives(host, pool.now).config_readings
    read = [reading.at for reading in readings if reading.at <= before + ONE_MOMENT]
    last_read = max(read, default=inf) + host.clock.skew + ONE_MOMENT
    return _likeliest_new(config, {file for file, at in config.changed.items() if at > last_read}, host, pool)


def readings_of_new_config(host: Host, lives: Lives) -> list[Reading]:
    """Each start of a daemon, and each reconfig unless no file has changed since that daemon last read them."""
    last_edit, last_read, readings = _last_edit(host), dict[str, float](), []
    for reading in lives.config_readings:
        if reading.is_a_start or last_edit > last_read.get(reading.daemon, -inf) + _ROUNDING:
            readings.append(reading)
        last_read[reading.daemon] = reading.at
    return readings


def oddities(host: Host, others: Iterable[Host]) -> list[Setting]:
    """The host's settings that those of the others that are like it do not have."""
    return [one.own for one in differences(host, peers_of(host, others)) if one.own]


def differences_at(host: Host, others: Iterable[Host], instant: float) -> list[Difference]:
    """Leaves out each difference that an edit since then may have made."""
    later = _written_after(host.answers.config, host, instant)
    peers = [peer for peer in peers_of(host, others) if not _written_after(peer.answers.config, peer, instant)]
    return [one for one in differences(host, peers) if (one.own.file not in later if one.own else not later)]


def is_about(knob: str, text: str) -> bool:
    """Whether the knob's name has a word of the text in it, as RESERVED_DISK has for RequestDisk."""
    words = {word.lower() for word in _PART_OF_A_NAME.findall(text)} - _IN_MANY_NAMES
    return any(word.removesuffix("s") in knob.lower() for word in words)


def _last_edit(host: Host) -> float:
    """Infinity if it is not known. A file that was removed shows only in the time of its folder."""
    config = host.answers.config
    if config is None or config.unreadable or config.folder_changed is None:
        return inf
    return max([config.folder_changed, *config.changed.values()]) - host.clock.skew


def _parsed_configs(host: Host) -> list[HostConfig]:
    return [answer.value for answer in host.answers.configs if answer.value and not answer.value.fault]


def _written_after(config: HostConfig | None, host: Host, instant: float) -> set[str]:
    changed = config.changed if config else {}
    return {file for file, at in changed.items() if at > instant + host.clock.skew + ONE_MOMENT}


def _likeliest_new(config: HostConfig, files: set[str], host: Host, pool: Pool) -> list[Setting]:
    """Of the settings in files that were written, the latest file first. Its time does not say which lines changed."""
    if not files:
        return []
    settings = [one for one in config.set_in_files() if one.file in files]
    settings.sort(key=lambda one: -config.changed[one.file or ""])
    older = [
        other
        for other in _parsed_configs(host)
        if all(other.changed.get(file, -inf) < config.changed[file] for file in files)
    ]
    if older:
        known = {(one.knob.upper(), one.value) for one in (*older[-1].settings.values(), *older[-1].set_in_files())}
        return [one for one in settings if (one.knob.upper(), one.value) not in known]
    sizes, odd = Counter(one.file for one in settings), oddities(host, pool.hosts.values())
    return [one for one in settings if sizes[one.file] <= _A_SMALL_FILE or one in odd] or settings
