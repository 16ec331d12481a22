"""All runs in the store: lists them, and finds the one that a request means."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

import structlog

from seagent.core.errors import AlreadyExistsError, NotFoundError, NotReadyError
from seagent.core.locks import locked
from seagent.core.sanitize import is_plain
from seagent.runs.lifecycle import Lifecycle
from seagent.runs.records import Journal
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import Plan

log = structlog.get_logger()


class Catalog:
    def __init__(self, home: Path, store: Store, lifecycle: Lifecycle) -> None:
        self._home = home
        self._store = store
        self._lifecycle = lifecycle

    def journal(self, run_id: str) -> Journal:
        return Journal(self._store, run_id)

    async def plans(self) -> list[Plan]:
        """Return every run's plan, newest first."""
        run_ids = filter(is_plain, await self._store.children("runs"))
        plans = await asyncio.gather(*map(self._readable_plan, run_ids))
        return sorted(filter(None, plans), key=lambda plan: position(plan.run), reverse=True)

    async def find(self, name: str) -> Journal:
        """Return the run of that id, or else the newest of an EvaluationRun of that name."""
        if not await self.journal(name).find_plan():
            owned = (plan.run for plan in await self.plans() if plan.run.owner.name == name)
            name = next((run.run_id for run in owned), name)
        return self.journal(name)

    async def start(self, request: pb.CreateRunRequest, plan: Plan) -> Journal:
        """Start the plan as a new run, or resume the run that the request means."""
        plan.run.owner.CopyFrom(request.owner)
        async with locked(self._home, "catalog"):
            plans = await self.plans()
            for other in plans:
                if request.request_id and other.request_id == request.request_id:
                    journal = self.journal(other.run.run_id)
                    if await journal.has_started():
                        return journal
                    break
            else:
                journal = await self._earlier(request, plan, plans) or await self._new(
                    request, plan
                )
            await self._lifecycle.resume(journal, request.retry, plan.run)
            return journal

    async def vacant(self, run_id: str, how: str = "") -> Journal:
        journal = self.journal(run_id)
        if await journal.find_plan():
            raise AlreadyExistsError(
                f"the run {run_id} exists{how}. "
                f"Choose another id, or first `seagent delete {run_id}`."
            )
        return journal

    @asynccontextmanager
    async def storing_finished(self, run_id: str, plan: Plan) -> AsyncIterator[Journal]:
        """Store a run whose work is already done. It appears whole when the block ends."""
        async with locked(self._home, "catalog"):
            journal = await self._claim(run_id, plan)
            yield journal
            plan.run.state = pb.RUN_STATE_COMPLETE
            plan.run.end_time.GetCurrentTime()
            await journal.add_state(plan.run)
            await journal.add_plan(plan)

    @asynccontextmanager
    async def lending(self, run_id: str, plan: Plan) -> AsyncIterator[Journal]:
        """Start or resume a run whose work the caller does. It runs until the block ends."""
        request = pb.CreateRunRequest(run_id=run_id, resume=True)
        async with AsyncExitStack() as stack:
            async with locked(self._home, "catalog"):
                earlier = await self._earlier(request, plan, await self.plans())
                journal = earlier or await self._new(request, plan)
                await stack.enter_async_context(self._lifecycle.lent(journal))
            yield journal

    async def resume_interrupted(self) -> None:
        for plan in reversed(await self.plans()):
            if plan.run.kind == pb.RUN_KIND_QUESTIONS:  # only its caller can
                continue
            journal = self.journal(plan.run.run_id)
            try:
                run = await self._lifecycle.get(journal)
                # Only the controller knows whether an EvaluationRun is still wanted.
                if run.state == pb.RUN_STATE_INTERRUPTED and not run.owner.uid:
                    await self._lifecycle.resume(journal)
            except NotReadyError as error:
                log.warning("cannot resume", run_id=journal.run_id, reason=str(error))

    async def _readable_plan(self, run_id: str) -> Plan | None:
        """One damaged run must not hide the others."""
        try:
            return await self.journal(run_id).find_plan()
        except NotReadyError as error:
            log.warning("skipping a run", run_id=run_id, reason=str(error))
            return None

    async def _earlier(
        self, request: pb.CreateRunRequest, plan: Plan, plans: list[Plan]
    ) -> Journal | None:
        if request.run_id:
            journal = self.journal(request.run_id)
            named = await journal.find_plan()
            if named and request.resume and named.fingerprint == plan.fingerprint:
                return journal
            await self.vacant(request.run_id, " with other inputs or settings" * request.resume)
            return None
        twins = (other for other in plans if other.fingerprint == plan.fingerprint)
        twin = next((other for other in twins if not other.run.owner.uid), None)
        if request.retry and not (twin and request.resume):
            raise NotFoundError(
                "there is nothing to retry: no run has these inputs and settings. "
                "Other limits, such as a longer time-out, make it a new run."
            )
        if not (twin and request.resume):
            return None
        journal = self.journal(twin.run.run_id)
        if request.retry or self._lifecycle.is_active(journal.run_id):  # a client that comes back
            return journal
        state = (await self._lifecycle.get(journal)).state
        # One that is running is another command's.
        return None if state in (pb.RUN_STATE_RUNNING, pb.RUN_STATE_COMPLETE) else journal

    async def _new(self, request: pb.CreateRunRequest, plan: Plan) -> Journal:
        plan.request_id = request.request_id
        journal = await self._claim(request.run_id, plan)
        await journal.add_plan(plan)
        return journal

    async def _claim(self, run_id: str, plan: Plan) -> Journal:
        """Name a plan's run. The caller holds the catalog's lock."""
        journal = await self.vacant(run_id or _new_id())
        plan.run.run_id = journal.run_id
        plan.run.create_time.GetCurrentTime()
        await journal.clear()
        return journal


def position(run: pb.Run) -> str:
    """Return a key that orders runs by age."""
    return f"{run.create_time.ToNanoseconds():020}-{run.run_id}"


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
