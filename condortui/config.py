"""The config file. A mistake in it is reported with its key."""

import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_config_path

from condortui.model.intake import InputError
from condortui.model.settings import Caps, HostSettings, Settings, Ssh, Thresholds
from condortui.model.words import one_line
from condortui.model.zones import parse_zone
from condortui.parse.stamps import site_pattern

TRANSPORTS = ("paramiko", "ssh")

Table = dict[str, Any]
Section = TypeVar("Section", Caps, Ssh, Thresholds, HostSettings)

_NOUNS = {
    str: "a string in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list of strings",
    dict: "a table",
}
_MAY_BE_ZERO = ("backfill_mib",)


@dataclass(frozen=True)
class PoolConfig:
    sources: list[str] = field(default_factory=list)
    discover: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hosts: dict[str, HostSettings] = field(default_factory=dict)  # By pattern; later ones win.


@dataclass(frozen=True)
class Config:
    settings: Settings = field(default_factory=Settings)
    pools: dict[str, PoolConfig] = field(default_factory=dict)
    default_pool: str | None = None


def config_folder() -> Path:
    return user_config_path("condortui")


def load(path: Path | None = None) -> Config:
    """The default file need not exist; one that was asked for must."""
    asked = path or os.environ.get("CONDORTUI_CONFIG")
    path = Path(asked) if asked else config_folder() / "config.toml"
    if not asked and not os.path.lexists(path):
        return Config()
    import tomllib  # Most runs have no file, and start-up time counts.

    try:
        return _config(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        problem = "not UTF-8 text: save it as UTF-8"
    except OSError as error:
        problem = error.strerror or str(error)
    except (tomllib.TOMLDecodeError, InputError) as error:
        problem = str(error)
    raise InputError(one_line(f"{path}: {problem}"))


def _config(table: Table) -> Config:
    types = {"default_pool": str, "time_format": str, "theme": str} | dict.fromkeys(
        ("ssh", "caps", "thresholds", "keys", "pools"), dict
    )
    _check(table, types, "")
    if "time_format" in table:
        try:
            site_pattern(table["time_format"])
        except ValueError as error:
            raise InputError(f"time_format: {error}") from None
    keys = table.get("keys", {})
    _check(keys, dict.fromkeys(keys, str), "keys.")
    pools = table.get("pools", {})
    _check(pools, dict.fromkeys(pools, dict), "pools.")
    default = table.get("default_pool", next(iter(pools)) if len(pools) == 1 else None)
    if default is not None and default not in pools:
        raise InputError(f"default_pool: there is no [pools.{default}]")
    settings = Settings(
        _section(Thresholds(), table.get("thresholds", {}), "thresholds."),
        _section(Caps(), table.get("caps", {}), "caps."),
        _section(Ssh(), table.get("ssh", {}), "ssh."),
        table.get("time_format"),
        theme=table.get("theme"),
        keys=keys,
    )
    return Config(settings, {name: _pool(pool, f"pools.{name}.") for name, pool in pools.items()}, default)


def _pool(table: Table, at: str) -> PoolConfig:
    shared = _types(HostSettings())
    _check(table, {"hosts": list, "discover": str, "include": list, "exclude": list, "host": dict, **shared}, at)
    if not table.get("hosts") and "discover" not in table:
        raise InputError(f"{at}hosts: a pool needs hosts or discover")
    own = table.get("host", {})
    _check(own, dict.fromkeys(own, dict), f"{at}host.")
    hosts = {"**": _section(HostSettings(), {key: table[key] for key in shared if key in table}, at)}
    hosts |= {name: _section(HostSettings(), values, f"{at}host.{name}.") for name, values in own.items()}
    return PoolConfig(
        table.get("hosts", []),
        table.get("discover"),
        tuple(table.get("include", ())),
        tuple(table.get("exclude", ())),
        hosts,
    )


def _section(defaults: Section, table: Table, at: str) -> Section:
    _check(table, _types(defaults), at)
    for key, value in table.items():
        if (type(value) in (int, float) and not 0 <= value < 1e12) or (
            value == 0 and value is not False and key not in _MAY_BE_ZERO
        ):
            raise InputError(f"{at}{key}: must be above 0")
        if key == "transport" and value not in TRANSPORTS:
            raise InputError(f"{at}{key}: must be {' or '.join(TRANSPORTS)}")
        if key == "timezone":
            try:
                parse_zone(value)
            except InputError as error:
                raise InputError(f"{at}{key}: {error}") from None
    return replace(defaults, **table)


def _types(section: Section) -> dict[str, type]:
    return {item.name: getattr(item.type, "__args__", [item.type])[0] for item in fields(section)}


def _check(table: Table, types: dict[str, Any], at: str) -> None:
    for key, value in table.items():
        if key not in types:
            from difflib import get_close_matches

            near = get_close_matches(key, types, 1)
            raise InputError(
                f"{at}{key}: unknown key; "
                + (f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(types)}")
            )
        fits = type(value) is types[key] or (types[key] is float and type(value) is int)
        if not fits or (isinstance(value, list) and not all(isinstance(item, str) for item in value)):
            raise InputError(f"{at}{key}: must be {_NOUNS[types[key]]}")
