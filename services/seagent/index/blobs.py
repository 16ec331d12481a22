"""What each blob was parsed into, on disk, so that a blob is parsed once.

A blob is stored whole or not at all, and nothing records that a snapshot is complete. So an
interrupted index is simply one with blobs still to parse.
"""

import json
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from seagent.core.errors import UnavailableError

Row = TypeVar("Row", bound=NamedTuple)

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = INCREMENTAL;
CREATE TABLE IF NOT EXISTS blobs (key PRIMARY KEY, {columns});
CREATE TABLE IF NOT EXISTS uses (key PRIMARY KEY, time) WITHOUT ROWID;
"""
_WANTED = "key IN (SELECT value FROM json_each(?))"
_USE_PRECISION_SECONDS = 3600  # so that most reads write nothing


class BlobCache(Generic[Row]):
    """A key is a blob's hash and its language. It is only a cache: a new version starts empty."""

    def __init__(self, home: Path, name: str, version: int, row: type[Row]) -> None:
        self._path = home / "index" / f"{name}-v{version}.sqlite"
        self._name, self._row, self._columns = name, row, ", ".join(row._fields)

    def load(self, keys: Collection[str]) -> dict[str, Row]:
        """Return those of the blobs that have been parsed."""
        wanted, now = json.dumps(list(keys)), time.time()
        with self._transaction() as database:
            query = f"SELECT key, {self._columns} FROM blobs WHERE {_WANTED}"
            rows = database.execute(query, [wanted]).fetchall()
            database.execute(
                f"UPDATE uses SET time = ? WHERE time < ? AND {_WANTED}",
                [now, now - _USE_PRECISION_SECONDS, wanted],
            )
        return {row[0]: self._row._make(row[1:]) for row in rows}

    def add(self, blobs: Mapping[str, Row]) -> None:
        with self._transaction() as database:
            database.executemany(
                f"INSERT OR IGNORE INTO blobs VALUES (?{', ?' * len(self._row._fields)})",
                [(key, *columns) for key, columns in blobs.items()],
            )
            database.execute(
                "INSERT OR REPLACE INTO uses SELECT value, ? FROM json_each(?)",
                [time.time(), json.dumps(list(blobs))],
            )

    def prune(self, unused_since: float) -> None:
        for other in self._path.parent.glob(f"{self._name}-v*.sqlite"):
            if other != self._path and other.stat().st_mtime < unused_since:
                other.unlink()
        with self._transaction() as database:
            unused = "FROM uses WHERE time < ?"
            database.execute(
                f"DELETE FROM blobs WHERE key IN (SELECT key {unused})", [unused_since]
            )
            database.execute(f"DELETE {unused}", [unused_since])
            database.executescript("PRAGMA incremental_vacuum")  # needs no free disk, unlike VACUUM

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as database, database:
                database.executescript(_SCHEMA.format(columns=self._columns))
                yield database
        except sqlite3.Error as error:
            raise UnavailableError(
                f"the index at {self._path}: {error}. It is only a cache, and can be deleted."
            ) from None
