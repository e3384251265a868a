"""Themes: TOML files of named roles. Textual's own themes get their roles from their colours."""

import tomllib
from contextlib import suppress
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

from condortui.model.words import one_line

DEFAULT = "dark"

Roles = dict[str, Style]

_BASES = ("dark.toml", "light.toml")  # Other themes take what they leave out from these.
_COLOURS = ("background", "foreground", "primary", "panel")
# Each role, and for a theme that does not set it, the theme's colour and the attributes that stand in.
_ROLES = {
    "error": ("error", "bold"),
    "warning": ("warning", ""),
    "good": ("success", ""),
    "accent": ("primary", ""),
    "heading": ("primary", "bold"),
    "command": ("accent", ""),
    "muted": ("", "dim"),
    "strong": ("", "bold"),
    "cursor": ("", "bold"),
    "alert": ("error", "bold reverse"),
    "badge": ("warning", "bold reverse"),
    "unclaimed": ("", ""),
    "matched": ("warning", "bold"),
    "claimed": ("success", ""),
    "owner": ("", "dim"),
    "preempting": ("accent", ""),
    "drained": ("secondary", ""),
    "backfill": ("primary", ""),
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
        shipped = sorted(files("condortui.themes").iterdir(), key=lambda file: (file.name not in _BASES, file.name))
        for file in (*shipped, *(sorted(own_folder.glob("*.toml")) if own_folder else ())):
            if file.name.endswith(".toml"):
                try:
                    self._load(file)
                except (OSError, ValueError, ColorParseError, StyleSyntaxError) as error:
                    self.warnings.append(one_line(f"The theme {file.name} was skipped: {error}"))

    def first(self) -> str:
        """The last one chosen, unless the config file has named another since."""
        chosen, then_configured = "", ""
        with suppress(OSError, ValueError):
            chosen, then_configured = self._memory.read_text().split("\n")[:2] if self._memory else ("", "")
        name = (chosen if then_configured == self._configured else "") or self._configured or DEFAULT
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
        derived = {}
        for role, (source, attributes) in _ROLES.items():
            colour = getattr(theme, source, None) if source else None
            derived[role] = Style.parse(attributes or "none") + Style(
                color=Color.parse(colour).rich_color if colour else None
            )
        if theme.panel and not theme.ansi:
            derived["cursor"] = Style(bgcolor=Color.parse(theme.panel).rich_color)
        return derived | self._roles.get(theme.name, {})

    def _load(self, file: Traversable) -> None:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        colours, roles, dark = table.pop("colours", {}), table.pop("roles", {}), table.pop("dark", True)
        if not (isinstance(colours, dict) and isinstance(roles, dict) and isinstance(dark, bool)):
            raise ValueError("[colours] and [roles] must be tables, and dark true or false")
        if unknown := [*table, *(colours.keys() - _COLOURS), *(roles.keys() - _ROLES.keys())]:
            raise ValueError(f"unknown key {unknown[0]}")
        base = self.themes.get("dark" if dark else "light")
        hexes = {name: Color.parse(str(colours.get(name) or getattr(base, name, ""))).hex for name in _COLOURS}
        styles = {role: Style.parse(str(style)) for role, style in roles.items()}
        name = file.name.removesuffix(".toml")
        self._roles[name] = (self._roles[base.name] if base else {}) | styles
        self.themes[name] = Theme(
            name, hexes["primary"], background=hexes["background"], foreground=hexes["foreground"],
            surface=hexes["background"], panel=hexes["panel"], dark=dark,
        )  # fmt: skip
