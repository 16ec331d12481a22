"""Finds a result together with what a person reads it against."""

from seagent.core.errors import NotFoundError
from seagent.core.limits import MIB
from seagent.runs.records import RunRecords
from seagent.store import Store
from seagent.v1.evaluation_pb2 import RUN_KIND_MINING, GetResultResponse, Result
from seagent.v1.records_pb2 import Candidate, Instance


async def stored_result(records: RunRecords, instance_id: str, attempt: int) -> Result:
    if result := await records.result(instance_id, attempt):
        return result
    await records.plan()  # it says so if there is no such run
    raise NotFoundError(f"the run {records.run_id} has no result for {instance_id[:300]}")


async def result_in_context(
    store: Store, records: RunRecords, instance_id: str, attempt: int
) -> GetResultResponse:
    plan = await records.plan()
    run, result = plan.run, await stored_result(records, instance_id, attempt)
    attempts = await _attempts(records, instance_id, run.spec.attempts)
    response = GetResultResponse(result=result, attempts=attempts)
    entries = () if result.HasField("transcript") else await records.entries(plan)
    if entry := next((each for each in entries if each.instance_id == instance_id), None):
        if run.kind == RUN_KIND_MINING:
            instance = (await store.fetch(entry.instance, Candidate)).instance
            instance.problem_statement = result.finding.subject
        else:
            instance = await store.fetch(entry.instance, Instance)
        issue = instance.problem_statement.encode()[:MIB]
        response.problem_statement = issue.decode(errors="ignore")
        response.gold_patch_withheld = len(attempts) < run.spec.attempts
        if not response.gold_patch_withheld:
            response.gold_patch = instance.gold_patch[:MIB]
            response.gold_patch_size = len(instance.gold_patch)
    return response


async def _attempts(records: RunRecords, instance_id: str, planned: int) -> list[Result]:
    """A regraded run plans none, and has as many as there were logs."""
    found, number = [], 0
    while (result := await records.result(instance_id, number)) or number < planned:
        if result:
            found.append(brief := Result(sample=number, usage=result.usage))
            brief.verdict.outcome = result.verdict.outcome
            if result.verdict.HasField("reward"):
                brief.verdict.reward = result.verdict.reward
        number += 1
    return found
