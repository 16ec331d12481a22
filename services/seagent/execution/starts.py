"""Starts that are under way. None may leave a sandbox behind after a release.

A release reaches only one replica, so a start also ends with its call, and removes what it made.
"""

import asyncio
from collections.abc import Callable, Coroutine
from weakref import WeakSet

from seagent.core.errors import UnavailableError
from seagent.sandboxes import Selection
from seagent.v1.execution_pb2 import ExecutionKey


class Starts:
    def __init__(self) -> None:
        self._keys: dict[asyncio.Task[str], ExecutionKey] = {}
        self._ending = WeakSet[asyncio.Task[str]]()

    async def start(
        self, key: ExecutionKey, begin: Callable[[], Coroutine[None, None, str]]
    ) -> str:
        # A repeated call waits its turn, and then finds the sandbox there to adopt.
        while earlier := [task for task, other in self._keys.items() if other == key]:
            await asyncio.wait(earlier)
        task = asyncio.create_task(begin())
        self._keys[task] = key
        task.add_done_callback(self._keys.pop)
        try:
            await asyncio.wait([task])
        finally:
            self._end(task)
        if task.cancelled():
            raise UnavailableError("the execution was released as it started")
        return task.result()

    async def abandon(self, selection: Selection) -> None:
        """End the selected starts, and wait until they have."""
        if tasks := [task for task, key in self._keys.items() if key in selection]:
            for task in tasks:
                self._end(task)
            await asyncio.wait(tasks)

    def _end(self, task: asyncio.Task[str]) -> None:
        if task not in self._ending:  # a second cancellation would cut its clean-up short
            self._ending.add(task)
            task.cancel()
