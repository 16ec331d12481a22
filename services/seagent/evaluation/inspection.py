"""Returns a result together with what a person reads it against."""

from seagent.core.errors import NotFoundError
from seagent.core.limits import MIB
from seagent.runs.records import Journal
from seagent.store import Store
from seagent.v1.evaluation_pb2 import GetResultResponse
from seagent.v1.records_pb2 import Instance, Manifest


async def result_in_context(
    store: Store, journal: Journal, instance_id: str, sample: int
) -> GetResultResponse:
    plan = await journal.plan()
    if not (result := await journal.result(instance_id, sample)):
        raise NotFoundError(f"the run {journal.run_id} has no result for {instance_id[:300]}")
    response = GetResultResponse(result=result)
    entries = (await store.fetch(plan.manifest, Manifest)).entries if plan.manifest else ()
    if entry := next((each for each in entries if each.instance_id == instance_id), None):
        instance = await store.fetch(entry.instance, Instance)
        issue = instance.problem_statement.encode()[:MIB]
        response.problem_statement = issue.decode(errors="ignore")
        attempts = [await journal.result(instance_id, n) for n in range(plan.run.spec.attempts)]
        if all(attempts):
            response.gold_patch = instance.gold_patch[:MIB]
            response.gold_patch_size = len(instance.gold_patch)
    return response
