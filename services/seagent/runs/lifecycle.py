"""Starts and stops runs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

import structlog

from seagent.core.errors import InvalidInputError, NotReadyError, status_of
from seagent.core.locks import Lock
from seagent.core.settings import Settings
from seagent.core.usage import add_usage
from seagent.runs.attempts import Attempt, id_of, pending_attempts
from seagent.runs.capacity import Capacity
from seagent.runs.counts import count
from seagent.runs.kinds import Kind, Outcomes
from seagent.runs.records import RunRecords
from seagent.runs.runner import run_attempts
from seagent.runs.sandboxes import release_all
from seagent.runs.scheduler import Scheduler
from seagent.runs.specs import is_worked_by_caller, removes_images
from seagent.runs.states import ActiveRun, States
from seagent.runs.stopping import taken_over, until_done_or_stopped
from seagent.stats.controls import awaits_control
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

log = structlog.get_logger()


class Lifecycle:
    def __init__(
        self,
        settings: Settings,
        states: States,
        capacity: Capacity,
        execution: ExecutionServiceStub,
        kind_of: Callable[[pb.RunSpec], Kind],
    ) -> None:
        self._states = states
        self._execution = execution
        self._kind_of = kind_of
        self._capacity = capacity
        self._outage_seconds = settings.outage_seconds

    async def resume(
        self, records: RunRecords, retry: Outcomes = (), terms: pb.Run | None = None
    ) -> None:
        """Work on the run unless it has nothing left to do, or someone is at it.

        From `terms` it takes what may change from one start to the next.
        """
        lock, active = self._states.lock(records), self._states.active.get(records.run_id)
        self._states.require_open()
        if active or not await lock.acquire_soon():
            if retry:
                raise NotReadyError(f"{records.run_id} is running. Retry once it has stopped.")
            if active and terms:
                active.scheduler.set_parallelism(terms.spec.parallelism)
                active.scheduler.run.spec.max_cost = terms.spec.max_cost
                active.scheduler.run.owner.MergeFrom(terms.owner)
            return
        try:
            run = await self._states.stored(records)
            if run.provenance.logs:
                raise InvalidInputError(f"{run.run_id} graded saved logs: it has nothing to run")
            if terms:
                _take_terms(run, terms)
            if is_worked_by_caller(run):
                raise InvalidInputError(f"to resume {run.run_id}, repeat its `seagent qa run`")
            if run.state != pb.RUN_STATE_COMPLETE or retry or (terms and terms.spec.control):
                await self._start(run, records, retry, lock)
        finally:
            if records.run_id not in self._states.active:
                lock.release()

    @asynccontextmanager
    async def lent(self, records: RunRecords) -> AsyncIterator[None]:
        """Hold a run as running for someone else. If the block fails, it is left interrupted."""
        async with self._locked(records):
            run = await self._states.get(records)
            await self._record_start(run, records)
            yield
            whole = (await records.counts(run.counts.total)).done == run.counts.total
            await self._record_stop(
                run, records, pb.RUN_STATE_COMPLETE if whole else pb.RUN_STATE_CANCELLED
            )

    async def cancel(self, records: RunRecords) -> None:
        await self._stop(records.run_id)
        async with self._taken_over(records):
            run = await self._states.get(records)
            if run.state == pb.RUN_STATE_RUNNING:  # nobody was at it: it had been interrupted
                await self._record_stop(run, records, pb.RUN_STATE_CANCELLED)
            else:
                await release_all(self._execution, run, records)  # in case that failed before

    async def delete(self, records: RunRecords) -> None:
        await self._stop(records.run_id)
        async with self._taken_over(records):
            with suppress(NotReadyError):  # a damaged plan
                await release_all(self._execution, (await records.plan()).run, records)
            await records.delete()

    async def close(self) -> None:
        """Stop working, and leave runs and their sandboxes for the next process to adopt."""
        self._states.is_closing = True
        await asyncio.gather(*map(self._stop, list(self._states.active)))

    async def _start(self, run: pb.Run, records: RunRecords, retry: Outcomes, lock: Lock) -> None:
        kind, resumed = self._kind_of(run.spec), await records.has_started()
        await self._record_start(run, records)
        pending = await _pending(run, records, kind, retry)
        scheduler = Scheduler(run, self._capacity, self._outage_seconds)

        async def complete() -> None:
            workflow = kind.workflow(scheduler, records)
            await run_attempts(scheduler, workflow, pending, records.add_result, resumed)
            await scheduler.retries().call(
                lambda: self._record_stop(run, records, pb.RUN_STATE_COMPLETE)
            )

        with structlog.contextvars.bound_contextvars(run_id=run.run_id):
            work = asyncio.create_task(complete())
            stopping = asyncio.create_task(self._after(work, run, records, lock))
        self._states.active[run.run_id] = ActiveRun(scheduler, work, stopping)

    async def _after(
        self, work: asyncio.Task[None], run: pb.Run, records: RunRecords, lock: Lock
    ) -> None:
        """Wait for the work, record how it stopped if it did not finish, and free the run."""
        reason = ""
        try:
            await until_done_or_stopped(self._states.home, run.run_id, work)
            if work.cancelled():
                if not self._states.is_closing:
                    await self._record_stop(run, records, pb.RUN_STATE_CANCELLED)
            elif error := work.exception():
                log.error("run failed", reason=(reason := status_of(error)[1]))
                await self._record_stop(run, records, pb.RUN_STATE_FAILED, reason)
        except Exception as error:  # to other processes, the run shows as interrupted
            log.error("cannot record how the run stopped", reason=status_of(error)[1])
            if reason:
                run.state, run.error = pb.RUN_STATE_FAILED, reason
                self._states.unrecorded[run.run_id] = run
        finally:
            del self._states.active[run.run_id]
            lock.release()

    async def _record_start(self, run: pb.Run, records: RunRecords) -> None:
        run.state, run.error = pb.RUN_STATE_RUNNING, ""
        run.ClearField("end_time")
        await records.add_state(run)
        self._states.unrecorded.pop(run.run_id, None)

    async def _record_stop(
        self, run: pb.Run, records: RunRecords, state: pb.RunState.ValueType, error: str = ""
    ) -> None:
        await release_all(self._execution, run, records)
        stopped = pb.Run()  # watchers must not see the end before it is stored
        stopped.CopyFrom(run)
        stopped.state, stopped.error = state, error
        stopped.counts.CopyFrom(await records.counts(run.counts.total))
        stopped.end_time.GetCurrentTime()
        await records.add_state(stopped)

    async def _stop(self, run_id: str) -> None:
        if active := self._states.active.get(run_id):
            active.work.cancel()
            await asyncio.wait([active.stopping])

    def _taken_over(self, records: RunRecords) -> AbstractAsyncContextManager[None]:
        self._states.unrecorded.pop(records.run_id, None)
        return taken_over(self._states.home, records.run_id, self._states.lock(records))

    @asynccontextmanager
    async def _locked(self, records: RunRecords) -> AsyncIterator[None]:
        self._states.unrecorded.pop(records.run_id, None)
        lock = self._states.lock(records)
        if not await lock.acquire_soon():
            raise NotReadyError(f"another process is working on {records.run_id}: stop it there")
        try:
            yield
        finally:
            lock.release()


def _take_terms(run: pb.Run, terms: pb.Run) -> None:
    run.spec.parallelism.CopyFrom(terms.spec.parallelism)
    run.spec.retries, run.warnings[:] = terms.spec.retries, terms.warnings
    run.spec.max_cost = terms.spec.max_cost
    run.spec.remove_images = terms.spec.remove_images
    run.spec.control |= terms.spec.control
    run.owner.CopyFrom(terms.owner)
    if terms.spec.HasField("questions"):  # a judge may have moved
        run.spec.questions.CopyFrom(terms.spec.questions)
        run.provenance.judge_api = terms.provenance.judge_api


async def _pending(run: pb.Run, records: RunRecords, kind: Kind, retry: Outcomes) -> list[Attempt]:
    """Set aside the results to retry, count the others in the run, and return what has none."""
    run.counts.CopyFrom(pb.Counts(total=run.counts.total))
    done, unsettled, uncontrolled = [], {}, {}
    async for result in records.results():
        if kind.is_retried(result, ()):  # every start would, so it can stay until it is replaced
            unsettled[id_of(result)] = result
            add_usage(run.counts.usage, result.usage)
        elif kind.is_retried(result, retry):
            await records.supersede(result)
        elif run.spec.control and awaits_control(result):
            uncontrolled[id_of(result)] = result
            add_usage(run.counts.usage, result.usage)
        else:
            count(run.counts, result)
            done.append(id_of(result))
    add_usage(run.counts.usage, await records.unfinished_usage())
    earlier = await records.superseded() | unsettled
    pending = pending_attempts(run.spec, await records.entries(), done, earlier)
    for attempt in pending:
        attempt.uncontrolled = uncontrolled.get((attempt.instance_id, attempt.number))
    if removes_images(run.spec):  # so that an image is needed for one stretch
        pending.sort(key=lambda attempt: attempt.entry.image)
    return pending
