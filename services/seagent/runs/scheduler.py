"""Keeps a run's attempts within its parallelism, its budget and its share of sandboxes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from anyio import CapacityLimiter

from seagent.core.usage import add_usage, is_spent
from seagent.runs.breaker import Breaker
from seagent.runs.capacity import Capacity
from seagent.runs.clock import Clock
from seagent.runs.retries import Retries
from seagent.runs.specs import removes_images
from seagent.v1.evaluation_pb2 import Parallelism, Run
from seagent.v1.usage_pb2 import Usage

_BACKLOG = 1000  # solved instances that may wait for a sandbox


class Scheduler:
    def __init__(self, run: Run, capacity: Capacity, outage_seconds: float) -> None:
        self.run = run
        # By attempt: what stops work that would otherwise run on.
        self.when_budget_is_spent: dict[object, Callable[[], Awaitable[None]]] = {}
        self._capacity = capacity
        self._outage_seconds = outage_seconds if run.spec.retries else 0
        # Apart, so that a slow model never idles the sandboxes, nor they the model.
        self.solving, self._grading, self.under_way = (CapacityLimiter(1) for _ in range(3))
        self.set_parallelism(run.spec.parallelism)

    def set_parallelism(self, parallelism: Parallelism) -> None:
        self.run.spec.parallelism.CopyFrom(parallelism)
        self.solving.total_tokens = parallelism.solving
        self._grading.total_tokens = parallelism.grading
        backlog = 0 if removes_images(self.run.spec) else _BACKLOG  # each may hold an image
        self.under_way.total_tokens = parallelism.solving + parallelism.grading + backlog

    @property
    def is_budget_spent(self) -> bool:
        return is_spent(self.run.spec.max_cost, self.run.counts.usage)

    async def spend(self, usage: Usage, payer: object) -> None:
        """Whoever uses the budget up is spared this once, to act on the reply that it paid for."""
        spared = None if self.is_budget_spent else payer
        add_usage(self.run.counts.usage, usage)
        if usage.calls and self.is_budget_spent:
            stops = self.when_budget_is_spent.items()
            await asyncio.gather(*[stop() for each, stop in stops if each is not spared])

    def sandbox(self) -> AbstractAsyncContextManager[None]:
        """Wait for the right to one of the sandboxes that all runs share."""
        return self._capacity.place(self.run.run_id)

    @asynccontextmanager
    async def grading(self) -> AsyncIterator[None]:
        async with self._grading, self.sandbox():
            yield

    def retries(self) -> Retries:
        """Each kind of step needs its own, since one thing can be down while others work."""
        breaker = Breaker(Clock(), self.run.create_time.ToSeconds(), self._outage_seconds)
        return Retries(self.run, breaker)
