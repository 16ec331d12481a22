"""An episode whose changes are a patch, which can be graded any number of times."""

import secrets
from functools import cached_property, partial

from seagent.core import artifacts
from seagent.core.errors import AbortedError
from seagent.evaluation.episodes.episode import Episode
from seagent.evaluation.grading import Grading
from seagent.evaluation.inputs import add_instance
from seagent.evaluation.results import Grade, Solved
from seagent.evaluation.workspaces import workspace_request
from seagent.families.registry import patch_verifier
from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.sdk.snapshots import resolve_snapshot
from seagent.sdk.workspaces import Workspace, open_workspace
from seagent.solvers.changes import changes_in
from seagent.v1 import episodes_pb2 as pb
from seagent.v1 import execution_pb2 as execution


class PatchEpisode(Episode):
    @cached_property
    def _records(self) -> RunRecords:
        return RunRecords(self._store, self.plan.run.uid, parent="grading")

    async def _open(self) -> Workspace:
        run, task, seconds = self.plan.run, self.plan.instance.task, self.plan.idle_seconds
        snapshot = partial(resolve_snapshot, self._stubs.snapshot, task.repo, task.base_commit)
        request = await workspace_request(
            self._stubs, run, self.plan.instance, "workspace", seconds, snapshot
        )
        return await open_workspace(self._stubs.execution, request)

    async def grade(self, step: int) -> pb.Grade:
        changes = await changes_in(self._workspace)
        if changes.patch.strip():
            grading = self._begin(self._grade_past_doubt(changes.patch))
            try:
                grade = await self._while_open(grading)
            finally:
                grading.cancel()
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
        await super().release()
        await self._records.clear()

    async def _grade_past_doubt(self, patch: bytes) -> Grade:
        """A patch can print what hints at a fault, so a hint that comes twice is not raised."""
        grade = await self._grade(patch)
        return await self._grade(patch) if _suspicion(grade) else grade

    async def _grade(self, patch: bytes) -> Grade:
        """Each grading is an attempt of its own, so it shares no sandbox or file with another."""
        entry = await add_instance(self._store, self.plan.instance)
        attempt = Attempt(entry, number=1 + secrets.randbits(30))
        records = self._records.of(attempt.instance_id, attempt.number)
        verifier = patch_verifier(self.plan.instance.task.family)
        grading = Grading(self._scheduler, self._records, self._store, self._stubs, verifier)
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
