"""The sandboxes that all runs may have together, shared equally among those that want more."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Capacity:
    def __init__(self, most: int | None) -> None:
        self._most = most or math.inf
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}  # the last one served is last

    @asynccontextmanager
    async def place(self, run_id: str) -> AsyncIterator[None]:
        """Wait for a place, and hold it. Nothing is stopped to make room for a newcomer."""
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(run_id, deque()).append(turn)
        self._hand_out()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._held -= Counter([run_id])
                self._hand_out()

    @property
    def is_full(self) -> bool:
        return self._held.total() >= self._most

    def _hand_out(self) -> None:
        while self._waiting and not self.is_full:
            run_id = min(self._waiting, key=self._held.__getitem__)
            queue = self._waiting.pop(run_id)
            if not (turn := queue.popleft()).cancelled():
                self._held[run_id] += 1
                turn.set_result(None)
            if queue:
                self._waiting[run_id] = queue
