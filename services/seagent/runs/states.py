"""Where a run stands: in this process's memory, or else by its records and its lock."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from seagent.core.errors import NotReadyError, UnavailableError
from seagent.core.locks import Lock
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.store.blobs import StoreError
from seagent.v1 import evaluation_pb2 as pb


@dataclass(frozen=True)
class ActiveRun:
    scheduler: Scheduler
    work: asyncio.Task[None]  # cancelled to stop the run
    stopping: asyncio.Task[None]  # outlives it, to record how it stopped


class States:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.active: dict[str, ActiveRun] = {}  # those that this process is working on
        self.unrecorded: dict[str, pb.Run] = {}  # those that failed, and could not store why
        self.is_closing = False

    def lock(self, records: RunRecords) -> Lock:
        """The process that holds a run's lock is the one that writes to it."""
        return Lock(self.home, f"run-{records.run_id}")

    def require_open(self) -> None:
        if self.is_closing:  # its runs are not over: the next server takes them up
            raise UnavailableError("the server is stopping")

    async def get(self, records: RunRecords) -> pb.Run:
        if active := self.active.get(records.run_id):
            return active.scheduler.run
        failed = self.unrecorded.get(records.run_id)
        try:
            run = await self.stored(records)
        except StoreError:
            if failed:
                return failed
            raise
        return failed if failed and run.state == pb.RUN_STATE_INTERRUPTED else run

    async def stored(self, records: RunRecords) -> pb.Run:
        run = (await records.plan()).run
        try:
            last = await records.last_state()
            run.CopyFrom(last or run)
            if not last or last.state == pb.RUN_STATE_RUNNING:
                abandoned = self.lock(records).is_free() and last == await records.last_state()
                run.state = pb.RUN_STATE_INTERRUPTED if abandoned else pb.RUN_STATE_RUNNING
                run.counts.CopyFrom(await records.counts(run.counts.total))
        except NotReadyError as damage:
            run.state, run.error = pb.RUN_STATE_FAILED, str(damage)
        return run

    async def watch(self, records: RunRecords) -> AsyncIterator[pb.Run]:
        sent = pb.Run()
        while True:
            run = await self.get(records)
            self.require_open()
            if run != sent:
                sent.CopyFrom(run)
                yield sent
            if sent.state != pb.RUN_STATE_RUNNING:
                return
            if active := self.active.get(records.run_id):
                await asyncio.wait([active.stopping], timeout=0.25)
            else:
                await asyncio.sleep(1)
