"""Config as a suspect: knobs that the evidence names, what changed just before, and where a host is unlike others."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple, TypeVar

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign
from condortui.diagnose.tell.knobs import place, set_in, source_of
from condortui.diagnose.tell.phrases import clock_time, quoted
from condortui.model.condor.host_config import HostConfig, HostSetting, Setting
from condortui.model.words import brief, length_of_time, listed
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.peers import Difference, differences, peers_of
from condortui.state.daemons.lives import SLACK

_JUST_BEFORE = 900
_KNOBS_NAMED = 3
_CHANGES_TOLD = 2
_HOSTS_SEARCHED = 3
_LONGEST_COMPLAINT = 250
_LONGEST_VALUE = 120
_SHORTEST_TELLING_VALUE = 6
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]{2,}")
_A_PLACE = re.compile(r", line \d")
_PART_OF_A_NAME = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}|[A-Z]{3,}")
_IN_MANY_NAMES = {"request", "target", "machine", "name", "total", "slot", "file", "methods"}

_Knob = TypeVar("_Knob", Setting, Difference)

Wordings = list[str]
"""One sentence, the fullest first. The first that there is room for is used."""


class _Change(NamedTuple):
    host: Host
    applied: float  # When a daemon read it.
    by_restart: bool
    settings: list[Setting]


def config_sentences(
    signs: Sequence[AnySign], lines: str, story: str, is_unexplained: bool, scene: Scene
) -> Iterator[Wordings]:
    """The most telling first. Nothing is said that the story already gives."""
    faulty = _with_config([sign.host for sign in signs], scene)
    peers = _with_config([peer for sign in signs for peer in sign.peers], scene)
    peers += _with_config(scene.collectors, scene)  # A change at the centre can show anywhere.
    began = min(sign.first for sign in signs)
    told = story
    for host in faulty[:1] if is_unexplained else ():
        for setting in _named_in(lines, host):
            if place(setting) not in told:
                told += place(setting)
                yield [set_in(HostSetting(host.name, setting), scene)]
        for sentence in _not_yet_read(host, told, lines, scene):
            told += sentence
            yield [sentence]
    hosts = dict.fromkeys([*faulty, *peers]) if is_unexplained else faulty
    changes = filter(None, (_change_before(host, began, scene) for host in hosts))
    for index, change in enumerate(islice(changes, _CHANGES_TOLD if is_unexplained else 1)):
        news = [setting for setting in change.settings if place(setting) not in told]
        related = _most_related(news, lines)
        if named := [setting for setting in change.settings if _is_named(setting, story)]:
            # A story that gives no file is given the settings that it names, later.
            related = [setting for setting in named if setting in news and _A_PLACE.search(story)]
        if index == 0:
            yield [_changed(change, some, began, scene) for some in _ever_fewer(related) or [[]]]
        else:
            name = scene.name(change.host.name, "another host")
            yield [f"Just before it, {name} took in {_assignments(some)}." for some in _ever_fewer(related)]
        told += " ".join(map(place, news))
    for host in faulty[:1] if is_unexplained else ():
        odd = [one for one in _differences(host, signs, scene) if not one.own or place(one.own) not in told]
        odd.sort(key=lambda one: -_shared_words(one.knob, lines))
        yield [_differs(host, some, scene) for some in _ever_fewer(odd)]


def _is_named(setting: Setting, story: str) -> bool:
    knob = setting.knob.rpartition(".")[2]
    return knob in story or knob.upper() in story


def _ever_fewer(knobs: list[_Knob]) -> list[list[_Knob]]:
    return [knobs[:count] for count in range(min(len(knobs), _KNOBS_NAMED), 0, -1)]


def why_it_may_not_start(host: str | None, scene: Scene) -> list[str]:
    """For a host whose daemons were stopped in good order, and are not back."""
    doubts = [sentence for known in _with_config([host], scene) for sentence in _not_yet_read(known, "", "", scene)]
    processes = scene.pool.hosts[host].answers.processes if host in scene.pool.hosts else None
    if processes and processes.value and processes.value.root_owns_the_logs:
        doubts.append(
            "Its LOG folder belongs to root. A master that cannot write there as condor exits and logs nothing."
        )
    return doubts


def news_before(host: Host, began: float, scene: Scene) -> list[Setting]:
    """The settings that a daemon on the host took in just before then."""
    change = _change_before(host, began, scene)
    return change.settings if change else []


def oddities(host: Host, scene: Scene) -> list[Setting]:
    """The host's settings that hosts like it do not have."""
    return [one.own for one in differences(host, peers_of(host, scene.watched())) if one.own]


def is_about(knob: str, text: str) -> bool:
    """Whether the knob's name has a word of the text in it, as RESERVED_DISK has for RequestDisk."""
    words = {word.lower() for word in _PART_OF_A_NAME.findall(text)} - _IN_MANY_NAMES
    return any(word.removesuffix("s") in knob.lower() for word in words)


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
    return "/" in setting.shown and len(setting.value) >= _SHORTEST_TELLING_VALUE and not is_a_folder_for_everything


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
    settings = _likeliest_new(settings, host, scene)
    return _Change(host, reading.at, reading.is_a_start, settings) if reading and settings else None


def _not_yet_read(host: Host, told: str, lines: str, scene: Scene) -> Iterator[str]:
    """Tools, shadows and starters read the config at once, and a master that it keeps from starting may log nothing."""
    config, readings = host.answers.config or HostConfig(), scene.lives(host.name).config_readings
    name = scene.name(host.name, "the host")
    if config.complaint:
        yield f"HTCondor's tools on {name} say of its config: {quoted(config.complaint, _LONGEST_COMPLAINT)}"
    last_read = readings[-1].at + host.clock.skew + SLACK if readings else inf
    edited = [one for one in config.set_in_files() if config.changed.get(one.file or "", 0) > last_read]
    if news := [one for one in _likeliest_new(edited, host, scene) if place(one) not in told]:
        related = _most_related(news, f"{lines} {config.complaint}")
        yield f"No daemon on {name} has logged reading its latest edit, which has {_assignments(related)}."


def _likeliest_new(settings: list[Setting], host: Host, scene: Scene) -> list[Setting]:
    """Of the settings in files that were written. A file's time does not say which of its lines changed."""
    if before := _earlier_config(host):
        known = {(one.knob.upper(), one.value) for one in (*before.settings.values(), *before.set_in_files())}
        return [one for one in settings if (one.knob.upper(), one.value) not in known] or settings
    if len(settings) <= _KNOBS_NAMED:
        return settings
    odd = {one.own for one in differences(host, peers_of(host, scene.pool.hosts.values()))}
    return [one for one in settings if one in odd] or settings


def _earlier_config(host: Host) -> HostConfig | None:
    parsed = [answer.value for answer in host.answers.configs if answer.value and not answer.value.fault]
    return parsed[-2] if len(parsed) > 1 else None


def _most_related(settings: list[Setting], lines: str) -> list[Setting]:
    return sorted(settings, key=lambda setting: (-_shared_words(setting.knob, lines), -(setting.line or 0)))[
        :_KNOBS_NAMED
    ]


def _shared_words(knob: str, lines: str) -> int:
    """A log shortens words that a knob has in full, as with "auth" for AUTHENTICATION."""
    words = tuple(set(re.findall(r"[a-z]{4,}", lines.lower())))
    return sum(part.startswith(words) for part in re.split(r"[._]", knob.lower()))


def _changed(change: _Change, settings: list[Setting], began: float, scene: Scene) -> str:
    action = "restart" if change.by_restart else "reconfig"
    host = scene.name(change.host.name, "the host")
    delay = length_of_time(began - change.applied)
    when = f"This began {delay} after the {action} of {host} at {clock_time(change.applied)}"
    if not settings:
        return f"{when}."
    return f"{when}, which took in {_assignments(settings)}."


def _differences(host: Host, signs: Sequence[AnySign], scene: Scene) -> list[Difference]:
    faulty = {sign.host for sign in signs}
    working = [other for other in scene.watched() if other.name not in faulty]
    return differences(host, peers_of(host, working))


def _differs(host: Host, odd: list[Difference], scene: Scene) -> str:
    def words(one: Difference) -> str:
        own = f"{_assignment(one.own)} ({place(one.own)})" if one.own else f"no {one.knob}"
        if one.usual is None:
            return own
        usual = "another value" if one.own else "one"
        return f"{own}, where they have {usual if one.usual.is_withheld else brief(one.usual.shown, _LONGEST_VALUE)}"

    return f"Unlike the hosts that work, {scene.name(host.name, 'it')} has {'; '.join(map(words, odd))}."


def _assignments(settings: list[Setting]) -> str:
    return listed(f"{_assignment(one)} ({place(one)})" for one in settings)


def _assignment(setting: Setting) -> str:
    return setting.assignment(_LONGEST_VALUE)
