"""The events that were accepted, and what each repository has spent. Both survive a restart."""

import asyncio
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from seagent.core.errors import NotReadyError

FORMAT_VERSION = 1
_KEPT_SECONDS = 90 * 24 * 3600  # far longer than GitHub offers a redelivery
_TABLES = f"""
CREATE TABLE IF NOT EXISTS events (
  key TEXT PRIMARY KEY, repo TEXT, issue INTEGER,
  tries INTEGER DEFAULT 0, answer TEXT DEFAULT '', due REAL, answered REAL
);
CREATE TABLE IF NOT EXISTS spending (
  repo TEXT, month TEXT, dollars REAL, PRIMARY KEY (repo, month)
);
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class Event:
    key: str  # names what happened, not its delivery, so that a second hook adds nothing
    repo: str
    issue: int = 0  # 0 for a push
    tries: int = 0
    answer: str = ""  # kept before it is posted, so that it is paid for once


class Inbox:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._arrived = asyncio.Event()
        try:
            self._db = sqlite3.connect(file, isolation_level=None)
            if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise NotReadyError(f"{file} was written by a newer seagent")
            self._db.executescript(_TABLES)
        except sqlite3.Error as error:
            raise NotReadyError(f"{file}: {error}") from None

    def add(self, event: Event) -> bool:
        """Add an event, and return whether it is new."""
        self._db.execute("DELETE FROM events WHERE answered < ?", [time.time() - _KEPT_SECONDS])
        added = self._db.execute(
            "INSERT OR IGNORE INTO events (key, repo, issue, due) VALUES (?, ?, ?, ?)",
            (event.key, event.repo, event.issue, time.time()),
        )
        self._arrived.set()
        return bool(added.rowcount)

    async def next(self) -> Event:
        """Wait for an event to fall due. It stays until it is finished or dropped."""
        while True:
            self._arrived.clear()
            row = self._db.execute(
                "SELECT due, key, repo, issue, tries, answer FROM events "
                "WHERE answered IS NULL ORDER BY due LIMIT 1"
            ).fetchone()
            if row and row[0] <= time.time():
                return Event(*row[1:])
            with suppress(TimeoutError):
                async with asyncio.timeout(row and row[0] - time.time()):
                    await self._arrived.wait()

    def postpone(self, event: Event, seconds: float) -> None:
        self._update(event, "tries = tries + 1, due = ?", time.time() + seconds)

    def keep_answer(self, event: Event, answer: str) -> None:
        self._update(event, "answer = ?", answer)

    def finish(self, event: Event) -> None:
        self._update(event, "answer = '', answered = ?", time.time())

    def drop(self, event: Event) -> None:
        """Forget an event, so that a redelivery is accepted again."""
        self._db.execute("DELETE FROM events WHERE key = ?", [event.key])

    def answered_since(self, moment: float) -> int:
        counted = self._db.execute("SELECT count(*) FROM events WHERE answered > ?", [moment])
        return int(counted.fetchone()[0])

    def charge(self, repo: str, dollars: float) -> None:
        self._db.execute(
            "INSERT INTO spending VALUES (lower(?), strftime('%Y-%m'), ?) "
            "ON CONFLICT (repo, month) DO UPDATE SET dollars = dollars + excluded.dollars",
            (repo, dollars),
        )

    def spent(self, repo: str) -> float:
        """Return the dollars spent in this month, by UTC."""
        summed = self._db.execute(
            "SELECT total(dollars) FROM spending "
            "WHERE repo = lower(?) AND month = strftime('%Y-%m')",
            [repo],
        )
        return float(summed.fetchone()[0])

    def close(self) -> None:
        self._db.close()

    def _update(self, event: Event, change: str, value: object) -> None:
        self._db.execute(f"UPDATE events SET {change} WHERE key = ?", (value, event.key))
