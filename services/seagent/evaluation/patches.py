"""One attempt at a task that is solved by a patch: make the patch, and grade it."""

from seagent.evaluation import specs
from seagent.evaluation.grading import Grading
from seagent.evaluation.results import Grade, Solved
from seagent.evaluation.solving import Solving
from seagent.families import Verifier
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.solvers import Solver
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import Verdict


class ByPatch:
    """The `Method` of tasks whose patch is tested in a fresh sandbox."""

    def __init__(
        self,
        scheduler: Scheduler,
        records: RunRecords,
        store: Store,
        stubs: Stubs,
        solver: Solver,
        verifier: Verifier,
    ) -> None:
        self._scheduler = scheduler
        self._spec = scheduler.run.spec
        self._solving = Solving(scheduler, records, store, stubs, solver)
        self._grading = Grading(scheduler, records, store, stubs, verifier)

    async def prepare(self) -> None:
        if specs.grades(self._spec):
            await self._grading.prepare()

    async def attempt(self, attempt: Attempt) -> tuple[Solved, Grade] | None:
        # A place for grading is held between tries too, as the sandbox may be running meanwhile.
        if not specs.solves(self._spec):
            async with self._scheduler.grading():
                solved = await self._solving.take_prediction(attempt)
                return solved, await self._grading.grade(attempt, solved)
        async with self._scheduler.solving:
            if not await self._solving.is_affordable(attempt):
                return None
            solved = await self._solving.solve(attempt)
        if not specs.grades(self._spec) or solved.verdict.outcome:
            return solved, Grade(solved.verdict)
        async with self._scheduler.grading():
            return solved, await self._grading.grade(attempt, solved)

    async def control(self, attempt: Attempt) -> Verdict:
        async with self._scheduler.grading():
            return await self._grading.control(attempt)

    async def release(self, result: Result) -> None:
        if specs.grades(self._spec):
            await self._grading.release(result)
