"""A host's HTCondor config, as its files say now. A running daemon has not seen an edit until it is reconfigured."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from condortui.model.files import subsystem_of


class Setting(NamedTuple):
    knob: str  # As it is set, such as STARTD.DENY_DAEMON.
    value: str  # With macros expanded.
    raw: str
    file: str | None = None  # None for a default.
    line: int | None = None


class HostSetting(NamedTuple):
    host: str
    setting: Setting


class ConfigFault(NamedTuple):
    file: str
    line: int
    message: str  # Empty where HTCondor gives none.


@dataclass(frozen=True, slots=True)
class HostConfig:
    """It has every knob that a file sets, and a few defaults. If it does not parse, it has only the fault."""

    settings: Mapping[str, Setting] = field(default_factory=dict)  # By knob, in upper case.
    changed: Mapping[str, float] = field(default_factory=dict)  # When each file was last written, by the host's clock.
    unreadable: tuple[str, ...] = ()  # Files that this login cannot read. HTCondor's tools skip them silently.
    fault: ConfigFault | None = None

    def get(self, knob: str, daemon: str | None = None) -> Setting | None:
        """A daemon's own setting wins."""
        knob = knob.upper()
        names = [knob]
        if daemon:
            names = [f"{subsystem_of(daemon)}.{knob}", f"{knob}_{subsystem_of(daemon)}", knob]
        return next((self.settings[name] for name in names if name in self.settings), None)

    def value(self, knob: str, daemon: str | None = None) -> str:
        setting = self.get(knob, daemon)
        return setting.value if setting else ""

    def words(self, knob: str, daemon: str | None = None) -> list[str]:
        """The items of a list."""
        return re.findall(r"[^\s,]+", self.value(knob, daemon))

    def number(self, knob: str, daemon: str | None = None) -> int | None:
        """None if it is unset, or an expression."""
        value = self.value(knob, daemon)
        return int(value) if re.fullmatch(r"[0-9]{1,12}", value) else None

    def set_in_files(self) -> list[Setting]:
        return [setting for setting in self.settings.values() if setting.file]
