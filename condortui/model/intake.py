"""What sources hand to the engine, and what may be asked of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from condortui.model.answer import Answer

GAP_MARK = "[condortui] lines may be missing here: "
"""Starts a line that a source puts where it lost track. Being text, it survives in a bundle."""

CENSUS_FILE = "condor_status"
KERNEL_FILE = "dmesg"
BUNDLE_MANIFEST = "condortui-bundle.json"
BUNDLE_VERSION = 2


class Chunk(NamedTuple):
    """Whole lines of one log, with secrets masked and control characters made visible."""

    host: str
    file: str
    text: str
    written: float  # About when; it places dates that have no year.
    caught_up: bool = True  # Nothing more is waiting, so the last record is whole.
    saved: bool = False  # A person may have edited it, so it may need repair.
    final: bool = False  # Nothing more will ever come.


class Older(NamedTuple):
    """Lines from before where reading began, for viewing only. Empty when there are no more."""

    host: str
    file: str
    text: str


class Link(StrEnum):
    CONNECTING = "connecting"
    LOADING = "loading"
    LIVE = "live"
    SAVED = "saved"
    LOST = "lost"  # Was read, and is being retried.
    FAILED = "failed"
    LISTED = "listed"  # We do not connect to it. It is in a big pool, and known only through the collector.


ARRIVING = (Link.CONNECTING, Link.LOADING)


@dataclass(frozen=True, slots=True)
class HostReport:
    """A source's whole view of one host. Each replaces the one before."""

    host: str
    link: Link
    error: str | None = None
    seen: float | None = None  # The last good read, once the link is lost.
    named: bool = True  # False if `host` is only the name of a file or folder.
    zone: str | None = None  # An IANA name, or an offset such as -06:00.
    skew: float | None = None  # Seconds that its clock is ahead of ours.
    unreadable: dict[str, str] = field(default_factory=dict)
    partial: tuple[str, ...] = ()  # Logs whose beginning was not read.
    notes: tuple[str, ...] = ()
    incomplete: bool = False  # It was to list the pool's other hosts, and could not.
    time_format: str | None = None  # The host's own DEBUG_TIME_FORMAT.
    not_asked: str | None = None  # Why its daemons are not asked how things are now.
    discovered: bool = False  # The collector named it; the user did not.
    transient: bool = False  # It matched `transient` in the config of whoever made this bundle.
    is_folder: bool = False  # It is a folder on this machine, which may be a copy that nothing writes to.


class Listed(NamedTuple):
    """Reports on hosts that are known only through the collector. There may be thousands at once."""

    reports: tuple[HostReport, ...]


class Prompt(NamedTuple):
    """A question from a login. The source waits until `answer` is called; None declines."""

    text: str
    secret: bool
    answer: Callable[[str | None], None]


class Attach(NamedTuple):
    host: str


class AttachOnly(NamedTuple):
    """Of the hosts that are known through the collector, follow these and let go of the others."""

    hosts: frozenset[str]


class FetchOlder(NamedTuple):
    host: str
    file: str


Delivery = Chunk | Older | HostReport | Listed | Prompt | Answer[Any]
Request = Attach | AttachOnly | FetchOlder


class Intake(Protocol):
    """The engine's end of the two queues."""

    label: str
    mode: str  # live | saved | recording

    @property
    def can_attach(self) -> bool: ...

    def take(self, timeout: float) -> Delivery | None: ...

    def request(self, request: Request) -> None: ...

    def give_way(self, seconds: float) -> None: ...

    def finished(self) -> bool: ...

    def close(self) -> None: ...


class InputError(Exception):
    """Something the user gave cannot be used. The message is one line that names the cause."""
