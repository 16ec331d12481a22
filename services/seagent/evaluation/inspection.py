"""Finds a result together with what a person reads it against."""

from seagent.core.errors import NotFoundError
from seagent.core.limits import MIB
from seagent.runs.records import RunRecords
from seagent.store import Store
from seagent.v1.evaluation_pb2 import RUN_KIND_MINING, GetResultResponse
from seagent.v1.records_pb2 import Candidate, Instance


async def result_in_context(
    store: Store, records: RunRecords, instance_id: str, attempt: int
) -> GetResultResponse:
    plan = await records.plan()
    if not (result := await records.result(instance_id, attempt)):
        raise NotFoundError(f"the run {records.run_id} has no result for {instance_id[:300]}")
    response = GetResultResponse(result=result)
    entries = () if result.HasField("transcript") else await records.entries()
    if entry := next((each for each in entries if each.instance_id == instance_id), None):
        if plan.run.kind == RUN_KIND_MINING:
            instance = (await store.fetch(entry.instance, Candidate)).instance
            instance.problem_statement = result.finding.subject
        else:
            instance = await store.fetch(entry.instance, Instance)
        issue = instance.problem_statement.encode()[:MIB]
        response.problem_statement = issue.decode(errors="ignore")
        attempts = [await records.result(instance_id, n) for n in range(plan.run.spec.attempts)]
        if all(attempts):
            response.gold_patch = instance.gold_patch[:MIB]
            response.gold_patch_size = len(instance.gold_patch)
    return response
