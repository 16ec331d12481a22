"""Starts that are under way. They outlive their calls, but not a release."""

import asyncio
from collections.abc import Callable, Coroutine

from seagent.core.errors import UnavailableError
from seagent.sandboxes import Selection
from seagent.v1.execution_pb2 import ExecutionKey


class Starts:
    def __init__(self) -> None:
        self._keys: dict[asyncio.Task[str], ExecutionKey] = {}

    async def start(
        self, key: ExecutionKey, begin: Callable[[], Coroutine[None, None, str]]
    ) -> str:
        # A repeated call waits its turn, and then finds the sandbox there to adopt.
        while earlier := [task for task, other in self._keys.items() if other == key]:
            await asyncio.wait(earlier)
        task = asyncio.create_task(begin())
        self._keys[task] = key
        task.add_done_callback(self._keys.pop)
        await asyncio.wait([task])  # unlike awaiting it, this cancels nothing
        if task.cancelled():
            raise UnavailableError("the execution was released as it started")
        return task.result()

    async def abandon(self, selection: Selection) -> None:
        """End starts that could otherwise leave a sandbox behind after a release."""
        tasks = [task for task, key in self._keys.items() if key in selection]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
