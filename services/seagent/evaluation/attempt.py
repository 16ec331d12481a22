"""One attempt at a task: have it solved and graded, and assemble the result."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from seagent.core.artifacts import TRAJECTORY
from seagent.evaluation import specs
from seagent.evaluation.results import Grade, Solved, result_of
from seagent.llm.trajectory import with_reward
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import AttemptRecords, RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.sandboxes import PulledImages
from seagent.runs.scheduler import Scheduler
from seagent.runs.specs import removes_images
from seagent.solvers import Solver
from seagent.stats.controls import awaits_control
from seagent.stats.rewards import reward_of
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import Verdict
from seagent.v1.suggestion_pb2 import CheckSolverRequest


class Method(Protocol):
    """How tasks are solved and graded: `ByPatch` in patches.py, or `InPlace` in live/attempt.py."""

    async def prepare(self) -> None: ...

    async def attempt(self, attempt: Attempt) -> tuple[Solved, Grade] | None:
        """Return None if the budget is spent."""

    async def control(self, attempt: Attempt) -> Verdict:
        """Grade the task's own solution."""

    async def release(self, result: Result) -> None: ...


class TaskWorkflow:
    _images: PulledImages

    def __init__(
        self,
        scheduler: Scheduler,
        records: RunRecords,
        stubs: Stubs,
        solver: Solver,
        method: Method,
    ) -> None:
        self._spec = scheduler.run.spec
        self._records = records
        self._stubs = stubs
        self._solver = solver
        self._method = method
        self._retries = scheduler.retries()

    async def prepare(self, pending: Sequence[Attempt], check_again: bool) -> None:
        images = [attempt.entry.image for attempt in pending if removes_images(self._spec)]
        self._images = PulledImages(self._stubs.execution, self._records, images)
        if check_again and self._spec.solver.model and not specs.only_localizes(self._spec):
            await self._solver.check(CheckSolverRequest(solver=self._spec.solver))
        await self._method.prepare()

    async def attempt(self, attempt: Attempt) -> Result | None:
        if removes_images(self._spec):
            with suppress(GaveUpError):  # at worst the image stays
                image = attempt.entry.image
                await self._retries.call(lambda: self._images.before_use(image), attempt)
        result = attempt.uncontrolled or await self._result(attempt)
        if result and self._spec.control and awaits_control(result):
            await self._add_control(attempt, result)
        return result

    async def release(self, result: Result) -> None:
        await self._method.release(result)
        await self._images.after_use(result.image)

    async def _result(self, attempt: Attempt) -> Result | None:
        if not (done := await self._method.attempt(attempt)):
            return None
        records = self._records.of(attempt.instance_id, attempt.number)
        artifacts = await self._retries.call(records.artifacts, attempt)
        result = result_of(attempt, *done, artifacts)
        is_traced = self._spec.solver.HasField("agent") and TRAJECTORY in artifacts
        if is_traced and (reward := reward_of(result)) is not None:
            await self._retries.call(lambda: _add_reward(records, reward), attempt)
        return result

    async def _add_control(self, attempt: Attempt, result: Result) -> None:
        if {"patch", "solution"} & set(attempt.entry.lacks):
            result.warnings[:] = dict.fromkeys(
                [*result.warnings, "it has no solution for a control"]
            )
            return
        is_own = self._spec.predictions.uri == specs.GOLD
        result.control_verdict.CopyFrom(
            result.verdict if is_own else await self._method.control(attempt)
        )
        records = self._records.of(attempt.instance_id, attempt.number)
        del result.artifacts[:]
        for name in await self._retries.call(records.artifacts, attempt):
            result.artifacts.add(name=name)


async def _add_reward(records: AttemptRecords, reward: float) -> None:
    trajectory = await records.read_artifact(TRAJECTORY)
    await records.add_artifact(TRAJECTORY, with_reward(trajectory, reward))
