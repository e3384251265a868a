"""Everything the config file can tune, with its defaults."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from condortui.model.logs.address import short_name

MIB = 1 << 20


@dataclass(frozen=True, slots=True)
class Thresholds:
    no_match_cycles: int = 3
    restart_loop_runs: int = 3
    black_hole_jobs: int = 3
    black_hole_seconds: int = 60
    clock_skew_seconds: int = 30
    stable_seconds: int = 600
    linger_seconds: int = 3600


@dataclass(frozen=True, slots=True)
class Caps:
    events: int = 200_000
    finished_jobs: int = 50_000
    runs_per_job: int = 500
    slot_history: int = 200
    raw_text_mib: int = 64
    backfill_mib: int = 16
    quiet_logs: int = 5000
    peers: int = 10_000


@dataclass(frozen=True, slots=True)
class Ssh:
    transport: str = "paramiko"
    config: str | None = None
    timeout: float = 10.0
    sudo: bool = False
    ask_daemons: bool = True
    big_pool_hosts: int = 200  # With more hosts than this, --discover does not follow the execute hosts.
    most_attached: int = 20  # Execute hosts of a big pool that problems may have attached at once.


@dataclass(frozen=True, slots=True)
class HostSettings:
    user: str | None = None
    log_dir: str | None = None
    timezone: str | None = None
    transport: str | None = None
    sudo: bool | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    thresholds: Thresholds = Thresholds()
    caps: Caps = Caps()
    ssh: Ssh = Ssh()
    time_format: str | None = None
    zones: dict[str, str] = field(default_factory=dict)  # By host pattern; the last match wins.
    theme: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    harmless: tuple[str, ...] = ()  # Lines that look like errors, and that the site knows to be harmless.
    transient: tuple[str, ...] = ()  # Patterns for hosts that come and go by design.
    on_problem: tuple[str, ...] = ()  # A program and its arguments.
    on_problem_timeout: float = 30.0
    journal: bool = True
    keeps_arguments: bool = True  # Of jobs. Only the console does, unless a command is asked to.

    def is_transient(self, host: str) -> bool:
        return any(fnmatchcase(name, glob) for glob in self.transient for name in (host, short_name(host)))
