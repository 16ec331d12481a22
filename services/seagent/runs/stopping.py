"""Asks whichever process works on a run to stop it.

The request is a second lock, held while the asker waits. It dies with the asker, so it can never
stop a later start of the run.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from seagent.core.errors import NotReadyError
from seagent.core.locks import Lock, locked

PATIENCE_SECONDS = 60
_LOOK_SECONDS = 0.25


@asynccontextmanager
async def taken_over(home: Path, run_id: str, lock: Lock) -> AsyncIterator[None]:
    """Hold a run's lock, once its holder has stopped the run."""
    try:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS), locked(home, f"stop-{run_id}"):
                while not await lock.acquire_soon():
                    pass
        except TimeoutError:
            raise NotReadyError(
                f"another process is working on {run_id}, and has not stopped it in "
                f"{PATIENCE_SECONDS} s. If it is suspended or an older seagent, stop it there."
            ) from None
        yield
    finally:
        lock.release()


async def until_done_or_stopped(home: Path, run_id: str, work: asyncio.Task[None]) -> None:
    """Wait for the work, and cancel it if someone asks."""
    request = Lock(home, f"stop-{run_id}")
    while not (await asyncio.wait([work], timeout=_LOOK_SECONDS))[0]:
        with suppress(OSError):  # a full disk has no room for the lock, so nobody can ask
            if not request.is_free():
                work.cancel()
                await asyncio.wait([work])
