"""Step 5 for one instance: a verdict, from the cache or from a sandbox."""

import asyncio
import tempfile
from collections import Counter
from typing import IO

import structlog
from grpc.aio import AioRpcError

from seagent.core.artifacts import LOG, PATCH, STRICT_LOG
from seagent.core.errors import AbortedError
from seagent.core.limits import PIECE_BYTES
from seagent.core.messages import patch_hash, pieces
from seagent.core.sanitize import without_secrets
from seagent.evaluation import specs
from seagent.evaluation.cache import VerdictCache
from seagent.evaluation.shared import Shared
from seagent.families.swebench import strict
from seagent.runs.records import Journal, note_artifact
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Result, Run
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from seagent.v1.records_pb2 import Entry, Instance, Prediction

_WAIT_SLACK_SECONDS = 4 * 3600  # covers the default waits for a node and an image

log = structlog.get_logger()


class Grader:
    _cache: VerdictCache
    # Only a sandbox's own fault calls for a new one. After a dropped call, we adopt it.
    _lost_sandboxes: Counter[tuple[str, str]]

    def __init__(self, run: Run, journal: Journal, shared: Shared) -> None:
        self._run = run
        self._spec = run.spec
        self._journal = journal
        self._store = shared.store
        self._stub = shared.stubs.execution

    async def prepare(self) -> None:
        sandbox = await self._stub.CheckSandbox(
            pb.CheckSandboxRequest(sandbox=self._spec.sandbox, limits=self._spec.limits)
        )
        self._cache = VerdictCache(self._store, sandbox)
        self._lost_sandboxes = await self._journal.lost_sandboxes()

    async def grade(self, entry: Entry, result: Result) -> None:
        """Add the official verdict and its log to the result. A fault is raised."""
        instance, patch = await self._inputs(entry, result)
        if patch and not specs.solves(self._spec):
            await self._journal.add_artifact(result, PATCH, patch)
        if not patch.strip() and self._spec.predictions.uri != specs.NONE:
            result.unsubmitted = specs.has_predictions_file(self._spec) and not entry.prediction
            result.verdict.outcome = pb.OUTCOME_NO_GENERATION
            result.verdict.reason = "no prediction" if result.unsubmitted else "the patch is empty"
            return
        execution = self._execution(instance.task, patch, specs.purpose("grade", result.sample))
        verdict, result.cached = await self._verdict(execution, patch, result, LOG)
        result.verdict.CopyFrom(verdict)
        await asyncio.to_thread(strict.examine, instance, patch, result)

    async def grade_strictly(self, entry: Entry, result: Result) -> None:
        """Add the verdict with `result.strict_paths` restored."""
        instance, patch = await self._inputs(entry, result)
        execution = self._execution(instance.task, patch, specs.purpose("strict", result.sample))
        execution.restore_paths.extend(result.strict_paths)
        verdict, cached = await self._verdict(execution, patch, result, STRICT_LOG)
        result.strict_verdict.CopyFrom(verdict)
        result.strict_resolved = verdict.outcome == pb.OUTCOME_RESOLVED
        result.cached &= cached

    async def _inputs(self, entry: Entry, result: Result) -> tuple[Instance, bytes]:
        """Load the row and its patch only now, so that waiting instances take no memory."""
        instance = await self._store.fetch(entry.instance, Instance)
        result.repo = without_secrets(instance.task.repo)
        if specs.solves(self._spec):
            key = self._journal.artifact_key(entry.instance_id, PATCH, result.sample)
            return instance, await self._store.read_whole(key)
        if entry.prediction:
            return instance, (await self._store.fetch(entry.prediction, Prediction)).patch
        return instance, instance.gold_patch if self._spec.predictions.uri == specs.GOLD else b""

    def _execution(self, task: pb.Task, patch: bytes, purpose: str) -> pb.Execution:
        run, attempt = self._run, self._lost_sandboxes[task.instance_id, purpose] + 1
        return pb.Execution(
            key=pb.ExecutionKey(
                run_uid=run.uid, instance_id=task.instance_id, purpose=purpose, attempt=attempt
            ),
            task=task,
            patch_sha256=patch_hash(patch),
            limits=run.spec.limits,
            sandbox=run.spec.sandbox,
            scheduling=run.spec.scheduling,
            run_id=run.run_id,
            owner=run.owner,
        )

    async def _verdict(
        self, execution: pb.Execution, patch: bytes, result: Result, log_name: str
    ) -> tuple[pb.Verdict, bool]:
        """Return an execution's verdict, and whether it came from the cache."""
        key, log_key = (
            execution.key,
            self._journal.artifact_key(result.instance_id, log_name, result.sample),
        )
        if execution.task.image and not self._spec.no_cache:
            image = await self._stub.InspectImage(
                pb.InspectImageRequest(image=execution.task.image)
            )
            if verdict := await self._cache.recall(execution, image.digest, log_key):
                note_artifact(result, log_name)
                return verdict, True
        with tempfile.SpooledTemporaryFile(PIECE_BYTES) as output:
            verdict = await self._execute(execution, patch, output)
            output.seek(0)
            await self._journal.add_artifact(result, log_name, output)
        if verdict.outcome in (pb.OUTCOME_INFRA_ERROR, pb.OUTCOME_UNSPECIFIED):
            await self._journal.add_lost_sandbox(key)
            self._lost_sandboxes[key.instance_id, key.purpose] += 1
            await release(self._stub, self._run, key.instance_id, key.purpose)
            raise AbortedError(verdict.reason or "the sandbox gave no verdict")
        await self._cache.remember(execution, verdict, log_key)
        return verdict, False

    async def _execute(
        self, execution: pb.Execution, patch: bytes, output: IO[bytes]
    ) -> pb.Verdict:
        requests = [
            pb.StartExecutionRequest(execution=execution),
            *(pb.StartExecutionRequest(patch=piece) for piece in pieces(patch)),
        ]
        await self._stub.StartExecution(iter(requests))
        waits = 2 * execution.scheduling.schedule_seconds + execution.scheduling.pull_seconds
        verdict = pb.Verdict()
        async for part in self._stub.WaitExecution(
            pb.WaitExecutionRequest(execution=execution),
            timeout=execution.limits.timeout_seconds + waits + _WAIT_SLACK_SECONDS,
        ):
            output.write(part.log)
            verdict.MergeFrom(part.verdict)
        return verdict


async def release(
    stub: ExecutionServiceStub, run: Run, instance_id: str = "", purpose: str = ""
) -> None:
    """Remove an instance's sandboxes, or all of a run's. No result depends on this."""
    try:
        request = pb.ReleaseExecutionsRequest(
            run_uid=run.uid, instance_id=instance_id, purpose=purpose, sandbox=run.spec.sandbox
        )
        await stub.ReleaseExecutions(request)
    except AioRpcError as error:
        log.warning("sandboxes may be left behind", reason=error.details())
