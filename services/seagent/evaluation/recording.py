"""Stores a run of questions for the caller that works through it."""

import uuid
from collections.abc import AsyncGenerator, AsyncIterator

from seagent import __version__
from seagent.core.errors import InvalidInputError
from seagent.runs.catalog import Catalog
from seagent.runs.lifecycle import Lifecycle
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import Plan

_MAX_LABEL = 256


async def record(
    catalog: Catalog, lifecycle: Lifecycle, requests: AsyncIterator[pb.RecordRunRequest]
) -> AsyncGenerator[pb.Run, None]:
    first = await anext(requests, pb.RecordRunRequest())
    if first.run.counts.total < 1 or not first.fingerprint:
        raise InvalidInputError("the first message needs run.counts.total and a fingerprint")
    run = pb.Run(
        uid=str(uuid.uuid4()),
        kind=pb.RUN_KIND_QUESTIONS,
        spec=pb.RunSpec(solver=first.run.spec.solver, attempts=first.run.spec.attempts),
        counts=pb.Counts(total=first.run.counts.total),
        provenance=first.run.provenance,
        warnings=first.run.warnings,
    )
    run.provenance.seagent_version = __version__
    plan = Plan(run=run, fingerprint=f"questions-{first.fingerprint}")
    async with catalog.lending(first.run.run_id, plan) as journal:
        yield await lifecycle.get(journal)
        async for request in requests:
            result = request.result
            if not (0 < len(result.instance_id) <= _MAX_LABEL and result.transcript.turns):
                raise InvalidInputError("a result needs an instance_id and a transcript")
            if not 0 <= result.sample < max(1, run.spec.attempts):
                raise InvalidInputError(f"the run has no sample {result.sample}")
            await journal.add_result(result)
    yield await lifecycle.get(journal)
