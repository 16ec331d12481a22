"""What a solver sees of a task that is graded in place: one step at a time, and no repository."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from seagent.core.errors import InvalidInputError
from seagent.core.sanitize import hidden
from seagent.evaluation.context import AttemptContext
from seagent.families.live import Step
from seagent.llm.trajectory import joined
from seagent.sdk.workspaces import Workspace
from seagent.solvers import Solution
from seagent.v1.localization_pb2 import Locations
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver
from seagent.v1.usage_pb2 import Receipt

_MAX_SECONDS = 12 * 3600  # the most that a solver takes


class LiveContext(AttemptContext):
    secrets: Mapping[str, str] = {}
    _workspace: Workspace
    _number = _seconds = 0
    _cost_before = 0.0
    _trajectories: list[bytes]
    _outputs: list[bytes]

    def begin(self, workspace: Workspace, number: int, step: Step) -> None:
        spec = self._scheduler.run.spec
        self.issue, self._workspace, self._number = step.instruction, workspace, number
        self._seconds = min(spec.overrides.max_seconds or step.seconds, _MAX_SECONDS)
        self._has_trajectory = False
        if not number:
            self._trajectories, self._outputs, self._cost_before = [], [], self.usage.cost

    @property
    def stored_replies(self) -> Sequence[Receipt]:
        """Return none: they answered a workspace that is lost, or an earlier step."""
        return ()

    @property
    def options(self) -> Solver:
        options = super().options
        options.step, options.max_seconds = self._number, self._seconds or options.max_seconds
        if limit := self._scheduler.run.spec.solver.max_cost:  # which is for all of its steps
            left = max(limit - (self.usage.cost - self._cost_before), 1e-9)
            options.max_cost = min(options.max_cost, left)
        return options

    async def snapshot(self) -> Snapshot:
        return Snapshot()

    async def locations(self) -> Locations:
        return Locations()

    @asynccontextmanager
    async def workspace(self) -> AsyncIterator[Workspace]:
        with self._within_budget(self._workspace):
            yield self._workspace

    async def store_reply(self, reply: Receipt) -> None:
        await super().store_reply(Receipt(usage=reply.usage, warnings=reply.warnings))

    async def store_trajectory(self, trajectory: bytes) -> None:
        if trajectory:
            self._trajectories.append(hidden(trajectory, self.secrets))
            await super().store_trajectory(joined(self._trajectories, self.usage))

    async def store_output(self, output: bytes) -> None:
        self._outputs.append(hidden(output, self.secrets))
        await super().store_output(b"".join(self._outputs))

    async def store_solution(self, solution: Solution) -> None:
        if solution.patch.strip():  # grading the untouched workspace would give a wrong verdict
            raise InvalidInputError("the solver gave a patch, but this task is graded in place")
        await super().store_solution(Solution(self.without_secrets(solution.explanation)))

    def without_secrets(self, text: str) -> str:
        return hidden(text.encode(), self.secrets).decode()
