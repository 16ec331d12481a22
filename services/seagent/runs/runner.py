"""Takes a run's unfinished instances from the dataset to their results."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from functools import partial

import structlog
from anyio import CapacityLimiter
from prometheus_client import Counter

from seagent.core.errors import NotReadyError, UnavailableError, is_disk_full, status_of
from seagent.core.messages import enum_name
from seagent.evaluation import specs
from seagent.evaluation.grading import Grader, release
from seagent.evaluation.images import PulledImages
from seagent.evaluation.shared import Shared
from seagent.evaluation.solving import Solving
from seagent.families.swebench import strict
from seagent.runs.pending import Attempt, pending_attempts
from seagent.runs.records import Journal, count
from seagent.runs.retries import Retries
from seagent.store.blobs import StoreError
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2 import Parallelism, Result, Run
from seagent.v1.suggestion_pb2 import CheckSolverRequest

_BACKLOG = 1000  # solved instances that may wait for a sandbox
_MOST_LOST_TO_OUTAGE = 50  # then the run stops, and the rest wait for it to be resumed
_INSTANCES = Counter("seagent_instances", "Instances finished.", ["outcome", "cached"])

log = structlog.get_logger()


class Runner:
    """Keeps `run.counts` current as it works."""

    def __init__(self, run: Run, journal: Journal, shared: Shared) -> None:
        self.run = run
        self._spec = run.spec
        self._journal = journal
        self._shared = shared
        self._stubs = shared.stubs
        self._pending: list[Attempt] = []
        self._spent = 0.0
        self._unstarted = 0  # for want of money
        self._solver = Solving(run, journal, shared)
        self._grader = Grader(run, journal, shared)
        self._solving_retries, self._grading_retries, self.retries = (
            Retries(run, shared.outage_seconds) for _ in range(3)
        )
        # Apart, so that a slow model never idles the sandboxes, nor they the model.
        self._solving, self._grading, self._under_way = (CapacityLimiter(1) for _ in range(3))
        self.set_parallelism(run.spec.parallelism)

    def set_parallelism(self, parallelism: Parallelism) -> None:
        self._spec.parallelism.CopyFrom(parallelism)
        self._solving.total_tokens = parallelism.solving
        self._grading.total_tokens = parallelism.grading
        backlog = 0 if specs.removes_images(self._spec) else _BACKLOG  # each may hold an image
        self._under_way.total_tokens = parallelism.solving + parallelism.grading + backlog

    async def load(self, retry: Collection[execution.Outcome.ValueType]) -> None:
        """Count what is done, and find what is left."""
        self._pending = await pending_attempts(self.run, self._journal, self._shared.store, retry)
        self._spent = self.run.counts.usage.cost
        log.info("run started", pending=len(self._pending), total=self.run.counts.total)

    async def finish(self, resumed: bool) -> None:
        await self.retries.take(partial(self._check, resumed))
        tidied = self._pending if specs.removes_images(self._spec) else []
        images = PulledImages(self._stubs.execution, self._journal, (a.entry.image for a in tidied))
        async with asyncio.TaskGroup() as tasks:
            for attempt in self._pending:  # a task only once there is room, to bound the memory
                await self._under_way.acquire_on_behalf_of(attempt)
                tasks.create_task(self._take(attempt, images))
        if self._unstarted:
            raise NotReadyError(
                f"its budget of ${self._spec.max_cost:g} is spent. "
                "Resume it with a higher --run-budget"
            )

    async def _check(self, resumed: bool) -> None:
        needs_model = self._spec.solver.model and not specs.only_localizes(self._spec)
        if resumed and self._pending and needs_model:  # else every instance could fail
            await self._stubs.suggestion.CheckSolver(CheckSolverRequest(solver=self._spec.solver))
        if specs.grades(self._spec):
            await self._grader.prepare()

    async def _take(self, attempt: Attempt, images: PulledImages) -> None:
        structlog.contextvars.bind_contextvars(instance_id=attempt.entry.instance_id)
        result, image = attempt.first_result(), attempt.entry.image
        open_verdict = result.strict_verdict if result.verdict.outcome else result.verdict
        await self._step(self.retries, result, open_verdict, partial(images.before_use, image))
        if await self._solve(attempt, result):
            await self._grade(attempt, result)
            await self._record(result)
        await images.after_use(image)
        self._under_way.release_on_behalf_of(attempt)

    async def _solve(self, attempt: Attempt, result: Result) -> bool:
        """Return False if the budget leaves the instance for later."""
        if result.verdict.outcome or not specs.solves(self._spec):
            return True
        async with self._solving:
            solution = partial(self._journal.solution, result)
            if 0 < self._spec.max_cost <= self._spent and not await self.retries.take(solution):
                self._unstarted += 1
                return False
            step = partial(self._solver.solve, attempt.entry, result)
            await self._step(self._solving_retries, result, result.verdict, step)
            self._spent += result.usage.cost
        return True

    async def _grade(self, attempt: Attempt, result: Result) -> None:
        if not specs.grades(self._spec) or (result.verdict.outcome and not strict.is_due(result)):
            return
        # The place is held between tries too, since the sandbox may be running meanwhile.
        async with self._grading, self._shared.capacity.place(self.run.run_id):
            if not result.verdict.outcome:
                step = partial(self._grader.grade, attempt.entry, result)
                await self._step(self._grading_retries, result, result.verdict, step)
            if strict.is_due(result):  # a fault here leaves the official verdict standing
                step = partial(self._grader.grade_strictly, attempt.entry, result)
                await self._step(self._grading_retries, result, result.strict_verdict, step)

    async def _record(self, result: Result) -> None:
        if result.verdict.outcome and result.verdict.outcome != execution.OUTCOME_RESOLVED:
            result.strict_resolved = False
        await self.retries.take(partial(self._journal.add_result, result), result)
        count(self.run.counts, result)
        outcome = enum_name(execution.Outcome, result.verdict.outcome)
        _INSTANCES.labels(outcome, str(result.cached).lower()).inc()
        log.info("finished", outcome=outcome)
        if specs.grades(self._spec) and not (result.cached or result.unsubmitted):
            own = [specs.purpose(step, result.sample) for step in ("grade", "strict")]
            for purpose in own if self._spec.attempts else [""]:
                await release(self._stubs.execution, self.run, result.instance_id, purpose)

    async def _step(
        self,
        retries: Retries,
        result: Result,
        verdict: execution.Verdict,
        step: Callable[[], Awaitable[None]],
    ) -> None:
        """Take a step. If it keeps failing, the verdict is infra_error, and the run goes on."""
        try:
            await retries.take(step, result)
        except Exception as error:
            if isinstance(error, StoreError) or is_disk_full(error):
                raise  # all others would fail too, so the run stops, to be resumed
            reason = status_of(error)[1]
            if retries.lost_to_outage > _MOST_LOST_TO_OUTAGE:
                raise UnavailableError(
                    f"{_MOST_LOST_TO_OUTAGE} instances in a row met an outage: {reason}"
                ) from None
            verdict.CopyFrom(
                execution.Verdict(outcome=execution.OUTCOME_INFRA_ERROR, reason=reason)
            )
