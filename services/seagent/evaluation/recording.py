"""Stores a run of questions for the caller that works through it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator

from seagent.core.errors import AbortedError, InvalidInputError
from seagent.qa.kind import FINGERPRINT_PREFIX
from seagent.qa.uploads import MAX_LABEL
from seagent.runs.catalog import Catalog
from seagent.runs.records import RunRecords
from seagent.runs.states import States
from seagent.runs.stopping import until_done_or_stopped
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import Plan


async def record(
    catalog: Catalog, states: States, requests: AsyncIterator[pb.RecordRunRequest]
) -> AsyncGenerator[pb.Run, None]:
    first = await anext(requests, pb.RecordRunRequest())
    if first.run.counts.total < 1 or not first.fingerprint:
        raise InvalidInputError("the first message needs run.counts.total and a fingerprint")
    run = pb.Run(
        kind=pb.RUN_KIND_QUESTIONS,
        spec=pb.RunSpec(solver=first.run.spec.solver, attempts=first.run.spec.attempts),
        counts=pb.Counts(total=first.run.counts.total),
        provenance=first.run.provenance,
        warnings=first.run.warnings,
    )
    plan = Plan(run=run, fingerprint=FINGERPRINT_PREFIX + first.fingerprint)
    async with catalog.lending(first.run.run_id, plan) as records:
        yield await states.get(records)
        storing = asyncio.create_task(_store(requests, records, run))
        try:
            await until_done_or_stopped(states.home, records.run_id, storing)
        finally:
            storing.cancel()
        if not storing.cancelled():
            storing.result()
    if storing.cancelled():  # only an error stops the caller's work
        raise AbortedError(f"the run {records.run_id} was cancelled. The same command resumes it.")
    yield await states.get(records)


async def _store(
    requests: AsyncIterator[pb.RecordRunRequest], records: RunRecords, run: pb.Run
) -> None:
    async for request in requests:
        result = request.result
        if not (0 < len(result.instance_id) <= MAX_LABEL and result.transcript.turns):
            raise InvalidInputError("a result needs an instance_id and a transcript")
        if not 0 <= result.sample < max(1, run.spec.attempts):
            raise InvalidInputError(f"the run has no sample {result.sample}")
        await records.add_result(result)
