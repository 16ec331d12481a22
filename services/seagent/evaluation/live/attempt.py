"""One attempt at a task that is graded in place. After a fault it starts again from nothing."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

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
from seagent.runs.records import AttemptRecords, RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk.workspaces import Workspace, with_gap
from seagent.solvers import Solver
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import Verdict
from seagent.v1.records_pb2 import Instance

_IDLE_SLACK_SECONDS = 1800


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
            instance = await self._store_retries.call(
                lambda: self._store.fetch(attempt.entry.instance, Instance), attempt
            )
            context = LiveContext(self._scheduler, self._stubs, attempt, records, instance)
            context.secrets = self._secrets
            await self._store_retries.call(context.load, attempt)
            host = RunHost(
                self._stubs.execution, self._run, instance, self._secrets, attempt.number
            )
            try:
                solved, verdict = await self._retries.call(
                    lambda: self._try(instance, host, context, records), attempt
                )
            except GaveUpError as fault:
                solved, verdict = solved_in(context), fault.verdict
            return solved, Grade(verdict, in_place=True)

    async def release(self, result: Result) -> None:
        """Each try has removed its own workspaces."""

    async def _try(
        self, instance: Instance, host: RunHost, context: LiveContext, records: AttemptRecords
    ) -> tuple[Solved, Verdict]:
        trial, stub = self._verifier.trial(instance, host), self._stubs.execution
        await records.delete_artifacts()
        await release(stub, self._run, context.instance_id, host.purpose)  # of an earlier try
        longest = max(self._run.spec.solver.max_seconds, *(step.seconds for step in trial.steps))
        workspace = await host.open_for_solver(trial.container, longest + _IDLE_SLACK_SECONDS)
        host.expendable = workspace
        verdicts: list[Verdict] = []
        logs, notes, seconds = [], [], 0.0
        try:
            while not verdicts or trial.goes_on(verdicts):
                if verdict := await trial.begin(workspace, step := len(verdicts)):
                    verdicts.append(verdict)
                    break
                began = time.monotonic()
                notes.append(await self._solve(trial, workspace, step, context))
                seconds += time.monotonic() - began
                verdict, log = await trial.verify(workspace, step)
                verdicts.append(verdict)
                logs.append(log)
        finally:
            await workspace.close()
        await records.add_artifact(artifacts.LOG, _one_log(logs))
        verdict = trial.verdict(verdicts)
        verdict.image_digest, verdict.grader_version = (
            workspace.image_digest,
            self._verifier.version,
        )
        how = Verdict(reason="; ".join(dict.fromkeys(filter(None, notes))))
        return replace(solved_in(context), verdict=how, seconds=seconds), verdict

    async def _solve(
        self, trial: Trial, workspace: Workspace, step: int, context: LiveContext
    ) -> str:
        """Return how the solver was stopped or failed, if it was or did."""
        spec = self._run.spec
        context.begin(workspace, step, trial.steps[step])
        if specs.solves(spec):
            solution = await self._solver.solve(context)
            await context.store_solution(solution)
            return context.without_secrets(solution.failure)
        if spec.predictions.uri == specs.NONE:
            return ""
        seconds = trial.steps[step].seconds or MAX_COMMAND_SECONDS
        ran = await trial.run_reference(workspace, step, seconds)
        await context.store_output(with_gap(ran))
        if ran.timed_out:
            return f"the solution was stopped after {seconds:,} s"
        return f"the solution exited with status {ran.exit_code}" if ran.exit_code else ""


def _one_log(logs: Sequence[bytes]) -> bytes:
    if len(logs) == 1:
        return logs[0]
    return b"\n".join(b">>>>> Step %d\n%b" % step for step in enumerate(logs, 1))
