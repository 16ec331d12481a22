"""All runs in the store: lists them, and finds the one that a request means."""

import asyncio
import re
import secrets
import uuid
from bisect import bisect_left
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime

import structlog

from seagent import __version__
from seagent.core.errors import AlreadyExistsError, InvalidInputError, NotFoundError, NotReadyError
from seagent.core.locks import locked
from seagent.runs.lifecycle import Lifecycle
from seagent.runs.listing import Listing, position
from seagent.runs.records import READS_AT_ONCE, RunRecords
from seagent.runs.specs import is_worked_by_caller
from seagent.runs.states import States
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import ListedRun, Plan

log = structlog.get_logger()


class Catalog:
    def __init__(self, store: Store, states: States, lifecycle: Lifecycle) -> None:
        self._states = states
        self._store = store
        self._lifecycle = lifecycle
        self._listing = Listing(store, states.home)

    def records(self, run_id: str) -> RunRecords:
        return RunRecords(self._store, run_id)

    async def runs(
        self, before: str, wanted: int, check: bool
    ) -> AsyncIterator[tuple[str, pb.Run]]:
        """Yield the runs before a position, newest first, each with its own position."""
        if before and not re.match(r"\d{20}-", before):
            raise InvalidInputError("the page token is not one that a page of runs gave")
        listed = await self._listing.runs(check)
        end = bisect_left(listed, before, key=position) if before else len(listed)
        step = min(wanted, READS_AT_ONCE)
        for last in range(end, 0, -step):
            batch = listed[max(0, last - step) : last][::-1]
            for each, run in zip(batch, await asyncio.gather(*map(self._run, batch)), strict=True):
                if run:
                    yield position(each), run

    async def find(self, name: str) -> RunRecords:
        """Return the run of that id, or else the newest of an EvaluationRun of that name."""
        if not await self.records(name).find_plan():
            owned = (each for each in await self._listing.runs() if each.owner_name == name)
            async for plan in self._newest_first(owned):
                if plan.run.owner.name == name:
                    return self.records(plan.run.run_id)
        return self.records(name)

    async def start(self, request: pb.CreateRunRequest, plan: Plan) -> RunRecords:
        """Start the plan as a new run, or resume the run that the request means."""
        plan.run.owner.CopyFrom(request.owner)
        async with locked(self._states.home, "catalog"):
            listed, asked = await self._listing.runs(check=True), request.request_id
            async for other in self._newest_first(
                each for each in listed if asked and each.request_id == asked
            ):
                if other.request_id == asked:
                    records = self.records(other.run.run_id)
                    if await records.has_started():
                        return records
                    break
            else:
                earlier = await self._earlier(request, plan, listed)
                records = earlier or await self._new(request, plan)
                if earlier and not (stored := await earlier.plan()).manifest:
                    stored.manifest = plan.manifest  # its caller did the work so far
                    await earlier.add_plan(stored)
            await self._lifecycle.resume(records, request.retry, plan.run)
            return records

    async def vacant(self, run_id: str, how: str = "") -> RunRecords:
        records = self.records(run_id)
        if await records.find_plan():
            raise AlreadyExistsError(
                f"the run {run_id} exists{how}. "
                f"Choose another id, or first `seagent delete {run_id}`."
            )
        return records

    @asynccontextmanager
    async def storing_finished(self, run_id: str, plan: Plan) -> AsyncIterator[RunRecords]:
        """Store a run whose work is already done. It appears whole when the block ends."""
        async with locked(self._states.home, "catalog"):
            records = await self._claim(run_id, plan)
            yield records
            plan.run.state = pb.RUN_STATE_COMPLETE
            plan.run.end_time.GetCurrentTime()
            await records.add_state(plan.run)
            await self._listing.add(records, plan)

    @asynccontextmanager
    async def lending(self, run_id: str, plan: Plan) -> AsyncIterator[RunRecords]:
        """Start or resume a run whose work the caller does. It runs until the block ends."""
        request = pb.CreateRunRequest(run_id=run_id, resume=True)
        async with AsyncExitStack() as stack:
            async with locked(self._states.home, "catalog"):
                earlier = await self._earlier(request, plan, await self._listing.runs(check=True))
                records = earlier or await self._new(request, plan)
                await stack.enter_async_context(self._lifecycle.lent(records))
            yield records

    async def resume_interrupted(self) -> None:
        for listed in await self._listing.runs(check=True):
            records = self.records(listed.run_id)
            try:
                run = await self._states.get(records)
                # Only the controller knows whether an EvaluationRun is still wanted.
                is_ours = not (run.owner.uid or is_worked_by_caller(run))
                if run.state == pb.RUN_STATE_INTERRUPTED and is_ours:
                    await self._lifecycle.resume(records)
            except NotFoundError:
                continue  # listed, but a crash left it with no plan
            except NotReadyError as error:
                log.warning("cannot resume", run_id=records.run_id, reason=str(error))

    async def _run(self, listed: ListedRun) -> pb.Run | None:
        """Return None for a run that is gone, or whose plan is damaged."""
        records = self.records(listed.run_id)
        try:
            run = await self._states.get(records)
            if run.create_time != listed.create_time:
                await self._listing.correct(await records.plan())
        except NotFoundError:
            return None
        except NotReadyError as error:
            log.warning("skipping a run", run_id=listed.run_id, reason=str(error))
            return None
        return run

    async def _newest_first(self, listed: Iterable[ListedRun]) -> AsyncIterator[Plan]:
        for each in reversed(list(listed)):
            if plan := await self._listing.plan(each.run_id):
                yield plan

    async def _earlier(
        self, request: pb.CreateRunRequest, plan: Plan, listed: Sequence[ListedRun]
    ) -> RunRecords | None:
        if request.run_id:
            records = self.records(request.run_id)
            named = await records.find_plan()
            if named and request.resume and _is_alike(named, plan):
                return records
            await self.vacant(request.run_id, " with other inputs or settings" * request.resume)
            return None
        alike = self._newest_first(each for each in listed if each.fingerprint == plan.fingerprint)
        ours = (
            other async for other in alike if _is_alike(other, plan) and not other.run.owner.uid
        )
        match = await anext(ours, None)
        if request.retry and not (match and request.resume):
            raise NotFoundError(
                "there is nothing to retry: no run has these inputs and settings. "
                "Other limits, such as a longer time-out, make it a new run."
            )
        if not (match and request.resume):
            return None
        records = self.records(match.run.run_id)
        comes_back = plan.manifest and records.run_id in self._states.active  # to follow it
        if request.retry or comes_back:
            return records
        state = (await self._states.get(records)).state
        # One that is running is another command's.
        return None if state in (pb.RUN_STATE_RUNNING, pb.RUN_STATE_COMPLETE) else records

    async def _new(self, request: pb.CreateRunRequest, plan: Plan) -> RunRecords:
        plan.request_id = request.request_id
        records = await self._claim(request.run_id, plan)
        await self._listing.add(records, plan)
        return records

    async def _claim(self, run_id: str, plan: Plan) -> RunRecords:
        """Name a plan's run. The caller holds the catalog's lock."""
        records = await self.vacant(run_id or _new_id())
        plan.run.run_id = records.run_id
        plan.run.uid, plan.run.provenance.seagent_version = str(uuid.uuid4()), __version__
        plan.run.create_time.GetCurrentTime()
        await records.clear()
        return records


def _is_alike(earlier: Plan, plan: Plan) -> bool:
    """A run that recorded no API goes on with any."""
    same_api = earlier.run.provenance.api in ("", plan.run.provenance.api)
    return earlier.fingerprint == plan.fingerprint and same_api


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
