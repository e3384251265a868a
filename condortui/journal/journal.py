"""Reads a journal, and keeps it within its bounds. Each method raises `JournalFault` if the file cannot be used."""

import json
from collections.abc import Iterable
from math import inf
from sqlite3 import Connection

from condortui.journal.database import Database
from condortui.journal.problems import problems_between
from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.past import THINNING, Past, PastProblem, Sample, Spell

MOST_PROBLEMS = 10_000
_LONGEST_KEPT = 400 * DAY


class Journal(Database):
    def problems(self, since: float = -inf, until: float = inf, most: int = MOST_PROBLEMS) -> list[PastProblem]:
        with self.transaction() as db:
            return problems_between(db, since, until, most)

    def past(self, since: float = -inf, until: float = inf) -> Past:
        """A writer that saw only a part of the pool counts only where none saw the whole."""
        of_samples = """SELECT time, figures, is_estimated FROM samples WHERE time BETWEEN :since AND :until
            AND is_whole = (SELECT max(is_whole) FROM samples WHERE time BETWEEN :since AND :until) ORDER BY time"""
        of_problems = """SELECT opened, last_open, severity FROM problems
            WHERE (resolved IS NULL OR resolved >= :since) AND opened <= :until"""
        span = {"since": since, "until": until}
        with self.transaction() as db:
            return Past(
                [
                    Sample(time, _figures(text), bool(estimated))
                    for time, text, estimated in db.execute(of_samples, span)
                ],
                [
                    Spell(float(opened), float(last), Severity(word))
                    for opened, last, word in db.execute(of_problems, span)
                ],
            )

    def vitals(self, since: float) -> list[Sample]:
        with self.transaction() as db:
            rows = db.execute("SELECT time, figures FROM vitals WHERE time >= ? ORDER BY time", (since,))
            return [Sample(time, _figures(text)) for time, text in rows]

    def last_look(self) -> float | None:
        """When someone was last at the keys of a console."""
        with self.transaction() as db:
            row = db.execute("SELECT time FROM moments WHERE name = 'look'").fetchone()
            return float(row[0]) if row else None


def note_look(db: Connection, time: float) -> None:
    db.execute(
        "INSERT INTO moments VALUES ('look', ?) ON CONFLICT DO UPDATE SET time = max(time, excluded.time)", (time,)
    )


def has_samples(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM samples").fetchone() is not None


def note_samples(db: Connection, samples: Iterable[Sample], is_whole: bool) -> None:
    rows = ((int(one.time), is_whole, one.is_estimated, json.dumps(one.figures)) for one in samples if one.figures)
    db.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?)", rows)


def note_vitals(db: Connection, sample: Sample) -> None:
    """HTCondor renews them only every few minutes, so one a minute is plenty."""
    if sample.figures:
        db.execute(
            "INSERT OR IGNORE INTO vitals VALUES (?, ?)", (int(sample.time // 60 * 60), json.dumps(sample.figures))
        )


def thin(db: Connection, now: float) -> None:
    for age, stretch in THINNING:
        first_of_each = "SELECT min(time) FROM samples WHERE time < :limit GROUP BY time / :stretch, is_whole"
        query = f"DELETE FROM samples WHERE time < :limit AND time NOT IN ({first_of_each})"
        db.execute(query, {"limit": now - age, "stretch": stretch})
    db.execute("DELETE FROM samples WHERE time < ?", (now - _LONGEST_KEPT,))
    db.execute("DELETE FROM vitals WHERE time < ?", (now - DAY,))
    db.execute("DELETE FROM problems WHERE resolved < ?", (now - _LONGEST_KEPT,))
    oldest = "SELECT number FROM problems WHERE resolved IS NOT NULL ORDER BY resolved DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM problems WHERE number IN ({oldest})", (MOST_PROBLEMS,))


def _figures(text: str) -> dict[str, float]:
    return {name: float(figure) for name, figure in json.loads(text).items()}
