"""Measures of config that breaks nothing yet: a knob that is misspelt, and a setting that lets anyone in."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from weakref import WeakKeyDictionary

from condortui.model.answer import Answer
from condortui.model.condor.host_config import HostConfig, Setting
from condortui.model.condor.knob_names import fixed_knobs, is_defined, spellings
from condortui.pool.hosts.host import Host
from condortui.state.measured import Measured

_ALIKE = 0.92  # How near a name must be to count as a misspelling, from 0 to 1.
_LEVELS_THAT_CHANGE_THINGS = ("WRITE", "DAEMON", "ADMINISTRATOR", "NEGOTIATOR", "CONFIG")
_ANYONE = {"*", "*/*", "*@*", "*@*/*"}
_NOT_REQUIRED = ("NEVER", "OPTIONAL")
_DAEMONS = ("schedd", "startd", "collector", "negotiator", "master")


@dataclass(frozen=True, kw_only=True)
class Doubtful(Measured):
    setting: Setting
    daemon: str = ""
    level: str = ""  # Of access.
    meant: str = ""  # The knob whose name it nearly has.


@dataclass(frozen=True)
class Audit:
    misspelt: tuple[Doubtful, ...] = ()
    believes_anyone: tuple[Doubtful, ...] = ()
    asks_no_one: tuple[Doubtful, ...] = ()


_latest: WeakKeyDictionary[Host, tuple[Answer[HostConfig], Audit]] = WeakKeyDictionary()


def audit_of(host: Host) -> Audit:
    answer = host.answers.configs[-1] if host.answers.configs else None
    if answer is None or answer.value is None:
        return Audit()
    if host not in _latest or _latest[host][0] is not answer:
        config, daemons = answer.value, [daemon for daemon in _DAEMONS if daemon in host.expected_daemons()]
        checks = _misspelt(answer, config), _believing(answer, config, daemons), _asking_no_one(answer, config, daemons)
        misspelt, believing, asking = map(tuple, checks)
        _latest[host] = answer, Audit(misspelt, believing[:1], asking[:1])
    return _latest[host][1]


def _misspelt(answer: Answer[HostConfig], config: HostConfig) -> Iterator[Doubtful]:
    """A knob that HTCondor does not define, that no other refers to, and whose name is nearly one of HTCondor's."""
    settings = config.set_in_files()
    texts = " ".join(one.raw for one in settings).upper()
    for setting in settings:
        name = spellings(setting.knob)[-1]
        is_unused = not setting.has_a_default and not is_defined(setting.knob, setting.value) and name not in texts
        if is_unused and (meant := _nearest_knob(name)):
            yield _doubtful(answer, setting, meant=meant)


@lru_cache(4096)
def _nearest_knob(name: str) -> str | None:
    """Never one that differs only by its number, or by a word at either end."""
    found = get_close_matches(name, fixed_knobs(), 1, _ALIKE)
    is_a_relative = found and (name.rstrip("0123456789") == found[0] or abs(len(name) - len(found[0])) > 2)
    return found[0] if found and not is_a_relative else None


def _believing(answer: Answer[HostConfig], config: HostConfig, daemons: list[str]) -> Iterator[Doubtful]:
    for daemon in daemons:
        for level in _LEVELS_THAT_CHANGE_THINGS:
            methods = _security("AUTHENTICATION_METHODS", level, daemon, config)
            if methods and "CLAIMTOBE" in methods.value.upper():
                yield _doubtful(answer, methods, daemon=daemon, level=level)


def _asking_no_one(answer: Answer[HostConfig], config: HostConfig, daemons: list[str]) -> Iterator[Doubtful]:
    """Encryption or integrity that is required brings authentication with it."""
    for daemon in daemons:
        for level in _LEVELS_THAT_CHANGE_THINGS:
            setting, *others = (
                _security(one, level, daemon, config) for one in ("AUTHENTICATION", "ENCRYPTION", "INTEGRITY")
            )
            is_open = setting and setting.value.upper() in _NOT_REQUIRED
            is_brought = any(other and other.value.upper() == "REQUIRED" for other in others)
            if setting and is_open and not is_brought and _ANYONE.intersection(config.words(f"ALLOW_{level}", daemon)):
                yield _doubtful(answer, setting, daemon=daemon, level=level)


def _security(feature: str, level: str, daemon: str, config: HostConfig) -> Setting | None:
    return config.source_of(f"SEC_{level}_{feature}", daemon) or config.source_of(f"SEC_DEFAULT_{feature}", daemon)


def _doubtful(
    answer: Answer[HostConfig], setting: Setting, daemon: str = "", level: str = "", meant: str = ""
) -> Doubtful:
    return Doubtful(
        host=answer.host,
        excerpt=answer.excerpt(f"{setting.assignment(100)} in {setting.place}"),
        subject=(setting.knob.upper(),),
        setting=setting,
        daemon=daemon,
        level=level,
        meant=meant,
    )
