"""Lets plain functions call the services, from any thread and from inside an event loop."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

import structlog
from grpc.aio import AioRpcError

from seagent.core.errors import error_of
from seagent.core.logs import configure_logging

T = TypeVar("T")

_starting = threading.Lock()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    with _starting:
        future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    except AioRpcError as error:
        raise error_of(error) from None
    finally:
        future.cancel()  # after Ctrl-C


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop serves all callers: gRPC's asyncio side works badly on several."""
    if not structlog.is_configured():  # its default prints every call on stdout
        configure_logging("warning")
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="seagent", daemon=True).start()
    return loop
