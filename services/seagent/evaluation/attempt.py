"""One attempt at a task: solve it, grade the patch, and assemble the result."""

from collections.abc import Sequence
from contextlib import suppress

from seagent.core.artifacts import TRAJECTORY
from seagent.evaluation import specs
from seagent.evaluation.grading import Grading
from seagent.evaluation.results import Grade, result_of
from seagent.evaluation.solving import Solving
from seagent.families import Verifier
from seagent.llm.trajectory import with_reward
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import AttemptRecords, RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.sandboxes import PulledImages
from seagent.runs.scheduler import Scheduler
from seagent.runs.specs import removes_images
from seagent.solvers import Solver
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result


class TaskWorkflow:
    _images: PulledImages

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
        self._records = records
        self._stubs = stubs
        self._retries = scheduler.retries()
        self._solving = Solving(scheduler, records, store, stubs, solver)
        self._grading = Grading(scheduler, records, store, stubs.execution, verifier)

    async def prepare(self, pending: Sequence[Attempt], check_again: bool) -> None:
        images = [attempt.entry.image for attempt in pending if removes_images(self._spec)]
        self._images = PulledImages(self._stubs.execution, self._records, images)
        if check_again:
            await self._solving.check()
        if specs.grades(self._spec):
            await self._grading.prepare()

    async def attempt(self, attempt: Attempt) -> Result | None:
        if removes_images(self._spec):
            with suppress(GaveUpError):  # at worst the image stays
                image = attempt.entry.image
                await self._retries.call(lambda: self._images.before_use(image), attempt)

        # A place for grading is held between tries too, as the sandbox may be running meanwhile.
        if not specs.solves(self._spec):
            async with self._scheduler.grading():
                solved = await self._solving.take_prediction(attempt)
                grade = await self._grading.grade(attempt, solved)
        else:
            async with self._scheduler.solving:
                if not await self._solving.is_affordable(attempt):
                    return None
                solved = await self._solving.solve(attempt)
            grade = Grade(solved.verdict)
            if specs.grades(self._spec) and not solved.verdict.outcome:
                async with self._scheduler.grading():
                    grade = await self._grading.grade(attempt, solved)

        records = self._records.of(attempt.instance_id, attempt.number)
        if self._spec.solver.HasField("agent") and (reward := grade.reward) is not None:
            await self._retries.call(lambda: _add_reward(records, reward), attempt)
        artifacts = await self._retries.call(records.artifacts, attempt)
        return result_of(attempt, solved, grade, artifacts)

    async def release(self, result: Result) -> None:
        if specs.grades(self._spec):
            await self._grading.release(result)
        await self._images.after_use(result.image)


async def _add_reward(records: AttemptRecords, reward: float) -> None:
    trajectory = await records.read_artifact(TRAJECTORY)
    await records.add_artifact(TRAJECTORY, with_reward(trajectory, reward))
