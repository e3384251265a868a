"""A host's HTCondor config, as its files say now. A running daemon has not seen an edit until it is reconfigured."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from condortui.model.jobs.arguments import LEFT_OUT, without_arguments
from condortui.model.logs.files import subsystem_of
from condortui.model.words import brief

_MACRO = re.compile(r"\$\((?P<knob>\w+)\)")


class Setting(NamedTuple):
    knob: str  # As it is set, such as STARTD.DENY_DAEMON.
    value: str  # With macros expanded.
    raw: str
    file: str | None = None  # None for a default.
    line: int | None = None
    has_a_default: bool = False  # If so, the host's own HTCondor defines it.
    is_random: bool = False  # Each reading of the config draws it anew. `value` is the most that it can be.
    is_withheld: bool = False  # Only the console shows its value.

    @property
    def shown(self) -> str:
        """The value, as a report may quote it. A transform's macros are expanded later, for each job."""
        if self.is_withheld:
            return LEFT_OUT
        is_expanded_later = self.is_random or self.knob.upper().startswith(("JOB_TRANSFORM_", "JOB_ROUTER_"))
        return without_arguments(self.raw if is_expanded_later else self.value)

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else str(self.file)

    def assignment(self, longest: int) -> str:
        return self.knob if self.is_withheld else f"{self.knob} = {brief(self.shown, longest)}"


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
    # Where a daemon reads the files otherwise than a tool does, as after `if $(IsStartd)`. By subsystem, then by knob.
    as_read_by: Mapping[str, Mapping[str, Setting]] = field(default_factory=dict)
    # The knobs that a running daemon has otherwise than the files, as it has them. One that it lacks has no file.
    as_run_by: Mapping[str, Mapping[str, Setting]] = field(default_factory=dict)
    folder_changed: float | None = None  # When a file last came into LOCAL_CONFIG_DIR or left it, by the host's clock.
    # By knob, when the program, map file or certificate that it names was last changed, by the host's clock.
    named_files_changed: Mapping[str, float] = field(default_factory=dict)

    def get(self, knob: str, daemon: str | None = None) -> Setting | None:
        """A daemon's own setting wins. With no daemon named, so does any daemon's over a default."""
        knob = knob.upper()
        if daemon is None:
            readings = (settings.get(knob) for settings in (self.settings, *self.as_read_by.values()))
            return next((setting for setting in readings if setting and setting.file), self.settings.get(knob))
        subsystem = subsystem_of(daemon)
        own = self.as_read_by.get(subsystem, {})
        names = (f"{subsystem}.{knob}", f"{knob}_{subsystem}", knob)
        return next(filter(None, (own.get(name) or self.settings.get(name) for name in names)), None)

    def source_of(self, knob: str, daemon: str | None = None) -> Setting | None:
        """The line of a file that decides the knob. A default may only pass on another, as COLLECTOR_HOST does."""
        setting = self.get(knob, daemon)
        if setting and not setting.file and (macro := _MACRO.fullmatch(setting.raw)):
            setting = self.get(macro["knob"], daemon)
        return setting if setting and setting.file else None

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
        return list(dict.fromkeys(self.by_reader().values()))

    def by_reader(self) -> dict[str, Setting]:
        """What the files set, by knob. A knob that a daemon reads otherwise is there twice, once as STARTD.START."""
        of_daemons = {f"{reader}.{knob}": one for reader, own in self.as_read_by.items() for knob, one in own.items()}
        return {knob: setting for knob, setting in {**of_daemons, **self.settings}.items() if setting.file}
