"""Config as a suspect: knobs that the evidence names, what changed just before, and where a host is unlike others."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from condortui.diagnose.knobs import place, set_in, source_of
from condortui.diagnose.lives import SLACK
from condortui.diagnose.phrases import clock_time
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import AnySign
from condortui.model.host_config import HostConfig, HostSetting, Setting
from condortui.model.words import brief, length_of_time, listed
from condortui.pool.host import Host
from condortui.pool.peers import Difference, differences, peers_of

_JUST_BEFORE = 900
_KNOBS_NAMED = 3
_HOSTS_SEARCHED = 3
_LONGEST_VALUE = 120
_SHORTEST_TELLING_VALUE = 6
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]{2,}")


class _Change(NamedTuple):
    host: Host
    applied: float  # When a daemon read it.
    by_restart: bool
    settings: list[Setting]


def config_sentences(
    signs: Sequence[AnySign], lines: str, story: str, is_unexplained: bool, scene: Scene
) -> Iterator[str]:
    """The most telling first. Nothing is said that the story already gives."""
    faulty = _with_config([sign.host for sign in signs], scene)
    peers = _with_config([peer for sign in signs for peer in sign.peers], scene)
    began = min(sign.first for sign in signs)
    told = story
    for host in faulty[:1] if is_unexplained else ():
        for setting in _named_in(lines, host):
            if place(setting) not in told:
                told += place(setting)
                yield set_in(HostSetting(host.name, setting), scene)
    for host in [*faulty, *peers] if is_unexplained else faulty:
        if change := _change_before(host, began, scene):
            news = [setting for setting in change.settings if place(setting) not in told]
            is_given = any(setting.knob.rpartition(".")[2].upper() in story for setting in change.settings)
            yield _changed(change, [] if is_given else _most_related(news, lines), began, scene)
            told += " ".join(map(place, news))
            break
    for host in faulty[:1] if is_unexplained else ():
        odd = [one for one in _differences(host, signs, scene) if not one.own or place(one.own) not in told]
        if odd:
            yield _differs(host, odd, lines, scene)


def _with_config(names: Sequence[str | None], scene: Scene) -> list[Host]:
    return [scene.pool.hosts[name] for name in dict.fromkeys(names) if name and scene.config(name)][:_HOSTS_SEARCHED]


def _named_in(lines: str, host: Host) -> list[Setting]:
    """Knobs whose name, or whose own path or address, stands in the lines."""
    config = host.answers.config or HostConfig()
    by_name = (source_of(word, config) for word in _WORD.findall(lines) if word.isupper())
    with_values = [one for one in config.set_in_files() if _is_a_telling_value(one) and one.value in lines]
    by_value = sorted(with_values, key=lambda setting: len(setting.value), reverse=True)[:1]
    return list(dict.fromkeys([*filter(None, by_name), *by_value]))[:_KNOBS_NAMED]


def _is_a_telling_value(setting: Setting) -> bool:
    is_a_folder_for_everything = setting.knob.upper() in ("LOCAL_DIR", "RELEASE_DIR", "ETC")
    return "/" in setting.value and len(setting.value) >= _SHORTEST_TELLING_VALUE and not is_a_folder_for_everything


def _change_before(host: Host, began: float, scene: Scene) -> _Change | None:
    """A config file that was written while the host was in service, and read by a daemon just before the trouble."""
    config, lives = host.answers.config, scene.lives(host.name)
    readings = [reading for reading in lives.config_readings if began - _JUST_BEFORE <= reading.at <= began + SLACK]
    if config is None or not readings:
        return None
    # What was there when the daemons last read their config with no trouble to follow is not news.
    earlier = [reading.at for reading in lives.config_readings if reading.at < readings[0].at]
    in_service = max(earlier, default=readings[0].at) + host.clock.skew
    written = {file: at for file, at in config.changed.items() if in_service < at <= began + host.clock.skew + SLACK}
    if not written:
        return None
    latest = max(written.values())
    reading = next((one for one in readings if one.at + host.clock.skew >= latest - SLACK), None)
    settings = [one for one in config.set_in_files() if written.get(one.file or "", -inf) >= latest - _JUST_BEFORE]
    if before := _earlier_config(host):
        settings = [one for one in settings if before.value(one.knob) != one.value] or settings
    elif len(settings) > _KNOBS_NAMED:
        odd = {one.own for one in differences(host, peers_of(host, scene.pool.hosts.values()))}
        settings = [one for one in settings if one in odd] or settings
    return _Change(host, reading.at, reading.is_a_start, settings) if reading and settings else None


def _earlier_config(host: Host) -> HostConfig | None:
    parsed = [answer.value for answer in host.answers.configs if answer.value and not answer.value.fault]
    return parsed[-2] if len(parsed) > 1 else None


def _most_related(settings: list[Setting], lines: str) -> list[Setting]:
    return sorted(settings, key=lambda setting: (-_shared_words(setting.knob, lines), -(setting.line or 0)))[
        :_KNOBS_NAMED
    ]


def _shared_words(knob: str, lines: str) -> int:
    words = set(re.findall(r"[a-z]{4,}", lines.lower()))
    return len(words & set(knob.lower().replace(".", "_").split("_")))


def _changed(change: _Change, settings: list[Setting], began: float, scene: Scene) -> str:
    action = "restart" if change.by_restart else "reconfig"
    host = scene.name(change.host.name, "the host")
    delay = length_of_time(began - change.applied)
    when = f"This began {delay} after the {action} of {host} at {clock_time(change.applied)}"
    if not settings:
        return f"{when}."
    return f"{when}, which took in {listed(f'{_assignment(one)} ({place(one)})' for one in settings)}."


def _differences(host: Host, signs: Sequence[AnySign], scene: Scene) -> list[Difference]:
    faulty = {sign.host for sign in signs}
    working = [other for other in scene.watched() if other.name not in faulty]
    return differences(host, peers_of(host, working))


def _differs(host: Host, odd: list[Difference], lines: str, scene: Scene) -> str:
    def words(one: Difference) -> str:
        own = f"{_assignment(one.own)} ({place(one.own)})" if one.own else f"no {one.knob}"
        return f"{own}, where they have {brief(one.usual.value, _LONGEST_VALUE)}" if one.usual else own

    odd.sort(key=lambda one: -_shared_words(one.knob, lines))
    return f"Unlike the hosts that work, {scene.name(host.name, 'it')} has {'; '.join(map(words, odd[:_KNOBS_NAMED]))}."


def _assignment(setting: Setting) -> str:
    return f"{setting.knob} = {brief(setting.value, _LONGEST_VALUE)}"
