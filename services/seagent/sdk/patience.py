"""Repeats a call that is safe to repeat, while its server restarts."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from grpc import StatusCode
from grpc.aio import AioRpcError

T = TypeVar("T")

_PAUSES = (0, 0.5, 1, 2, 4)  # each call also waits for a connection
_PASSING = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED)


class Patience:
    def __init__(self) -> None:
        self._pauses = iter(_PAUSES)

    async def wait_after(self, error: AioRpcError) -> None:
        """Pause before the next try, or raise the error if there should be none."""
        if error.code() not in _PASSING or (pause := next(self._pauses, None)) is None:
            raise error
        await asyncio.sleep(pause)


async def repeated(call: Callable[[], Awaitable[T]]) -> T:
    patience = Patience()
    while True:
        try:
            return await call()
        except AioRpcError as error:
            await patience.wait_after(error)
