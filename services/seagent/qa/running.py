"""Works through cases, and has Evaluation store each as it ends."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from grpc.aio import AioRpcError

from seagent.core.errors import SeagentError, error_of
from seagent.core.messages import content_hash
from seagent.qa.marking import Marker, blank_result
from seagent.qa.suites import Placed
from seagent.rpc.channels import Stubs
from seagent.sdk.paging import every_result
from seagent.sdk.selections import cut_at
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.stats.answers import is_settled
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.index_pb2 import SEARCH_MODE_SEMANTIC, CheckSearchRequest
from seagent.v1.questions_pb2 import Selection
from seagent.v1.snapshot_pb2 import Snapshot


@dataclass(frozen=True)
class Pinned:
    placed: Placed
    snapshot: Snapshot


async def pin(stubs: Stubs, cases: Sequence[Placed]) -> list[Pinned]:
    """Find every commit and selection, before any model is paid."""
    snapshots: dict[tuple[str, str], Snapshot] = {}
    pinned = []
    for each in cases:
        key = each.case.codebase or "", each.case.commit or ""
        try:
            snapshots[key] = snapshots.get(key) or await resolve_snapshot(stubs.snapshot, *key)
            if selection := each.case.selection:
                reader = SnapshotReader(stubs.snapshot, snapshots[key])
                await cut_at(reader, Selection(**selection.model_dump()))
        except (SeagentError, AioRpcError) as failure:
            error = failure if isinstance(failure, SeagentError) else error_of(failure)
            raise type(error)(f"{each.place}: {error}") from None
        pinned.append(Pinned(each, snapshots[key]))
    return pinned


async def run_cases(
    marker: Marker,
    cases: Sequence[Pinned],
    plan: pb.Run,
    parallelism: int,
    show: Callable[[pb.Run], None],
) -> pb.Run:
    """Start the run, or take up the same one where it stopped. `show` sees it as it goes."""
    stubs = marker.stubs
    if any(each.placed.case.context in ("embeddings", "unified") for each in cases):
        checked = await stubs.index.CheckSearch(CheckSearchRequest(mode=SEARCH_MODE_SEMANTIC))
        plan.provenance.embedding_model = checked.embedding_model
    snapshots = {each.placed.case.label: each.snapshot for each in cases}
    results = {
        (each.placed.case.label, sample): blank_result(each.placed.case, each.snapshot, sample)
        for sample in range(plan.spec.attempts or 1)
        for each in cases
    }
    plan.counts.total = len(results)
    fingerprint = content_hash(plan.provenance, plan.spec, *results.values())
    outbox: asyncio.Queue[pb.RecordRunRequest | None] = asyncio.Queue()
    outbox.put_nowait(pb.RecordRunRequest(run=plan, fingerprint=fingerprint))
    call = stubs.evaluation.RecordRun(_drained(outbox))
    responses = aiter(call)
    run = (await anext(responses)).run
    for stored in await every_result(stubs.evaluation, run.run_id):
        results[stored.instance_id, stored.sample] = stored
        if is_settled(stored):
            del results[stored.instance_id, stored.sample]
    run.counts.CopyFrom(pb.Counts(total=plan.counts.total, done=plan.counts.total - len(results)))
    show(run)
    pending = iter(results.values())

    async def work() -> None:
        for result in pending:
            await marker.complete(result, snapshots[result.instance_id])
            outbox.put_nowait(pb.RecordRunRequest(result=result))
            run.counts.done += 1
            show(run)

    async def finish() -> None:
        await asyncio.gather(*(work() for _ in range(parallelism)))
        outbox.put_nowait(None)

    working = asyncio.create_task(finish())
    try:
        # Listening meanwhile notices a lost server before more answers are paid for.
        ended, _ = await asyncio.gather(anext(responses), working)
    finally:
        working.cancel()
        call.cancel()
    return ended.run


async def _drained(
    outbox: asyncio.Queue[pb.RecordRunRequest | None],
) -> AsyncIterator[pb.RecordRunRequest]:
    while (request := await outbox.get()) is not None:
        yield request
