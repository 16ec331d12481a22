"""Works through a server's run of questions in this process, and sends it the results.

This is for a judge or an endpoint that only this machine is set up for: keys never travel.
"""

import asyncio
from collections.abc import AsyncIterator, Callable

from seagent.qa.attempt import QuestionsWorkflow
from seagent.qa.kind import planned
from seagent.qa.models import Models
from seagent.qa.uploads import CaseSet
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import id_of, pending_attempts
from seagent.runs.capacity import Capacity
from seagent.runs.runner import run_attempts
from seagent.runs.scheduler import Scheduler
from seagent.sdk.paging import every_result
from seagent.stats.answers import is_settled
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.questions_pb2 import Case
from seagent.v1.records_pb2 import Entry


async def run_here(
    stubs: Stubs,
    models: Models,
    request: pb.CreateRunRequest,
    given: CaseSet,
    outage_seconds: float,
    show: Callable[[pb.Run], None],
) -> pb.Run:
    """Start the run, or take up the same one where it stopped. `show` sees it as it goes."""
    plan, fingerprint = await planned(stubs, models, request.spec, given)
    plan.run_id, cases = request.run_id, {case.label: case for case in given.cases}
    outbox = asyncio.Queue[pb.RecordRunRequest | None]()

    async def requests() -> AsyncIterator[pb.RecordRunRequest]:
        yield pb.RecordRunRequest(run=plan, fingerprint=fingerprint)
        while (each := await outbox.get()) is not None:
            yield each

    async def load(entry: Entry) -> Case:
        return cases[entry.instance_id]

    async def store(result: pb.Result) -> None:
        outbox.put_nowait(pb.RecordRunRequest(result=result))
        asyncio.get_running_loop().call_soon(show, run)  # by when it is counted

    call = stubs.evaluation.RecordRun(requests())
    responses = aiter(call)
    run = (await anext(responses)).run
    earlier = {id_of(each): each for each in await every_result(stubs.evaluation, run.run_id)}
    done = [name for name, result in earlier.items() if is_settled(result)]
    pending = pending_attempts(plan.spec, [Entry(instance_id=c) for c in cases], done, earlier)
    run.spec.CopyFrom(plan.spec)
    run.counts.CopyFrom(pb.Counts(total=plan.counts.total, done=len(done)))
    show(run)
    scheduler = Scheduler(run, Capacity(None), outage_seconds)
    workflow = QuestionsWorkflow(scheduler, stubs, models, load)
    working = asyncio.create_task(run_attempts(scheduler, workflow, pending, store))
    working.add_done_callback(lambda _: outbox.put_nowait(None))
    try:
        # Listening meanwhile notices a lost server before more answers are paid for.
        ended, _ = await asyncio.gather(anext(responses), working)
    finally:
        working.cancel()
        call.cancel()
    return ended.run
