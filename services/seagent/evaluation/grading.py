"""The second half of an attempt: the patch's verdicts, from the cache or from a sandbox."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from anyio import CapacityLimiter, to_thread

from seagent.core.artifacts import CONTROL_LOG, LOG, PATCH, STRICT_LOG
from seagent.core.errors import AbortedError
from seagent.core.messages import patch_hash
from seagent.evaluation import specs
from seagent.evaluation.cache import VerdictCache
from seagent.evaluation.results import Grade, Solved
from seagent.evaluation.shared_images import ready_task
from seagent.families import Verifier, sandbox_spec
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import AttemptRecords, RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk import sandboxes
from seagent.store import Store
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.records_pb2 import Instance

_LOGS = {"grade": LOG, "strict": STRICT_LOG, "control": CONTROL_LOG}  # by the step that writes it
_JUDGED_AT_ONCE = 2  # each has its whole log in memory


class Grading:
    _cache: VerdictCache
    # Only a sandbox's own fault calls for a new one. After a dropped call, we adopt it.
    _lost_sandboxes: Counter[tuple[str, str]]

    def __init__(
        self,
        scheduler: Scheduler,
        records: RunRecords,
        store: Store,
        stubs: Stubs,
        verifier: Verifier,
    ) -> None:
        self._run = scheduler.run
        self._records = records
        self._store = store
        self._stubs, self._stub = stubs, stubs.execution
        self._verifier = verifier
        self._retries = scheduler.retries()
        self._judging = CapacityLimiter(_JUDGED_AT_ONCE)

    async def prepare(self) -> None:
        self._verifier.check(())
        request = pb.CheckSandboxRequest(
            sandbox=self._run.spec.sandbox, limits=self._run.spec.limits
        )
        sandbox = await self._stub.CheckSandbox(request)
        sandbox.grader_version = self._verifier.version
        sandbox.ClearField("warning")  # its wording is no part of a verdict's key
        self._cache = VerdictCache(self._store, sandbox)
        self._lost_sandboxes = await self._records.lost_sandboxes()

    async def grade(self, attempt: Attempt, solved: Solved) -> Grade:
        earlier = attempt.earlier
        if earlier and earlier.verdict.outcome == pb.OUTCOME_RESOLVED:  # only its strict run failed
            grade = Grade(earlier.verdict, earlier.cached, earlier.strict_paths)
        elif solved.verdict.outcome:  # there is no patch
            grade = Grade(solved.verdict)
        else:
            grade = await self._step(attempt, "grade")
        if not grade.strict_paths:
            return grade
        strict = await self._step(attempt, "strict", grade.strict_paths)
        return replace(grade, cached=grade.cached and strict.cached, strict_verdict=strict.verdict)

    async def control(self, attempt: Attempt) -> pb.Verdict:
        grade = await self._step(attempt, "control")
        if not grade.cached:
            purpose = specs.purpose("control", attempt.number)
            await release(self._stub, self._run, attempt.instance_id, purpose)
        return grade.verdict

    async def release(self, result: Result) -> None:
        if result.cached or result.unsubmitted:
            return
        if self._run.spec.attempts:
            await self.release_attempt(result.instance_id, result.sample)
        else:
            await release(self._stub, self._run, result.instance_id)

    async def release_attempt(self, instance_id: str, number: int) -> None:
        for step in ("grade", "strict"):
            await release(self._stub, self._run, instance_id, specs.purpose(step, number))

    async def _step(self, attempt: Attempt, step: str, restored: Sequence[str] = ()) -> Grade:
        try:
            return await self._retries.call(lambda: self._try(attempt, step, restored), attempt)
        except GaveUpError as fault:
            return Grade(fault.verdict)

    async def _try(self, attempt: Attempt, step: str, restored: Sequence[str]) -> Grade:
        records = self._records.of(attempt.instance_id, attempt.number)
        if attempt.earlier:  # its log must not stand for this try's
            await records.delete_artifact(_LOGS[step])
        instance = await self._store.fetch(attempt.entry.instance, Instance)
        patch = instance.gold_patch if step == "control" else await self._patch(records)
        task = await ready_task(self._stubs, self._run, instance)
        execution = self._execution(task, specs.purpose(step, attempt.number))
        execution.patch_sha256, execution.restore_paths[:] = patch_hash(patch), restored

        recalled = await self._recall(execution, records.artifact_key(_LOGS[step]))
        verdict = recalled or await self._verify(execution, patch, records, _LOGS[step])
        if verdict.outcome != pb.OUTCOME_RESOLVED or step != "grade":
            return Grade(verdict, bool(recalled))
        suspects = await asyncio.to_thread(self._verifier.suspect_paths, instance, patch)
        return Grade(verdict, bool(recalled), suspects)

    async def _patch(self, records: AttemptRecords) -> bytes:
        is_unpatched = self._run.spec.predictions.uri == specs.NONE
        return b"" if is_unpatched else await records.read_artifact(PATCH)

    def _execution(self, task: pb.Task, purpose: str) -> pb.Execution:
        run, try_number = self._run, self._lost_sandboxes[task.instance_id, purpose] + 1
        return pb.Execution(
            key=pb.ExecutionKey(
                run_uid=run.uid, instance_id=task.instance_id, purpose=purpose, attempt=try_number
            ),
            task=task,
            limits=run.spec.limits,
            sandbox=run.spec.sandbox,
            scheduling=run.spec.scheduling,
            run_id=run.run_id,
            owner=run.owner,
        )

    async def _recall(self, execution: pb.Execution, log_key: str) -> pb.Verdict | None:
        if not execution.task.image or self._run.spec.no_cache:
            return None
        image = await self._stub.InspectImage(pb.InspectImageRequest(image=execution.task.image))
        return await self._cache.recall(execution, image.digest, log_key)

    async def _verify(
        self, execution: pb.Execution, patch: bytes, records: AttemptRecords, log_name: str
    ) -> pb.Verdict:
        """Run the verifier's command, keep its log, and judge its files. A fault is raised."""
        spec, key = sandbox_spec(self._verifier, execution), execution.key
        inputs = await asyncio.to_thread(self._verifier.inputs, execution, patch)
        async with sandboxes.run_sandbox(self._stub, spec, inputs) as (report, outputs):

            def judge() -> pb.Verdict:
                files = {name: file.read() for name, file in outputs.items()}
                return self._verifier.verdict(execution, report, files)

            verdict = await to_thread.run_sync(judge, limiter=self._judging)
            outputs[sandboxes.LOG].seek(0)
            await records.add_artifact(log_name, outputs[sandboxes.LOG])
        if verdict.outcome == pb.OUTCOME_INFRA_ERROR:
            await self._records.add_lost_sandbox(key)
            self._lost_sandboxes[key.instance_id, key.purpose] += 1
            await release(self._stub, self._run, key.instance_id, key.purpose)
            raise AbortedError(verdict.reason or "the sandbox gave no verdict")
        await self._cache.remember(execution, verdict, records.artifact_key(log_name))
        return verdict
