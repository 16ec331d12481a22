"""Locks that let several processes share one SEAGENT_HOME. A lock dies with its process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from seagent.core.sanitize import safe_name


class Lock:
    """Excludes other processes, and other Lock objects of the same name in this one."""

    def __init__(self, home: Path, name: str) -> None:
        self._file = FileLock(home / "locks" / safe_name(name), thread_local=False)

    def __enter__(self) -> None:
        """Wait for the lock, outside an event loop."""
        self._file.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def try_acquire(self) -> bool:
        try:
            self._file.acquire(blocking=False)
        except Timeout:
            return False
        return True

    async def acquire_soon(self) -> bool:
        """Get the lock unless someone is keeping it, as opposed to asking `is_free`."""
        for _ in range(5):
            if self.try_acquire():
                return True
            await asyncio.sleep(0.05)
        return False

    def release(self) -> None:
        self._file.release()

    def is_free(self) -> bool:
        free = self.try_acquire()
        if free:
            self.release()
        return free


@asynccontextmanager
async def locked(home: Path, name: str) -> AsyncIterator[None]:
    lock = Lock(home, name)
    while not await lock.acquire_soon():
        pass
    try:
        yield
    finally:
        lock.release()
