"""The part of the API that speaks of SWE-bench, for callers that have no verifier of their own.

seagent's own runs judge in Evaluation, and use only the calls of `SandboxService`.
"""

import asyncio
from collections.abc import AsyncIterator

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_PATCH_BYTES, MIB
from seagent.core.messages import patch_hash, pieces
from seagent.core.sanitize import is_inside
from seagent.execution.service import SandboxService
from seagent.execution.specs import completed_limits, require_fields
from seagent.families import sandbox_spec
from seagent.families.swebench.verifier import SweBenchVerifier, workspace_environment
from seagent.rpc.serving import Context
from seagent.sdk.sandboxes import LOG
from seagent.v1 import execution_pb2 as pb

_VERIFIER = SweBenchVerifier()


class ExecutionService(SandboxService):
    async def CheckSandbox(
        self, request: pb.CheckSandboxRequest, context: Context
    ) -> pb.CheckSandboxResponse:
        await asyncio.to_thread(_VERIFIER.check, request.log_parsers)
        response = await super().CheckSandbox(request, context)
        response.grader_version = _VERIFIER.version
        return response

    async def OpenWorkspace(
        self, request: pb.OpenWorkspaceRequest, context: Context
    ) -> pb.OpenWorkspaceResponse:
        if not request.HasField("environment"):
            request.environment.CopyFrom(workspace_environment(request.image))
        return await super().OpenWorkspace(request, context)

    async def StartExecution(
        self, request_iterator: AsyncIterator[pb.StartExecutionRequest], context: Context
    ) -> pb.StartExecutionResponse:
        execution, patch = pb.Execution(), bytearray()
        async for request in request_iterator:
            execution.MergeFrom(request.execution)
            patch += request.patch
            if len(patch) > MAX_PATCH_BYTES:
                raise InvalidInputError(f"the patch is over {MAX_PATCH_BYTES // MIB} MiB")
        spec = self._spec_of(execution)
        if execution.patch_sha256.lower() != patch_hash(patch):
            raise InvalidInputError("execution.patch_sha256 is not the hash of the patch sent")
        inputs = await asyncio.to_thread(_VERIFIER.inputs, execution, bytes(patch))
        return pb.StartExecutionResponse(name=await self._start(spec, inputs))

    async def WaitExecution(
        self, request: pb.WaitExecutionRequest, context: Context
    ) -> AsyncIterator[pb.WaitExecutionResponse]:
        execution = request.execution
        finished = await self._wait(self._spec_of(execution))
        report, files = finished.report, finished.files
        verdict = await asyncio.to_thread(_VERIFIER.verdict, execution, report, files)
        for piece in pieces(files.get(LOG, b"")):
            yield pb.WaitExecutionResponse(log=piece)
        yield pb.WaitExecutionResponse(verdict=verdict)

    def _spec_of(self, execution: pb.Execution) -> pb.SandboxSpec:
        """Check an execution, and fill in its limits."""
        required = {
            "key.run_uid": execution.key.run_uid,
            "key.instance_id": execution.key.instance_id,
            "task.eval_script": execution.task.eval_script,
            "task.repo": execution.task.repo or not self._is_local,
            "task.image": execution.task.image or self._is_local,
        }
        self._require_offered(execution.sandbox)
        if execution.task.family:
            raise InvalidInputError(
                "execution.task.family must be empty, since this call grades only by SWE-bench's "
                "rule. Use CreateRun for another family."
            )
        require_fields({f"execution.{field}": value for field, value in required.items()})
        if not all(map(is_inside, execution.restore_paths)):
            raise InvalidInputError(
                "restore_paths must lead from the repository's root, and stay in it"
            )
        execution.limits.CopyFrom(completed_limits(execution.limits))
        return sandbox_spec(_VERIFIER, execution)
