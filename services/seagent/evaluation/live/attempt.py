"""One attempt at a task that is graded in place. After a fault it starts again from nothing."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from seagent.core import artifacts
from seagent.core.limits import MAX_COMMAND_SECONDS
from seagent.evaluation import specs
from seagent.evaluation.live.context import LiveContext
from seagent.evaluation.live.host import RunHost
from seagent.evaluation.results import Grade, Solved
from seagent.evaluation.solving import solved_in
from seagent.evaluation.variables import Variables
from seagent.families.live import LiveVerifier, Trial
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk.workspaces import Workspace, with_gap
from seagent.solvers import Solver
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import RunCommandResponse, Verdict
from seagent.v1.records_pb2 import Instance

_IDLE_SLACK_SECONDS = 1800

Solve = Callable[[Trial, Workspace, int], Awaitable[object]]


class InPlace:
    """The `Method` of tasks whose workspace is itself the solution."""

    _secrets: Mapping[str, str]

    def __init__(
        self,
        scheduler: Scheduler,
        records: RunRecords,
        store: Store,
        stubs: Stubs,
        solver: Solver,
        verifier: LiveVerifier,
        variables: Variables,
    ) -> None:
        self._scheduler, self._run = scheduler, scheduler.run
        self._records, self._store, self._stubs = records, store, stubs
        self._solver, self._verifier, self._variables = solver, verifier, variables
        self._retries, self._store_retries = scheduler.retries(), scheduler.retries()

    async def prepare(self) -> None:
        self._secrets = self._variables.values(self._run.spec.variables)

    async def attempt(self, attempt: Attempt) -> tuple[Solved, Grade] | None:
        async with self._scheduler.solving, self._scheduler.grading():
            if self._scheduler.is_budget_spent:
                return None
            records = self._records.of(attempt.instance_id, attempt.number)
            instance = await self._store_retries.call(partial(self._instance, attempt), attempt)
            context = LiveContext(self._scheduler, self._stubs, attempt, records, instance)
            context.secrets = self._secrets
            await self._store_retries.call(context.load, attempt)
            notes: dict[int, tuple[str, float]] = {}  # how each step's solving ended, and its time

            async def solve(trial: Trial, workspace: Workspace, step: int) -> None:
                began = time.monotonic()
                note = await self._solve(trial, workspace, step, context)
                notes[step] = note, time.monotonic() - began

            async def try_once() -> Verdict:
                notes.clear()
                await records.delete_artifacts()
                return await self._go_through(attempt, solve, artifacts.LOG)

            verdict = await self._or_fault(try_once, attempt)
        how = Verdict(reason="; ".join(dict.fromkeys(note for note, _ in notes.values() if note)))
        seconds = sum(seconds for _, seconds in notes.values())
        solved = replace(solved_in(context), verdict=how, seconds=seconds)
        return solved, Grade(verdict, in_place=True)

    async def control(self, attempt: Attempt) -> Verdict:
        async with self._scheduler.grading():
            try_once = partial(self._go_through, attempt, _run_reference, artifacts.CONTROL_LOG)
            return await self._or_fault(try_once, attempt)

    async def release(self, result: Result) -> None:
        """Each try has removed its own workspaces."""

    async def _instance(self, attempt: Attempt) -> Instance:
        return await self._store.fetch(attempt.entry.instance, Instance)

    async def _or_fault(self, step: Callable[[], Awaitable[Verdict]], attempt: Attempt) -> Verdict:
        try:
            return await self._retries.call(step, attempt)
        except GaveUpError as fault:
            return fault.verdict

    async def _go_through(self, attempt: Attempt, solve: Solve, log_name: str) -> Verdict:
        """Take a fresh workspace through the task's steps."""
        instance, stub = await self._instance(attempt), self._stubs.execution
        host = RunHost(stub, self._run, instance, self._secrets, attempt.number)
        trial = self._verifier.trial(instance, host)
        await release(stub, self._run, attempt.instance_id, host.purpose)  # of an earlier try
        longest = max(self._run.spec.solver.max_seconds, *(step.seconds for step in trial.steps))
        workspace = await host.open_for_solver(trial.container, longest + _IDLE_SLACK_SECONDS)
        host.expendable = workspace
        verdicts: list[Verdict] = []
        logs = []
        try:
            while not verdicts or trial.goes_on(verdicts):
                if blocked := await trial.begin(workspace, step := len(verdicts)):
                    verdicts.append(blocked)
                    break
                await solve(trial, workspace, step)
                verdict, log = await trial.verify(workspace, step)
                verdicts.append(verdict)
                logs.append(log)
        finally:
            await workspace.close()
        records = self._records.of(attempt.instance_id, attempt.number)
        await records.add_artifact(log_name, _one_log(logs))
        verdict = trial.verdict(verdicts)
        verdict.image_digest = workspace.image_digest
        verdict.grader_version = self._verifier.version
        return verdict

    async def _solve(
        self, trial: Trial, workspace: Workspace, step: int, context: LiveContext
    ) -> str:
        """Return how the solver was stopped or failed, if it was or did."""
        context.begin(workspace, step, trial.steps[step])
        if specs.solves(self._run.spec):
            solution = await self._solver.solve(context)
            await context.store_solution(solution)
            return context.without_secrets(solution.failure)
        if self._run.spec.predictions.uri == specs.NONE:
            return ""
        ran = await _run_reference(trial, workspace, step)
        await context.store_output(with_gap(ran))
        if ran.timed_out:
            return f"the solution was stopped after {trial.steps[step].seconds:,} s"
        return f"the solution exited with status {ran.exit_code}" if ran.exit_code else ""


async def _run_reference(trial: Trial, workspace: Workspace, step: int) -> RunCommandResponse:
    seconds = trial.steps[step].seconds or MAX_COMMAND_SECONDS
    return await trial.run_reference(workspace, step, seconds)


def _one_log(logs: Sequence[bytes]) -> bytes:
    if len(logs) == 1:
        return logs[0]
    return b"\n".join(b">>>>> Step %d\n%b" % step for step in enumerate(logs, 1))
