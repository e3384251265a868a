"""The queue by batch, as `condor_q` groups it."""

from collections import Counter
from typing import NamedTuple

from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.exits import Exit
from condortui.model.words import brief, natural
from condortui.pool.jobs.tally import Tally
from condortui.pool.pool import Pool
from condortui.state.jobs.progress import RunningJobs
from condortui.views.labels import Labels
from condortui.views.table import UNKNOWN, FigureTable
from condortui.views.work.dag_words import nodes_in_words

_LONGEST_NAME = 24
_EXITS_NAMED = 3


class BatchRow(NamedTuple):
    batch: Batch
    tally: Tally

    @property
    def urgency(self) -> tuple[bool, bool, int, int]:
        """A sort key. What is in the queue comes first, and there what has trouble."""
        queued, troubled = self.tally.idle + self.tally.running + self.tally.held, self.tally.held + self.tally.failed
        return not queued, not troubled, -troubled, -queued

    @property
    def text(self) -> str:
        return f"{self.batch.name} {self.batch.owner or ''}"

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        if name == "state":
            rows = ("idle", "running", "held", "completed", "failed", "removed")
            return tuple(row for row in rows if getattr(self.tally, row))
        batch = self.batch
        return {"user": (batch.owner,), "schedd": (batch.schedd,), "batch": (batch.name,)}.get(name)


def batches(pool: Pool) -> list[BatchRow]:
    return [BatchRow(*item) for item in pool.jobs.tallies.by_batch.items()]


def by_name(row: BatchRow) -> list[tuple[str, ...]]:
    return [natural(name or "") for name in row.batch]


def failures_of(batch: Batch, pool: Pool) -> list[tuple[Exit, int]]:
    """The most frequent first."""
    counts = +pool.jobs.tallies.failures.get(batch, Counter())
    return [(how, count) for how, count in counts.most_common() if how]


def batch_table(rows: list[BatchRow], pool: Pool, labels: Labels) -> FigureTable:
    dags = {batch_of(job): nodes_in_words(job, progress) for job, progress in RunningJobs(pool).dags()}
    has_several_schedds = len({batch.schedd for batch, _ in rows}) > 1

    def cells(batch: Batch, tally: Tally) -> list[str]:
        schedd = labels.host(batch.schedd) if batch.schedd and has_several_schedds else UNKNOWN
        counts = (f"{count:,}" for count in (tally.running, tally.idle, tally.held, tally.failed))
        done = f"{tally.completed:,}/{tally.jobs:,}"
        return [brief(batch.name, _LONGEST_NAME), brief(batch.owner or UNKNOWN, _LONGEST_NAME), schedd, done, *counts]

    def remark(batch: Batch) -> str:
        exits = ", ".join(f"{count:,} with {how.words}" for how, count in failures_of(batch, pool)[:_EXITS_NAMED])
        return "; ".join(filter(None, (dags.get(batch), exits and f"failed: {exits}")))

    headings = ("Batch", "Owner", "Schedd", "Done", "Run", "Idle", "Held", "Failed")
    return FigureTable(
        "Batches", "batch", headings, [cells(*row) for row in rows], 3, [remark(row.batch) for row in rows]
    )
