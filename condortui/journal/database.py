"""A journal's file. One that is damaged, or of a later format, is left as it is.

Homes are often on NFS, where a write-ahead log does not work. Each use opens the file, and locks it briefly.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from condortui.model.intake import InputError
from condortui.model.words import one_line

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"ctui")
_TABLES = (
    """CREATE TABLE problems (
        number INTEGER PRIMARY KEY, id TEXT, kind TEXT, host TEXT, severity TEXT,
        opened REAL, last_open REAL, resolved REAL, witnesses TEXT, story TEXT)""",
    "CREATE INDEX problems_by_end ON problems (resolved, kind, opened, last_open, severity)",
    "CREATE INDEX problems_by_id ON problems (id, resolved)",
    "CREATE TABLE samples (time INTEGER PRIMARY KEY, is_whole INTEGER, is_estimated INTEGER, figures TEXT)",
    "CREATE TABLE vitals (time INTEGER PRIMARY KEY, figures TEXT)",
    "CREATE TABLE moments (name TEXT PRIMARY KEY, time REAL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_DAMAGED_ROW = (ValueError, KeyError, TypeError, AttributeError)


class JournalFault(InputError):
    """It says which file cannot be used, and why."""


class Database:
    def __init__(self, path: Path | None, patience: float = 2.0) -> None:
        """With no path it is kept in memory. `patience` is the seconds for which it waits for another writer."""
        self.path, self._patience = path, patience
        self._in_memory: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self, is_writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection(is_writing) as connection, connection:
                connection.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
                self._check_or_create(connection)
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise self._fault(getattr(error, "strerror", None) or str(error)) from None
        except _DAMAGED_ROW:
            raise self._fault("it is damaged") from None

    @contextmanager
    def _connection(self, is_writing: bool) -> Iterator[sqlite3.Connection]:
        if self.path is None:
            self._in_memory = self._in_memory or sqlite3.connect(":memory:", isolation_level=None)
            yield self._in_memory
            return
        if is_writing and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        place = self.path if self.path.exists() else ":memory:"  # To read what is not there makes no file.
        with closing(sqlite3.connect(place, timeout=self._patience, isolation_level=None)) as connection:
            yield connection

    def _check_or_create(self, connection: sqlite3.Connection) -> None:
        whose, version, changes = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        if not (whose or version or changes):
            for statement in _TABLES:
                connection.execute(statement)
        elif whose != _APPLICATION_ID:
            raise self._fault("it is another program's database")
        elif version != FORMAT:
            raise self._fault(f"its format is {version}, which needs a newer condortui")

    def _fault(self, why: str) -> JournalFault:
        return JournalFault(one_line(f"cannot use the journal {self.path}: {why}"))
