"""Themes: TOML files of named roles. Textual's own themes get their roles from their colours."""

import tomllib
from contextlib import suppress
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

from condortui.model.words import one_line

DEFAULT = "dark"

Roles = dict[str, Style]

_BASES = ("dark.toml", "light.toml")  # Other themes take what they leave out from these.
_COLOURS = ("background", "foreground", "primary", "panel")


class _Fallback(NamedTuple):
    """How a role looks in a theme that does not set it."""

    colour: str = ""  # The name of one of a Textual theme's colours.
    attributes: str = "none"


_ROLES = {
    "error": _Fallback("error", "bold"),
    "warning": _Fallback("warning"),
    "good": _Fallback("success"),
    "accent": _Fallback("primary"),
    "heading": _Fallback("primary", "bold"),
    "command": _Fallback("accent"),
    "muted": _Fallback(attributes="dim"),
    "strong": _Fallback(attributes="bold"),
    "cursor": _Fallback(attributes="bold"),
    "alert": _Fallback("error", "bold reverse"),
    "badge": _Fallback("warning", "bold reverse"),
    "unclaimed": _Fallback(),
    "matched": _Fallback("warning", "bold"),
    "claimed": _Fallback("success"),
    "owner": _Fallback(attributes="dim"),
    "preempting": _Fallback("accent"),
    "drained": _Fallback("secondary"),
    "backfill": _Fallback("primary"),
}


class Themes:
    def __init__(
        self, own_folder: Path | None = None, memory: Path | None = None, configured: str | None = None
    ) -> None:
        self.themes: dict[str, Theme] = {}
        self.warnings: list[str] = []
        self._roles: dict[str, Roles] = {}
        self._memory = memory
        self._configured = configured or ""
        for file in _theme_files(own_folder):
            try:
                self._load(file)
            except (OSError, ValueError, ColorParseError, StyleSyntaxError) as error:
                self.warnings.append(one_line(f"The theme {file.name} was skipped: {error}"))

    def first(self) -> str:
        """The theme to start with: the last one chosen, unless the config file has named another since."""
        name = self._remembered() or self._configured or DEFAULT
        if name in self.themes or name in BUILTIN_THEMES:
            return name
        self.warnings.append(one_line(f"There is no theme called {name}."))
        return DEFAULT

    def remember(self, name: str) -> None:
        with suppress(OSError):
            if self._memory:
                self._memory.parent.mkdir(parents=True, exist_ok=True)
                self._memory.write_text(f"{name}\n{self._configured}\n")

    def roles(self, theme: Theme) -> Roles:
        derived = {role: _derived_style(theme, fallback) for role, fallback in _ROLES.items()}
        if theme.panel and not theme.ansi:
            derived["cursor"] = Style(bgcolor=Color.parse(theme.panel).rich_color)
        return derived | self._roles.get(theme.name, {})

    def _remembered(self) -> str | None:
        if self._memory is None:
            return None
        try:
            chosen, configured_then, *_ = self._memory.read_text().split("\n")
        except (OSError, ValueError):
            return None
        return chosen if configured_then == self._configured else None

    def _load(self, file: Traversable) -> None:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        colours = table.pop("colours", {})
        roles = table.pop("roles", {})
        dark = table.pop("dark", True)
        if not (isinstance(colours, dict) and isinstance(roles, dict) and isinstance(dark, bool)):
            raise ValueError("[colours] and [roles] must be tables, and dark true or false")
        if unknown := [*table, *(colours.keys() - _COLOURS), *(roles.keys() - _ROLES.keys())]:
            raise ValueError(f"unknown key {unknown[0]}")
        base = self.themes.get("dark" if dark else "light")
        hexes = {name: Color.parse(str(colours.get(name) or getattr(base, name, ""))).hex for name in _COLOURS}
        styles = {role: Style.parse(str(style)) for role, style in roles.items()}
        inherited = self._roles[base.name] if base else {}
        name = file.name.removesuffix(".toml")
        self._roles[name] = inherited | styles
        self.themes[name] = Theme(
            name,
            primary=hexes["primary"],
            background=hexes["background"],
            foreground=hexes["foreground"],
            surface=hexes["background"],
            panel=hexes["panel"],
            dark=dark,
        )


def _theme_files(own_folder: Path | None) -> list[Traversable]:
    """In the order of loading: the two bases, our other themes, then the user's."""
    shipped = [file for file in files("condortui.themes").iterdir() if file.name.endswith(".toml")]
    shipped.sort(key=lambda file: (file.name not in _BASES, file.name))
    own = sorted(own_folder.glob("*.toml")) if own_folder else []
    return [*shipped, *own]


def _derived_style(theme: Theme, fallback: _Fallback) -> Style:
    style = Style.parse(fallback.attributes)
    if colour := getattr(theme, fallback.colour, None):
        style += Style(color=Color.parse(colour).rich_color)
    return style
