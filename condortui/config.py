"""The config file. A mistake in it is reported with its key."""

import os
import re
import unicodedata
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from platformdirs import user_config_path

from condortui.model.intake import InputError
from condortui.model.logs.zones import parse_zone
from condortui.model.settings import Caps, HostSettings, Settings, Ssh, Thresholds
from condortui.model.words import one_line
from condortui.parse.stamps import site_pattern

TRANSPORTS = ("paramiko", "ssh")

Table = dict[str, Any]
Section = TypeVar("Section", Caps, Ssh, Thresholds, HostSettings)

_TYPE_NAMES = {
    str: "a string in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list of strings",
    dict: "a table",
}
_MAY_BE_ZERO = ("backfill_mib",)
_PLACE = re.compile(r"\(at line (?P<line>\d+), column (?P<column>\d+)\)$")
_TOO_LARGE = 10**12
_EVERY_HOST = "**"  # It matches like "*", but leaves that pattern free for a section of the user's.

_TOP_LEVEL_TYPES: dict[str, type] = {
    "default_pool": str,
    "time_format": str,
    "theme": str,
    "transient": list,
    "harmless": list,
    "on_problem": list,
    "on_problem_timeout": float,
    "journal": bool,
    "ssh": dict,
    "caps": dict,
    "thresholds": dict,
    "keys": dict,
    "pools": dict,
}
_POOL_TYPES: dict[str, type] = {
    "hosts": list,
    "discover": str,
    "include": list,
    "exclude": list,
    "transient": list,
    "host": dict,
}


@dataclass(frozen=True)
class PoolConfig:
    sources: list[str] = field(default_factory=list)
    discover: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hosts: dict[str, HostSettings] = field(default_factory=dict)  # By pattern; later ones win.
    transient: tuple[str, ...] = ()  # These add to the top level's.


@dataclass(frozen=True)
class Config:
    settings: Settings = field(default_factory=Settings)
    pools: dict[str, PoolConfig] = field(default_factory=dict)
    default_pool: str | None = None

    def pool_with(self, central_manager: str, ssh_config: str | None) -> str | None:
        """The named pool that is meant. Through another SSH config file, the same host name may be another site's."""
        own = self.settings.ssh.config
        if ssh_config and not (own and os.path.abspath(ssh_config) == os.path.abspath(os.path.expanduser(own))):
            return None
        return next((name for name, pool in self.pools.items() if pool.discover == central_manager), None)


def config_folder() -> Path:
    return user_config_path("condortui")


def load(path: Path | None = None) -> Config:
    """The default file may be missing. A file that the user named must exist."""
    asked = path or os.environ.get("CONDORTUI_CONFIG")
    path = Path(asked) if asked else config_folder() / "config.toml"
    if not asked and not os.path.lexists(path):
        return Config()
    import tomllib  # Imported late, because most runs have no file and should start quickly.

    try:
        text = path.read_text(encoding="utf-8-sig")
        return _config(tomllib.loads(text))
    except UnicodeDecodeError:
        problem = "this is not UTF-8 text. Save it as UTF-8"
    except OSError as error:
        problem = error.strerror or str(error)
    except tomllib.TOMLDecodeError as error:
        problem = _with_its_cause(str(error), text)
    except InputError as error:
        problem = str(error)
    raise InputError(one_line(f"{path}: {problem}"))


def _with_its_cause(problem: str, text: str) -> str:
    """Pasting brings in characters that look right, so the parser's line and column alone do not help."""
    place = _PLACE.search(problem)
    if place is None:
        return problem
    line = text.split("\n")[int(place["line"]) - 1]
    rest = line[int(place["column"]) - 1 :]
    if rest.startswith("```"):
        return f"{problem}. Remove the Markdown fences"
    if not rest[:1].isascii():
        name = unicodedata.name(rest[0], "character that is not ASCII").lower()
        return f"{problem}. There is a {name} there: type it again in plain ASCII"
    return problem


def _config(table: Table) -> Config:
    _check_types(table, _TOP_LEVEL_TYPES, prefix="")
    if "time_format" in table:
        try:
            site_pattern(table["time_format"])
        except ValueError as error:
            raise InputError(f"time_format: {error}") from None
    if "on_problem_timeout" in table:
        _check_values({"on_problem_timeout": table["on_problem_timeout"]}, prefix="")
    keys = _table_of(str, table, "keys", prefix="")
    pools = _table_of(dict, table, "pools", prefix="")
    default_pool = _default_pool(table.get("default_pool"), list(pools))
    settings = Settings(
        thresholds=_section(Thresholds(), table.get("thresholds", {}), "thresholds."),
        caps=_section(Caps(), table.get("caps", {}), "caps."),
        ssh=_section(Ssh(), table.get("ssh", {}), "ssh."),
        time_format=table.get("time_format"),
        theme=table.get("theme"),
        keys=keys,
        harmless=tuple(table.get("harmless", ())),
        transient=tuple(table.get("transient", ())),
        on_problem=_on_problem(table.get("on_problem", [])),
        on_problem_timeout=table.get("on_problem_timeout", Settings().on_problem_timeout),
        journal=table.get("journal", True),
    )
    return Config(settings, {name: _pool(pool, f"pools.{name}.") for name, pool in pools.items()}, default_pool)


def _on_problem(command: list[str]) -> tuple[str, ...]:
    if command and not command[0]:
        raise InputError("on_problem: the first item must be a program")
    if any("\0" in word for word in command):
        raise InputError("on_problem: a command cannot hold the character \\u0000")
    return tuple(command)


def _default_pool(chosen: str | None, names: list[str]) -> str | None:
    if chosen is None:
        return names[0] if len(names) == 1 else None
    if chosen not in names:
        raise InputError(f"default_pool: there is no [pools.{chosen}]")
    return chosen


def _pool(table: Table, prefix: str) -> PoolConfig:
    """`prefix`, here and below, is the start of each key's full name, for error messages."""
    host_types = _types_of(HostSettings())
    _check_types(table, _POOL_TYPES | host_types, prefix)
    if not table.get("hosts") and "discover" not in table:
        raise InputError(f"{prefix}hosts: a pool must set `hosts` or `discover`")
    host_sections = _table_of(dict, table, "host", prefix)
    for_every_host = {key: table[key] for key in host_types if key in table}
    hosts = {_EVERY_HOST: _section(HostSettings(), for_every_host, prefix)}
    for pattern, values in host_sections.items():
        hosts[pattern] = _section(HostSettings(), values, f"{prefix}host.{pattern}.")
    return PoolConfig(
        sources=table.get("hosts", []),
        discover=table.get("discover"),
        include=tuple(table.get("include", ())),
        exclude=tuple(table.get("exclude", ())),
        hosts=hosts,
        transient=tuple(table.get("transient", ())),
    )


def _table_of(value_type: type, parent: Table, key: str, prefix: str) -> Table:
    """A table whose keys the user chooses, and whose values all have one type."""
    table: Table = parent.get(key, {})
    _check_types(table, dict.fromkeys(table, value_type), f"{prefix}{key}.")
    return table


def _section(defaults: Section, table: Table, prefix: str) -> Section:
    _check_types(table, _types_of(defaults), prefix)
    _check_values(table, prefix)
    return replace(defaults, **table)


def _check_values(table: Table, prefix: str) -> None:
    for key, value in table.items():
        try:
            _check_value(key, value)
        except InputError as error:
            raise InputError(f"{prefix}{key}: {error}") from None


def _check_value(key: str, value: Any) -> None:
    if type(value) in (int, float):  # `isinstance` would take true and false for numbers.
        if key in _MAY_BE_ZERO:
            if value < 0:
                raise InputError("must be 0 or more")
        elif not value > 0:  # Unlike `value <= 0`, this also refuses nan.
            raise InputError("must be above 0")
        if value >= _TOO_LARGE:
            raise InputError(f"must be below {_TOO_LARGE:,}")
    elif key == "transport" and value not in TRANSPORTS:
        raise InputError(f"must be {' or '.join(TRANSPORTS)}")
    elif key == "timezone":
        parse_zone(value)


def _types_of(section: Section) -> dict[str, type]:
    """The type of each field. A field of `str | None` takes a string, because TOML has no None."""
    types = {}
    for item in fields(section):
        alternatives = get_args(item.type) or (item.type,)
        types[item.name] = next(option for option in alternatives if option is not type(None))
    return types


def _check_types(table: Table, types: dict[str, type], prefix: str) -> None:
    for key, value in table.items():
        if key not in types:
            raise InputError(f"{prefix}{key}: unknown key; {_suggestion(key, list(types))}")
        if not _has_type(value, types[key]):
            raise InputError(f"{prefix}{key}: must be {_TYPE_NAMES[types[key]]}")


def _has_type(value: object, wanted: type) -> bool:
    if wanted is float:
        return type(value) in (int, float)
    if wanted is list:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    return type(value) is wanted


def _suggestion(key: str, known: list[str]) -> str:
    from difflib import get_close_matches  # Imported late, because only a mistake needs it.

    if similar := get_close_matches(key, known, n=1):
        return f"did you mean {similar[0]}?"
    return f"the keys here are {', '.join(known)}"
