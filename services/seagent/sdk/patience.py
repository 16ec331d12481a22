"""Repeats a call that is safe to repeat, while its server restarts."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from grpc import StatusCode
from grpc.aio import AioRpcError

T = TypeVar("T")

_SECONDS = 120
_PASSING = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED)


class Patience:
    """Its calls should not wait for a connection, or a server that is gone would hang them."""

    def __init__(self) -> None:
        self._deadline, self._pause = math.inf, 0.0

    async def wait_after(self, error: AioRpcError) -> None:
        """Pause before the next try, or raise the error if there should be none."""
        self._deadline = min(self._deadline, time.monotonic() + _SECONDS)
        if error.code() not in _PASSING or time.monotonic() > self._deadline:
            raise error
        await asyncio.sleep(self._pause)
        self._pause = min(2 * self._pause + 0.1, 2)


async def repeated(call: Callable[[], Awaitable[T]]) -> T:
    patience = Patience()
    while True:
        try:
            return await call()
        except AioRpcError as error:
            await patience.wait_after(error)
