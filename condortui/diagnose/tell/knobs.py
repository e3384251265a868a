"""Gives the value, file and line of each knob that a story names, so that the admin need not go and look."""

import re
from collections.abc import Iterator, Sequence

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.model.advice import Advice, Command
from condortui.model.condor.host_config import HostConfig, HostSetting, Setting
from condortui.model.logs.files import subsystem_of

_KNOB = re.compile(r"(?<![\w/$(.-])[A-Z][A-Z0-9_]{2,}(?![\w/(-])")
_MACRO = re.compile(r"\$\((?P<knob>\w+)\)")
_HOSTS_SEARCHED = 5
_SETTINGS_ADDED = 2
_LONGEST_VALUE = 400


def where_set(knob: str, host: str | None, scene: Scene, daemon: str | None = None) -> Advice:
    """A sentence with a knob's value, file and line; if the host was not asked, the command that shows them."""
    config = scene.config(host)
    if host is None or config is None:
        subsystem = ("-subsystem", subsystem_of(daemon)) if daemon else ()
        return Advice(Command("condor_config_val", *subsystem, "-v", knob), " shows the file and line.")
    if setting := source_of(knob, config, daemon):
        return Advice(set_in(HostSetting(host, setting), scene))
    return Advice(f"{knob} is not set on {scene.name(host, 'that host')}.")


def source_of(knob: str, config: HostConfig, daemon: str | None = None) -> Setting | None:
    """The line of a file that decides the knob. A default may only pass on another knob, as COLLECTOR_HOST does."""
    setting = config.get(knob, daemon)
    if setting and not setting.file and (macro := _MACRO.fullmatch(setting.raw)):
        setting = config.get(macro["knob"], daemon)
    return setting if setting and setting.file else None


def set_in(found: HostSetting, scene: Scene) -> str:
    host, setting = found
    return f"{scene.name(host, 'The host')} sets {setting.assignment(_LONGEST_VALUE)} in {place(setting)}."


def place(setting: Setting) -> str:
    return f"{setting.file}, line {setting.line}" if setting.line else str(setting.file)


def with_config(
    story: Story, faulty: Sequence[str], peers: Sequence[str], scene: Scene
) -> tuple[Story, tuple[HostSetting, ...]]:
    """The settings that the story names, and the story with those added that it does not already give."""
    text = f"{story.summary} {story.cause} {story.advice}"
    knobs = list(dict.fromkeys(_KNOB.findall(text)))
    of_faulty = list(_named(knobs, faulty[:_HOSTS_SEARCHED], scene))
    of_peers = [found for found in _named(knobs, peers[:_HOSTS_SEARCHED], scene) if set_in(found, scene) in text]
    # The setting that the story gives is the one to edit. Another of that name may be one that it overrides.
    of_faulty.sort(key=lambda found: set_in(found, scene) not in text)
    config = tuple(dict.fromkeys([*of_faulty, *of_peers]))
    if any(place(found.setting) in text for found in config):
        return story, config
    added = [f" {set_in(found, scene)}" for found in of_faulty if found.host == faulty[0]][:_SETTINGS_ADDED]
    return story._replace(advice=Advice(story.advice, *added)) if added else story, config


def _named(knobs: list[str], hosts: Sequence[str], scene: Scene) -> Iterator[HostSetting]:
    for host in hosts:
        if config := scene.config(host):
            for_one_daemon = {name: one for name, one in config.by_reader().items() if "." in name}
            for knob in knobs:
                if setting := source_of(knob, config):
                    yield HostSetting(host, setting)
                yield from (HostSetting(host, one) for name, one in for_one_daemon.items() if name.endswith(f".{knob}"))
