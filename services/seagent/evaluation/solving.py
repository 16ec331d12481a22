"""The first half of an attempt: its patch, from a solver or from predictions.

The patch is left among the artifacts, so that an attempt which waits for a sandbox takes no memory.
"""

import time
from dataclasses import replace

from seagent.core import artifacts
from seagent.core.sanitize import without_secrets
from seagent.evaluation import specs
from seagent.evaluation.context import AttemptContext
from seagent.evaluation.results import Grade, Solved, result_of
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import AttemptRecords, RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.scheduler import Scheduler
from seagent.solvers import Solver
from seagent.store import Store
from seagent.v1.execution_pb2 import OUTCOME_NO_GENERATION, Verdict
from seagent.v1.records_pb2 import Instance, Prediction


class Solving:
    def __init__(
        self, scheduler: Scheduler, records: RunRecords, store: Store, stubs: Stubs, solver: Solver
    ) -> None:
        self._scheduler = scheduler
        self._spec = scheduler.run.spec
        self._records = records
        self._store = store
        self._stubs = stubs
        self._solver = solver
        self._retries, self._store_retries = scheduler.retries(), scheduler.retries()

    async def is_affordable(self, attempt: Attempt) -> bool:
        """Return False if the budget is spent, and the attempt has no solution yet."""
        solution = self._records.of(attempt.instance_id, attempt.number).solution
        return not self._scheduler.is_budget_spent or bool(await self._store_retries.call(solution))

    async def solve(self, attempt: Attempt) -> Solved:
        """What was solved before is not paid for again."""
        records = self._records.of(attempt.instance_id, attempt.number)
        try:
            if stored := await self._store_retries.call(records.solution, attempt):
                attempt.faults += stored.faults
                return Solved.from_record(stored)
            return await self._solve_anew(attempt, records)
        except GaveUpError as fault:
            return Solved(verdict=fault.verdict)

    async def take_prediction(self, attempt: Attempt) -> Solved:
        """Predictions are no `Solver`, since the gold patch is one and no solver may see that."""
        try:
            return await self._retries.call(lambda: self._prediction(attempt), attempt)
        except GaveUpError as fault:
            return Solved(verdict=fault.verdict)

    async def _solve_anew(self, attempt: Attempt, records: AttemptRecords) -> Solved:
        instance = await self._store_retries.call(
            lambda: self._store.fetch(attempt.entry.instance, Instance), attempt
        )
        context = AttemptContext(self._scheduler, self._stubs, attempt, records, instance)
        await self._store_retries.call(context.load, attempt)
        try:
            solved = await self._retries.call(lambda: self._try(context), attempt)
        except GaveUpError as fault:
            return replace(solved_in(context), verdict=fault.verdict)
        stored = await self._store_retries.call(records.artifacts, attempt)
        record = result_of(attempt, solved, Grade(solved.verdict), stored)
        await self._store_retries.call(lambda: records.add_solution(record), attempt)
        return solved

    async def _try(self, context: AttemptContext) -> Solved:
        began, verdict = time.monotonic(), Verdict()
        if specs.only_localizes(self._spec):
            await context.locations()
        else:
            solution = await self._solver.solve(context)
            await context.store_solution(solution)
            verdict = Verdict(reason=solution.failure)
            if not solution.patch.strip():
                reason = solution.failure or "the solver gave no patch"
                verdict = Verdict(outcome=OUTCOME_NO_GENERATION, reason=reason)
        return replace(solved_in(context), verdict=verdict, seconds=time.monotonic() - began)

    async def _prediction(self, attempt: Attempt) -> Solved:
        entry, source = attempt.entry, self._spec.predictions.uri
        instance = await self._store.fetch(entry.instance, Instance)
        repo, patch = without_secrets(instance.task.repo), b""
        if entry.prediction:
            patch = (await self._store.fetch(entry.prediction, Prediction)).patch
        elif source == specs.GOLD:
            patch = instance.gold_patch
        if patch:
            await self._records.of(entry.instance_id, 0).add_artifact(artifacts.PATCH, patch)
        if patch.strip() or source == specs.NONE:
            return Solved(repo)
        unsubmitted = specs.has_predictions_file(self._spec) and not entry.prediction
        reason = "no prediction" if unsubmitted else "the patch is empty"
        return Solved(repo, Verdict(outcome=OUTCOME_NO_GENERATION, reason=reason), unsubmitted)


def solved_in(context: AttemptContext) -> Solved:
    return Solved(
        repo=context.repo,
        usage=context.usage,
        gold_ranks=context.gold_ranks,
        warnings=context.warnings,
    )
