"""Lets plain functions call the services, from any thread and from inside an event loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from functools import cache
from typing import TypeVar

from seagent.core.errors import our_errors

T = TypeVar("T")

_starting = threading.Lock()


def wait_for(work: Awaitable[T]) -> T:
    """After Ctrl-C, the work is cancelled and may clean up before the interrupt goes on."""
    started, ended = threading.Event(), threading.Event()

    async def run() -> T:
        started.set()
        try:
            with our_errors():
                return await work
        finally:
            ended.set()

    with _starting:
        future = asyncio.run_coroutine_threadsafe(run(), _loop(os.getpid()))
    try:
        return future.result()
    finally:
        if future.cancel() and started.is_set():
            ended.wait()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop serves all callers: gRPC's asyncio side works badly on several."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="seagent", daemon=True).start()
    return loop
