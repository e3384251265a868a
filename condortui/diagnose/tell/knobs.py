"""Gives the value, file and line of each knob that a story names, so that the admin need not go and look."""

from collections.abc import Iterable, Iterator, Sequence

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.model.advice import Advice, Command
from condortui.model.condor.host_config import HostConfig, HostSetting, Setting
from condortui.model.logs.files import subsystem_of
from condortui.state.config.changes import config_at

_HOSTS_SEARCHED = 5
_SETTINGS_ADDED = 2
_LONGEST_VALUE = 400


def where_set(knob: str, host: str | None, scene: Scene, daemon: str | None = None) -> Advice:
    """A sentence with a knob's value, file and line; if the host was not asked, the command that shows them."""
    config = scene.config(host)
    if host is None or config is None:
        subsystem = ("-subsystem", subsystem_of(daemon)) if daemon else ()
        return Advice(Command("condor_config_val", *subsystem, "-v", knob), " shows the file and line.")
    if setting := config.source_of(knob, daemon):
        return set_in(HostSetting(host, setting), scene)
    return Advice(f"{knob} is not set on {scene.name(host, 'that host')}.")


def set_in(found: HostSetting, scene: Scene) -> Advice:
    host, setting = found
    words = f"{scene.name(host, 'The host')} sets {setting.assignment(_LONGEST_VALUE)} in {setting.place}."
    return Advice(words, cites=(found,))


def with_config(
    story: Story, faulty: Sequence[str], ended: float | None, scene: Scene
) -> tuple[Story, tuple[HostSetting, ...]]:
    """The settings that the story names. If it gives the place of none, the first few are added to its advice.

    Those of a problem that has ended are as they were then.
    """
    cited = Advice(story.advice).cites
    named = [
        HostSetting(host, setting)
        for host in faulty[:_HOSTS_SEARCHED]
        if (config := scene.config(host))
        for setting in settings_of(story.knobs, config_at(scene.pool.hosts[host], ended) if ended else config)
    ]
    # The setting that the story gives is the one to edit. Another of that name may be one that it overrides.
    settings = tuple(dict.fromkeys([*cited, *named]))
    added = [] if cited else [found for found in settings if found.host == faulty[0]][:_SETTINGS_ADDED]
    return story._replace(advice=Advice(story.advice, *(Advice(" ", set_in(one, scene)) for one in added))), settings


def settings_of(knobs: Iterable[str], config: HostConfig) -> Iterator[Setting]:
    """The line that sets each knob, and those that set it for one daemon."""
    for_one_daemon = {name: one for name, one in config.by_reader().items() if "." in name}
    for knob in filter(None, knobs):
        if setting := config.source_of(knob):
            yield setting
        yield from (one for name, one in for_one_daemon.items() if name.endswith(f".{knob}"))
