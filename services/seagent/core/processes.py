"""Starts a process in a way that is safe to cancel."""

import asyncio
import os
import signal
from asyncio.subprocess import Process
from contextlib import suppress
from typing import Any


async def start_process(*command: str, **options: Any) -> Process:
    """Start it in a session of its own. A cancellation meanwhile kills its children too.

    asyncio would kill only the process, and then wait for ever on a pipe that a child still holds.
    """
    starting = asyncio.create_task(
        asyncio.create_subprocess_exec(*command, start_new_session=True, **options)
    )
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        with suppress(OSError):  # it could not start, or has ended
            process = await asyncio.shield(starting)
            os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()
        raise
