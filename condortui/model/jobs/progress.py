"""How far a running job has come, as its schedd has it. By default, what it uses is up to 20 minutes old there."""

from typing import NamedTuple


class Transfer(NamedTuple):
    direction: str  # input or output
    since: float | None
    is_queued: bool


class DagProgress(NamedTuple):
    """DAGMan's counts of its nodes."""

    ready: int
    in_pre_script: int
    queued: int
    in_post_script: int
    at: float | None
    throttles: tuple[tuple[str, int], ...]  # As in ("idle jobs", 1000).


class Progress(NamedTuple):
    """Times are by the clock of the access point."""

    number: str
    started: float | None
    reported_after: float | None  # Seconds into the run at which the starter sent the next three.
    cpu_seconds: float | None
    memory_mb: int | None
    gpus_used: float | None
    transfer: Transfer | None
    checkpoints: int  # In this run.
    dag: DagProgress | None
    printed: float | None  # When it last wrote to its output or error file, as of the starter's report.
