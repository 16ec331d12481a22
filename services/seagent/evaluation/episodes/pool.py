"""A server's open episodes. A task for each holds its place until its workspace is gone."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import structlog
from anyio import CapacityLimiter

from seagent.core.errors import AbortedError, NotFoundError, NotReadyError, SeagentError
from seagent.core.settings import Settings
from seagent.evaluation.episodes.episode import Episode
from seagent.evaluation.episodes.live import LiveEpisode
from seagent.evaluation.episodes.patches import PatchEpisode
from seagent.evaluation.episodes.planning import EpisodePlanner
from seagent.evaluation.variables import Variables
from seagent.families.registry import is_live
from seagent.rpc.channels import Stubs
from seagent.runs.capacity import Capacity
from seagent.runs.scheduler import Scheduler
from seagent.store import Store
from seagent.v1.episodes_pb2 import EpisodeSpec
from seagent.v1.records_pb2 import EpisodePlan

_FOLDER = "episodes"  # in the store
_SHARE = "episodes' workspaces"  # apart from their grading, which a busy run would else starve

log = structlog.get_logger()


class _ClosedError(AbortedError):
    pass


@dataclass(eq=False)
class _Held:
    episode: Episode
    prepared_for: EpisodeSpec | None = None  # until it is handed out
    is_stored: bool = False  # for the next server to take up
    is_closing: bool = False
    opened: asyncio.Future[None] = field(default_factory=asyncio.Future)
    life: asyncio.Task[None] = field(init=False)

    async def until_open(self) -> None:
        await asyncio.wait([self.opened, self.life], return_when=asyncio.FIRST_COMPLETED)
        if self.life.done():
            error = None if self.life.cancelled() else self.life.exception()
            raise error or _ClosedError("the episode was closed as it opened")

    def begin_closing(self) -> None:
        if not self.is_closing:  # a second cancellation would cut its clean-up short
            self.is_closing = True
            self.life.cancel()


class Pool:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        stubs: Stubs,
        capacity: Capacity,
        variables: Variables,
    ) -> None:
        self._store = store
        self._stubs = stubs
        self._capacity = capacity
        self._variables = variables
        self._outage_seconds = settings.outage_seconds
        self._planner = EpisodePlanner(store, settings.allowed_hosts, stubs, variables)
        # If workspaces took every place, none could be graded.
        self._most = (settings.max_sandboxes or math.inf) - 1
        self._workspaces = CapacityLimiter(max(1, self._most))
        self._held: list[_Held] = []
        self._is_server = self._is_stopping = False

    async def open(self, spec: EpisodeSpec) -> EpisodePlan:
        while prepared := self._prepared(spec):
            (held := prepared[0]).prepared_for = None
            with suppress(_ClosedError):
                return await self._hand_out(held, may_have_expired=True)
        plan = await self._plan(spec)
        if not self._has_room:
            await _close(self._prepared()[:1])
        return await self._hand_out(self._hold(plan))

    async def prepare(self, spec: EpisodeSpec, count: int) -> int:
        """Return how many are ready."""
        while len(self._prepared(spec)) < count:
            plan = await self._plan(spec)
            if not self._has_room:
                break
            self._hold(plan).prepared_for = spec
            await asyncio.sleep(0)  # it takes its place
        prepared = self._prepared(spec)
        for held in prepared:
            with suppress(_ClosedError):  # it gave way to another
                await held.until_open()
        return sum(not held.is_closing for held in prepared)

    def find(self, workspace: str) -> Episode:
        for held in self._with(workspace):
            return held.episode
        raise NotFoundError(f"there is no episode {workspace[:100]!r}: it was closed or expired")

    async def close(self, workspace: str) -> None:
        await _close(self._with(workspace))

    async def recover(self) -> None:
        self._is_server = True
        for name in await self._store.children(_FOLDER):
            with suppress(NotReadyError):  # a damaged one will expire
                if plan := await self._store.get(f"{_FOLDER}/{name}", EpisodePlan):
                    self._hold(plan).is_stored = True

    async def shut_down(self) -> None:
        """Leave a server's episodes for the next one. An embedded client's end with it."""
        self._is_stopping = True
        await _close(self._held)

    @property
    def _has_room(self) -> bool:
        return len(self._held) < self._most and not self._capacity.is_full

    def _prepared(self, spec: EpisodeSpec | None = None) -> list[_Held]:
        waiting = (held for held in self._held if held.prepared_for and not held.is_closing)
        return [held for held in waiting if spec is None or held.prepared_for == spec]

    def _with(self, workspace: str) -> list[_Held]:
        return [held for held in self._held if workspace == held.episode.plan.workspace != ""]

    async def _plan(self, spec: EpisodeSpec) -> EpisodePlan:
        if not self._most:
            raise NotReadyError(
                "an episode needs SEAGENT_MAX_SANDBOXES of 2 or more: its own, and one for grading"
            )
        return await self._planner.plan(spec)

    async def _hand_out(self, held: _Held, may_have_expired: bool = False) -> EpisodePlan:
        plan = held.episode.plan
        try:
            await held.until_open()
            if may_have_expired and not await held.episode.renew():
                raise _ClosedError("the episode has expired")
            held.is_stored = self._is_server
            await self._save(plan)
        except BaseException:  # nobody else knows of it
            held.begin_closing()
            raise
        return plan

    async def _save(self, plan: EpisodePlan) -> None:
        if self._is_server:
            await self._store.put(f"{_FOLDER}/{plan.run.uid}", plan)

    def _hold(self, plan: EpisodePlan) -> _Held:
        scheduler = Scheduler(plan.run, self._capacity, self._outage_seconds)
        kind = LiveEpisode if is_live(plan.instance.task.family) else PatchEpisode
        held = _Held(kind(plan, scheduler, self._store, self._stubs, self._variables, self._save))
        held.life = asyncio.create_task(self._live(held))
        held.life.add_done_callback(lambda _: self._held.remove(held))
        self._held.append(held)
        return held

    async def _live(self, held: _Held) -> None:
        async with self._workspaces, self._capacity.place(_SHARE):
            try:
                if not held.episode.plan.workspace:
                    await held.episode.open()
                held.opened.set_result(None)
                await held.episode.until_gone()
            finally:
                held.is_closing = True
                if not (held.is_stored and self._is_stopping):
                    await self._clean_up(held)

    async def _clean_up(self, held: _Held) -> None:
        try:
            await held.episode.release()
            if held.is_stored:
                await self._store.delete(f"{_FOLDER}/{held.episode.plan.run.uid}")
        except SeagentError as error:
            log.warning("an episode's files are left behind", reason=str(error))


async def _close(episodes: Sequence[_Held]) -> None:
    for held in episodes:
        held.begin_closing()
    if episodes:
        await asyncio.wait([held.life for held in episodes])
