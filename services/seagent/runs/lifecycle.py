"""Starts and stops runs. The process that holds a run's lock is the one that writes to it."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import structlog

from seagent.core.errors import InvalidInputError, NotReadyError, UnavailableError, status_of
from seagent.core.locks import Lock
from seagent.evaluation import specs
from seagent.evaluation.grading import release
from seagent.evaluation.images import remove_pulled
from seagent.evaluation.shared import Shared
from seagent.runs.records import Journal
from seagent.runs.runner import Runner
from seagent.store.blobs import StoreError
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import Outcome
from seagent.v1.suggestion_pb2 import STRATEGY_EXTERNAL

log = structlog.get_logger()


@dataclass
class _Active:
    runner: Runner
    work: asyncio.Task[None]  # cancelled to stop the run
    ending: asyncio.Task[None]  # outlives it, to record how it stopped


class Lifecycle:
    def __init__(self, home: Path, shared: Shared) -> None:
        self._home = home
        self._shared = shared
        self._active: dict[str, _Active] = {}
        self._unrecorded: dict[str, pb.Run] = {}  # runs that failed, and could not store why
        self._closing = False

    def is_active(self, run_id: str) -> bool:
        """Tell whether this process is working on the run."""
        return run_id in self._active

    async def claim(self, journal: Journal) -> pb.Assignment | None:
        """Wait for an instance that is left to an outside program, or else for the run's end."""
        run = await self.get(journal)
        if run.spec.solver.strategy != STRATEGY_EXTERNAL:
            raise InvalidInputError(f"{run.run_id} does not have the external strategy")
        if active := self._active.get(run.run_id):
            return await self._shared.assignments.claim(run.uid, until=active.ending)
        if run.state == pb.RUN_STATE_RUNNING:
            raise NotReadyError(
                f"another process is working on {run.run_id}: start it with --server"
            )
        return None

    async def get(self, journal: Journal) -> pb.Run:
        if active := self._active.get(journal.run_id):
            return active.runner.run
        failed = self._unrecorded.get(journal.run_id)
        try:
            run = await self._stored(journal)
        except StoreError:
            if failed:
                return failed
            raise
        return failed if failed and run.state == pb.RUN_STATE_INTERRUPTED else run

    async def _stored(self, journal: Journal) -> pb.Run:
        run = (await journal.plan()).run
        try:
            last = await journal.last_state()
            run.CopyFrom(last or run)
            if not last or last.state == pb.RUN_STATE_RUNNING:
                abandoned = self._lock(journal).is_free() and last == await journal.last_state()
                run.state = pb.RUN_STATE_INTERRUPTED if abandoned else pb.RUN_STATE_RUNNING
                run.counts.CopyFrom(await journal.counts(run.counts.total))
        except NotReadyError as damage:
            run.state, run.error = pb.RUN_STATE_FAILED, str(damage)
        return run

    async def watch(self, journal: Journal) -> AsyncIterator[pb.Run]:
        sent = pb.Run()
        while True:
            run = await self.get(journal)
            if self._closing:  # the run is not over: the next server takes it up
                raise UnavailableError("the server is stopping")
            if run != sent:
                sent.CopyFrom(run)
                yield sent
            if sent.state != pb.RUN_STATE_RUNNING:
                return
            if active := self._active.get(journal.run_id):
                await asyncio.wait([active.ending], timeout=0.25)
            else:
                await asyncio.sleep(1)

    async def resume(
        self,
        journal: Journal,
        retry: Collection[Outcome.ValueType] = (),
        terms: pb.Run | None = None,
    ) -> None:
        """Work on the run unless it has nothing left to do, or someone is at it.

        From `terms` it takes what may change from one start to the next.
        """
        lock, active = self._lock(journal), self._active.get(journal.run_id)
        if self._closing:
            raise UnavailableError("the server is stopping")
        if active or not await lock.acquire_soon():
            if retry:
                raise NotReadyError(f"{journal.run_id} is running. Retry once it has stopped.")
            if active and terms:
                active.runner.set_parallelism(terms.spec.parallelism)
                active.runner.run.spec.max_cost = terms.spec.max_cost
                active.runner.run.owner.MergeFrom(terms.owner)
            return
        try:
            run = await self._stored(journal)
            if run.provenance.logs:
                raise InvalidInputError(f"{run.run_id} graded saved logs: it has nothing to run")
            if run.kind == pb.RUN_KIND_QUESTIONS:
                raise InvalidInputError(f"to resume {run.run_id}, repeat its `seagent qa run`")
            if terms:
                run.spec.parallelism.CopyFrom(terms.spec.parallelism)
                run.spec.retries, run.warnings[:] = terms.spec.retries, terms.warnings
                run.spec.max_cost = terms.spec.max_cost
                run.spec.remove_images = terms.spec.remove_images
                run.owner.CopyFrom(terms.owner)
            if run.state != pb.RUN_STATE_COMPLETE or retry:
                await self._start(run, journal, retry, lock)
        finally:
            if not self.is_active(journal.run_id):
                lock.release()

    @asynccontextmanager
    async def lent(self, journal: Journal) -> AsyncIterator[None]:
        """Hold a run as running for someone else. If the block fails, it is left interrupted."""
        async with self._stopped(journal):
            run = await self.get(journal)
            run.state = pb.RUN_STATE_RUNNING
            run.ClearField("end_time")
            await journal.add_state(run)
            yield
            whole = (await journal.counts(run.counts.total)).done == run.counts.total
            await self._record_stop(
                run, journal, pb.RUN_STATE_COMPLETE if whole else pb.RUN_STATE_CANCELLED
            )

    async def cancel(self, journal: Journal) -> None:
        async with self._stopped(journal):
            run = await self.get(journal)
            if run.state == pb.RUN_STATE_RUNNING:  # nobody was at it: it had been interrupted
                await self._record_stop(run, journal, pb.RUN_STATE_CANCELLED)
            else:
                await self._sweep(run, journal)  # in case an earlier sweep failed

    async def delete(self, journal: Journal) -> None:
        async with self._stopped(journal):
            with suppress(NotReadyError):  # a damaged plan
                await self._sweep((await journal.plan()).run, journal)
            await journal.delete()

    async def close(self) -> None:
        """Stop working, and leave runs and their sandboxes for the next process to adopt."""
        self._closing = True
        await asyncio.gather(*map(self._stop, list(self._active)))

    async def _start(
        self, run: pb.Run, journal: Journal, retry: Collection[Outcome.ValueType], lock: Lock
    ) -> None:
        run.state, run.error = pb.RUN_STATE_RUNNING, ""
        run.ClearField("end_time")
        resumed = await journal.has_started()
        await journal.add_state(run)
        self._unrecorded.pop(run.run_id, None)
        runner = Runner(run, journal, self._shared)
        with structlog.contextvars.bound_contextvars(run_id=run.run_id):
            await runner.load(retry)
            work = asyncio.create_task(self._complete(runner, journal, resumed))
            ending = asyncio.create_task(self._see_out(work, run, journal, lock))
        self._active[run.run_id] = _Active(runner, work, ending)

    async def _complete(self, runner: Runner, journal: Journal, resumed: bool) -> None:
        await runner.finish(resumed)
        await runner.retries.take(
            partial(self._record_stop, runner.run, journal, pb.RUN_STATE_COMPLETE)
        )

    async def _see_out(
        self, work: asyncio.Task[None], run: pb.Run, journal: Journal, lock: Lock
    ) -> None:
        reason = ""
        try:
            await asyncio.wait([work])
            if work.cancelled():
                if not self._closing:
                    await self._record_stop(run, journal, pb.RUN_STATE_CANCELLED)
            elif error := work.exception():
                log.error("run failed", reason=(reason := status_of(error)[1]))
                await self._record_stop(run, journal, pb.RUN_STATE_FAILED, reason)
        except Exception as error:  # to other processes, the run shows as interrupted
            log.error("cannot record how the run stopped", reason=status_of(error)[1])
            if reason:
                run.state, run.error = pb.RUN_STATE_FAILED, reason
                self._unrecorded[run.run_id] = run
        finally:
            del self._active[run.run_id]
            lock.release()

    async def _record_stop(
        self, run: pb.Run, journal: Journal, state: pb.RunState.ValueType, error: str = ""
    ) -> None:
        await self._sweep(run, journal)
        stopped = pb.Run()  # watchers must not see the end before it is stored
        stopped.CopyFrom(run)
        stopped.state, stopped.error = state, error
        stopped.counts.CopyFrom(await journal.counts(run.counts.total))
        stopped.end_time.GetCurrentTime()
        await journal.add_state(stopped)

    async def _sweep(self, run: pb.Run, journal: Journal) -> None:
        if run.spec.sandbox:
            await release(self._shared.stubs.execution, run)
        if specs.removes_images(run.spec):
            await remove_pulled(self._shared.stubs.execution, journal)

    async def _stop(self, run_id: str) -> None:
        if active := self._active.get(run_id):
            active.work.cancel()
            await asyncio.wait([active.ending])

    @asynccontextmanager
    async def _stopped(self, journal: Journal) -> AsyncIterator[None]:
        """Stop the run and hold its lock."""
        await self._stop(journal.run_id)
        self._unrecorded.pop(journal.run_id, None)
        lock = self._lock(journal)
        if not await lock.acquire_soon():
            raise NotReadyError(f"another process is working on {journal.run_id}: stop it there")
        try:
            yield
        finally:
            lock.release()

    def _lock(self, journal: Journal) -> Lock:
        return Lock(self._home, f"run-{journal.run_id}")
