"""One episode: its workspace, and the life of its gradings."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grpc.aio import AioRpcError

from seagent.core.errors import AbortedError
from seagent.evaluation.variables import Variables
from seagent.rpc.channels import Stubs
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk.workspaces import Workspace
from seagent.store import Store
from seagent.v1.episodes_pb2 import Grade
from seagent.v1.execution_pb2 import WaitWorkspaceRequest
from seagent.v1.records_pb2 import EpisodePlan

T = TypeVar("T")

_PAUSE_SECONDS = 5


@dataclass(eq=False)
class Episode(ABC):
    plan: EpisodePlan
    _scheduler: Scheduler
    _store: Store
    _stubs: Stubs
    _variables: Variables
    _save: Callable[[EpisodePlan], Awaitable[None]]  # for a server that restarts
    _gradings: set[asyncio.Task[Any]] = field(default_factory=set)

    @property
    def _workspace(self) -> Workspace:
        return Workspace(self._stubs.execution, self.plan.workspace)

    async def open(self) -> None:
        opened = await self._scheduler.retries().call(self._open)
        self.plan.workspace, self.plan.image_digest = opened.name, opened.image_digest

    @abstractmethod
    async def _open(self) -> Workspace: ...

    @abstractmethod
    async def grade(self, step: int) -> Grade:
        """A fault raises."""

    async def renew(self) -> bool:
        """Put off its expiry. Return False if it is too late."""
        with suppress(AioRpcError):
            return not (await self._workspace.run(":")).exit_code
        return False

    async def until_gone(self) -> None:
        request = WaitWorkspaceRequest(workspace=self.plan.workspace)
        while True:
            with suppress(AioRpcError):  # Execution may be restarting
                await self._stubs.execution.WaitWorkspace(request)
                return
            await asyncio.sleep(_PAUSE_SECONDS)

    async def release(self) -> None:
        for grading in self._gradings:
            grading.cancel()
        await asyncio.gather(*self._gradings, return_exceptions=True)
        await release(self._stubs.execution, self.plan.run)

    def _begin(self, work: Coroutine[None, None, T]) -> asyncio.Task[T]:
        """Start a grading, which closing the episode ends."""
        self._gradings.add(grading := asyncio.create_task(work))
        grading.add_done_callback(self._gradings.discard)
        return grading

    async def _while_open(self, grading: asyncio.Task[T]) -> T:
        """Wait for a grading. The episode does not expire meanwhile."""
        while not (await asyncio.wait([grading], timeout=self.plan.idle_seconds / 3))[0]:
            await self.renew()
        if grading.cancelled():
            raise AbortedError("the episode was closed while it was graded")
        return grading.result()
