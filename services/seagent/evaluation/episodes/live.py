"""An episode that is graded in place: once for each step, since that puts the tests in it."""

import asyncio
from functools import cached_property

from seagent.core.errors import AbortedError, InvalidInputError
from seagent.evaluation.episodes.episode import Episode
from seagent.evaluation.live.host import RunHost
from seagent.families.live import LiveVerifier, Trial
from seagent.families.registry import family_named
from seagent.sdk.workspaces import Workspace
from seagent.v1.episodes_pb2 import Grade
from seagent.v1.execution_pb2 import OUTCOME_RESOLVED


class LiveEpisode(Episode):
    _grading: asyncio.Task[None] | None = None

    @cached_property
    def _verifier(self) -> LiveVerifier:
        verifier = family_named(self.plan.instance.task.family).verifier
        assert isinstance(verifier, LiveVerifier)
        return verifier

    @cached_property
    def _host(self) -> RunHost:
        values = self._variables.values(self.plan.run.spec.variables)
        return RunHost(self._stubs.execution, self.plan.run, self.plan.instance, values)

    @cached_property
    def _trial(self) -> Trial:
        return self._verifier.trial(self.plan.instance, self._host)

    async def _open(self) -> Workspace:
        workspace = await self._host.open_for_solver(self._trial.container, self.plan.idle_seconds)
        try:
            await self._trial.begin(workspace, 0)
        except Exception:
            await workspace.close()
            raise
        return workspace

    async def grade(self, step: int) -> Grade:
        """A call that is repeated gets the first one's grade."""
        verdicts = self.plan.verdicts
        if not 0 <= step <= len(verdicts):
            raise InvalidInputError(f"step must be from 0 to {len(verdicts)}")
        if self._grading:
            await self._while_open(self._grading)
        if self.plan.is_grading:
            raise AbortedError("the episode's grading was cut short, and cannot be repeated")
        if step == len(verdicts) and (not verdicts or self._trial.goes_on(verdicts)):
            self._grading = self._begin(self._grade_step(step))
            await self._while_open(self._grading)
        goes_on = self._trial.goes_on(verdicts)
        verdict = self._trial.verdict(verdicts)
        verdict.image_digest, verdict.grader_version = (
            self.plan.image_digest,
            self._verifier.version,
        )
        return Grade(
            reward=verdict.reward,
            no_reward=not verdict.HasField("reward"),
            verdict=verdict,
            strict_resolved=verdict.outcome == OUTCOME_RESOLVED,
            suspicion=verdict.suspicion,
            next_instruction=self._trial.steps[len(verdicts)].instruction if goes_on else None,
        )

    async def _grade_step(self, step: int) -> None:
        self.plan.is_grading = True
        await self._save(self.plan)
        self.plan.verdicts.append((await self._trial.verify(self._workspace, step))[0])
        if self._trial.goes_on(self.plan.verdicts) and (
            blocked := await self._trial.begin(self._workspace, step + 1)
        ):
            self.plan.verdicts.append(blocked)
        self.plan.is_grading = False
        await self._save(self.plan)
