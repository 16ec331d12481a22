"""Step 5 for one instance: a verdict, from the cache or from a sandbox."""

import tempfile
from collections import Counter

import structlog
from grpc.aio import AioRpcError

from seagent.evaluation.cache import VerdictCache
from seagent.evaluation.journal import LOG, Journal, note_artifact
from seagent.runtime.errors import UnavailableError
from seagent.runtime.messages import patch_hash, pieces
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Result, Run
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

_WAIT_SLACK_SECONDS = 4 * 3600  # covers the default waits for a node and an image

log = structlog.get_logger()


class Grader:
    def __init__(
        self, stub: ExecutionServiceStub, run: Run, journal: Journal, cache: VerdictCache
    ) -> None:
        self._stub = stub
        self._run = run
        self._journal = journal
        self._cache = cache
        # Only a sandbox's own fault calls for a new one. After a dropped call, we adopt it.
        self._lost_sandboxes: Counter[str] = Counter()

    async def grade(self, task: pb.Task, patch: bytes, result: Result) -> None:
        """Add the verdict and the log to the result. A fault is raised, to be tried again."""
        log_key = self._journal.artifact_key(task.instance_id, LOG)
        if task.image and not self._run.spec.no_cache:
            image = await self._stub.InspectImage(pb.InspectImageRequest(image=task.image))
            if verdict := await self._cache.recall(task, patch, image.digest, log_key):
                result.verdict.CopyFrom(verdict)
                result.cached = True
                note_artifact(result, LOG)
                return
        verdict = await self._execute(task, patch, result)
        if verdict.outcome in (pb.OUTCOME_INFRA_ERROR, pb.OUTCOME_UNSPECIFIED):
            self._lost_sandboxes[task.instance_id] += 1
            await release(self._stub, self._run, task.instance_id)
            raise UnavailableError(verdict.reason or "the sandbox gave no verdict")
        await self._cache.remember(task, patch, verdict, log_key)
        result.verdict.CopyFrom(verdict)

    async def _execute(self, task: pb.Task, patch: bytes, result: Result) -> pb.Verdict:
        spec = self._run.spec
        key = pb.ExecutionKey(
            run_uid=self._run.uid,
            instance_id=task.instance_id,
            purpose="grade",
            attempt=self._lost_sandboxes[task.instance_id] + 1,
        )
        execution = pb.Execution(
            key=key,
            task=task,
            patch_sha256=patch_hash(patch),
            limits=spec.limits,
            sandbox=spec.sandbox,
            run_id=self._run.run_id,
            scheduling=spec.scheduling,
            owner=self._run.owner,
        )
        requests = [
            pb.StartExecutionRequest(execution=execution),
            *(pb.StartExecutionRequest(patch=piece) for piece in pieces(patch)),
        ]
        await self._stub.StartExecution(iter(requests))
        verdict = pb.Verdict()
        with tempfile.TemporaryFile() as output:
            async for part in self._stub.WaitExecution(
                pb.WaitExecutionRequest(execution=execution),
                timeout=spec.limits.timeout_seconds
                + spec.scheduling.schedule_seconds
                + spec.scheduling.pull_seconds
                + _WAIT_SLACK_SECONDS,
            ):
                output.write(part.log)
                verdict.MergeFrom(part.verdict)
            output.seek(0)
            await self._journal.add_artifact(result, LOG, output)
        return verdict


async def release(stub: ExecutionServiceStub, run: Run, instance_id: str = "") -> None:
    """Remove an instance's sandboxes, or all of a run's. No result depends on this."""
    try:
        request = pb.ReleaseExecutionsRequest(
            run_uid=run.uid, instance_id=instance_id, sandbox=run.spec.sandbox
        )
        await stub.ReleaseExecutions(request)
    except AioRpcError as error:
        log.warning("sandboxes may be left behind", reason=error.details())
