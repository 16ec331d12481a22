"""One episode: its workspace, and the grading of what is in it."""

import asyncio
import secrets
from contextlib import suppress
from functools import partial

from grpc.aio import AioRpcError

from seagent.core import artifacts
from seagent.core.errors import AbortedError
from seagent.evaluation.grading import Grading
from seagent.evaluation.inputs import add_instance
from seagent.evaluation.results import Grade, Solved
from seagent.evaluation.workspaces import workspace_request
from seagent.families.registry import patch_verifier
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk.snapshots import resolve_snapshot
from seagent.sdk.workspaces import Workspace
from seagent.solvers.changes import changes_in
from seagent.store import Store
from seagent.v1 import episodes_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.records_pb2 import EpisodePlan

_PAUSE_SECONDS = 5


class Episode:
    def __init__(
        self,
        plan: EpisodePlan,
        scheduler: Scheduler,
        store: Store,
        stubs: Stubs,
    ) -> None:
        self.plan = plan
        self._scheduler = scheduler
        self._store = store
        self._stubs = stubs
        self._verifier = patch_verifier(plan.instance.task.family)
        self._records = RunRecords(store, plan.run.uid, parent="grading")
        self._gradings: set[asyncio.Task[Grade]] = set()

    @property
    def _workspace(self) -> Workspace:
        return Workspace(self._stubs.execution, self.plan.workspace)

    async def open(self) -> None:
        run, task, seconds = self.plan.run, self.plan.instance.task, self.plan.idle_seconds
        snapshot = partial(resolve_snapshot, self._stubs.snapshot, task.repo, task.base_commit)

        async def open_once() -> str:
            request = await workspace_request(run, task, "workspace", seconds, snapshot)
            request.key.attempt = secrets.randbits(31)  # an earlier try's may be half open
            return (await self._stubs.execution.OpenWorkspace(request)).workspace

        self.plan.workspace = await self._scheduler.retries().call(open_once)

    async def renew(self) -> bool:
        """Put off its expiry. Return False if it is too late."""
        with suppress(AioRpcError):
            return not (await self._workspace.run(":")).exit_code
        return False

    async def until_gone(self) -> None:
        request = execution.WaitWorkspaceRequest(workspace=self.plan.workspace)
        while True:
            with suppress(AioRpcError):  # Execution may be restarting
                await self._stubs.execution.WaitWorkspace(request)
                return
            await asyncio.sleep(_PAUSE_SECONDS)

    async def grade(self) -> pb.Grade:
        changes = await changes_in(self._workspace)
        if changes.patch.strip():
            grade = await self._while_open(changes.patch)
        else:
            reason = changes.failure or "nothing has changed"
            grade = Grade(execution.Verdict(outcome=execution.OUTCOME_NO_GENERATION, reason=reason))
        for verdict in (grade.verdict, grade.strict_verdict):
            if verdict and verdict.outcome == execution.OUTCOME_INFRA_ERROR:
                raise AbortedError(f"the episode could not be graded: {verdict.reason}")
        return pb.Grade(
            reward=float(bool(grade.strict_resolved)),
            verdict=grade.verdict,
            strict_resolved=bool(grade.strict_resolved),
            strict_paths=grade.strict_paths,
            cached=grade.cached,
            tests=_statuses(self.plan.instance.task, grade.verdict),
            left_out=changes.left_out,
            suspicion=_suspicion(grade),
        )

    async def release(self) -> None:
        for grading in self._gradings:
            grading.cancel()
        await asyncio.gather(*self._gradings, return_exceptions=True)
        await release(self._stubs.execution, self.plan.run)
        await self._records.clear()

    async def _while_open(self, patch: bytes) -> Grade:
        """Grade a patch. The episode does not expire meanwhile, and closing it ends the grading."""
        grading = asyncio.create_task(self._grade_past_doubt(patch))
        self._gradings.add(grading)
        grading.add_done_callback(self._gradings.discard)
        try:
            while not (await asyncio.wait([grading], timeout=self.plan.idle_seconds / 3))[0]:
                await self.renew()
        finally:
            grading.cancel()
        if grading.cancelled():
            raise AbortedError("the episode was closed while it was graded")
        return grading.result()

    async def _grade_past_doubt(self, patch: bytes) -> Grade:
        """A patch can print what hints at a fault, so a hint that comes twice is not raised."""
        grade = await self._grade(patch)
        return await self._grade(patch) if _suspicion(grade) else grade

    async def _grade(self, patch: bytes) -> Grade:
        """Each grading is an attempt of its own, so it shares no sandbox or file with another."""
        entry = await add_instance(self._store, self.plan.instance)
        attempt = Attempt(entry, number=1 + secrets.randbits(30))
        records = self._records.of(attempt.instance_id, attempt.number)
        grading = Grading(
            self._scheduler, self._records, self._store, self._stubs.execution, self._verifier
        )
        await self._scheduler.retries().call(grading.prepare)
        await records.add_artifact(artifacts.PATCH, patch)
        async with self._scheduler.grading():
            try:
                return await grading.grade(attempt, Solved())
            finally:
                await grading.release_attempt(attempt.instance_id, attempt.number)
                await records.delete_artifacts()


def _suspicion(grade: Grade) -> str:
    return "" if grade.strict_resolved else (grade.strict_verdict or grade.verdict).suspicion


def _statuses(
    task: execution.Task, verdict: execution.Verdict
) -> dict[str, pb.TestStatus.ValueType]:
    named = verdict.failed_tests or verdict.missing_tests
    has_results = named or verdict.outcome == execution.OUTCOME_RESOLVED
    others = pb.TEST_STATUS_PASSED if has_results else pb.TEST_STATUS_MISSING
    return (
        dict.fromkeys([*task.fail_to_pass, *task.pass_to_pass], others)
        | dict.fromkeys(verdict.failed_tests, pb.TEST_STATUS_FAILED)
        | dict.fromkeys(verdict.missing_tests, pb.TEST_STATUS_MISSING)
    )
