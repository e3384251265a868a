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

    @property
    def shown(self) -> str:
        """The macros in a transform are expanded later, for each job. Here they would come out empty."""
        return self.raw if self.knob.upper().startswith(("JOB_TRANSFORM_", "JOB_ROUTER_")) else self.value


class HostSetting(NamedTuple):
    host: str
    setting: Setting


class ConfigFault(NamedTuple):
    file: str
    line: int  # 0 if the whole file is at fault.
    message: str  # Empty where HTCondor gives none.

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class HostConfig:
    """It has every knob that a file sets, and a few defaults. If it does not parse, it has only the fault."""

    settings: Mapping[str, Setting] = field(default_factory=dict)  # By knob, in upper case.
    changed: Mapping[str, float] = field(default_factory=dict)  # When each file was last written, by the host's clock.
    unreadable: tuple[str, ...] = ()  # Files that this login cannot read. HTCondor's tools skip them silently.
    fault: ConfigFault | None = None
    complaint: str = ""  # What HTCondor's tools say of a config that they can parse, and do not like.
    stops_daemons: bool = False  # A daemon exits on that complaint.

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
