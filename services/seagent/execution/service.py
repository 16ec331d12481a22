import asyncio
from collections.abc import AsyncIterator

import grpc

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.images import redirected
from seagent.core.limits import MAX_PATCH_BYTES, MIB, bounded
from seagent.core.messages import enum_name, patch_hash, pieces, require_known
from seagent.core.sanitize import is_inside
from seagent.core.settings import Settings
from seagent.execution.isolation import network_warning
from seagent.execution.scratch import without_scratch
from seagent.execution.starts import Starts
from seagent.execution.workspaces import Workspaces
from seagent.families.swebench import official
from seagent.families.swebench.verifier import judge
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.sandboxes.sandbox import Launch, Sandbox, Selection, name_of
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import execution_pb2_grpc as rpc


class ExecutionService(rpc.ExecutionServiceServicer, Service):
    name = "seagent.v1.ExecutionService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._sandbox = _sandbox(settings, stubs)
        self._settings = settings
        self._starts = Starts()
        self._workspaces = Workspaces(self._sandbox.rooms, stubs.snapshot)

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_ExecutionServiceServicer_to_server(self, server)

    async def close(self) -> None:
        await self._sandbox.close()

    async def CheckSandbox(
        self, request: pb.CheckSandboxRequest, context: Context
    ) -> pb.CheckSandboxResponse:
        self._require_offered(request.sandbox)
        official.require_utf8()
        await asyncio.to_thread(official.require_parsers, request.log_parsers)
        limits = _completed(request.limits)
        engine = await self._sandbox.check(limits)
        return pb.CheckSandboxResponse(
            sandbox=self._sandbox.kind,
            engine=engine,
            limits=limits,
            grader_version=official.grader_version(),
            warning=await network_warning(self._sandbox, self._settings)
            if request.probe_network
            else "",
        )

    async def InspectImage(
        self, request: pb.InspectImageRequest, context: Context
    ) -> pb.InspectImageResponse:
        _require({"image": request.image})
        digest = await self._sandbox.image_digest(self._image(request.image), request.ask_registry)
        return pb.InspectImageResponse(digest=digest)

    async def RemoveImage(
        self, request: pb.RemoveImageRequest, context: Context
    ) -> pb.RemoveImageResponse:
        _require({"image": request.image})
        await self._sandbox.remove_image(self._image(request.image))
        return pb.RemoveImageResponse()

    async def StartExecution(
        self, request_iterator: AsyncIterator[pb.StartExecutionRequest], context: Context
    ) -> pb.StartExecutionResponse:
        execution, patch = pb.Execution(), bytearray()
        async for request in request_iterator:
            execution.MergeFrom(request.execution)
            patch += request.patch
            if len(patch) > MAX_PATCH_BYTES:
                raise InvalidInputError(f"the patch is over {MAX_PATCH_BYTES // MIB} MiB")
        self._validate(execution)
        if execution.patch_sha256.lower() != patch_hash(patch):
            raise InvalidInputError("execution.patch_sha256 is not the hash of the patch sent")
        script = await asyncio.to_thread(official.eval_script, execution.task)
        launch = Launch(execution, bytes(patch), script, self._image(execution.task.image))
        await self._starts.start(execution.key, lambda: self._sandbox.start(launch))
        return pb.StartExecutionResponse(name=name_of(execution.key))

    async def WaitExecution(
        self, request: pb.WaitExecutionRequest, context: Context
    ) -> AsyncIterator[pb.WaitExecutionResponse]:
        self._validate(request.execution)
        ending = await self._sandbox.wait(request.execution)
        verdict = await asyncio.to_thread(judge, request.execution, ending)
        for piece in pieces(ending.log):
            yield pb.WaitExecutionResponse(log=piece)
        yield pb.WaitExecutionResponse(verdict=verdict)

    async def ReleaseExecutions(
        self, request: pb.ReleaseExecutionsRequest, context: Context
    ) -> pb.ReleaseExecutionsResponse:
        _require({"run_uid": request.run_uid})
        self._require_offered(request.sandbox)
        selection = Selection(request.run_uid, request.instance_id, request.purpose)
        await self._starts.abandon(selection)
        await self._sandbox.release(selection)
        return pb.ReleaseExecutionsResponse()

    async def OpenWorkspace(
        self, request: pb.OpenWorkspaceRequest, context: Context
    ) -> pb.OpenWorkspaceResponse:
        self._require_offered(request.sandbox)
        is_local = self._sandbox.kind == pb.SANDBOX_LOCAL
        _require({"key.run_uid": request.key.run_uid, "image": request.image or is_local})
        room = pb.Execution(
            key=request.key,
            task=pb.Task(image=request.image and self._image(request.image)),
            limits=_completed(request.limits),
            run_id=request.run_id,
            scheduling=request.scheduling,
            owner=request.owner,
        )
        room.limits.no_network = True
        snapshot = request.snapshot if request.check_out or is_local else None
        await self._starts.start(room.key, lambda: self._workspaces.open(room, snapshot))
        return pb.OpenWorkspaceResponse(workspace=name_of(room.key))

    async def RunCommand(
        self, request: pb.RunCommandRequest, context: Context
    ) -> pb.RunCommandResponse:
        return await self._workspaces.run(request)

    async def ReadDiff(
        self, request: pb.ReadDiffRequest, context: Context
    ) -> AsyncIterator[pb.ReadDiffResponse]:
        patch, left_out = without_scratch(await self._workspaces.diff(request.workspace))
        yield pb.ReadDiffResponse(left_out=left_out[:100])
        for piece in pieces(patch):
            yield pb.ReadDiffResponse(patch=piece)

    async def CloseWorkspace(
        self, request: pb.CloseWorkspaceRequest, context: Context
    ) -> pb.CloseWorkspaceResponse:
        await self._workspaces.close(request.workspace)
        return pb.CloseWorkspaceResponse()

    def _validate(self, execution: pb.Execution) -> None:
        """Check an execution, and fill in its limits."""
        self._require_offered(execution.sandbox)
        required = {
            "key.run_uid": execution.key.run_uid,
            "key.instance_id": execution.key.instance_id,
            "task.eval_script": execution.task.eval_script,
            "task.image": execution.task.image or self._sandbox.kind == pb.SANDBOX_LOCAL,
        }
        _require({f"execution.{field}": value for field, value in required.items()})
        if not all(map(is_inside, execution.restore_paths)):
            raise InvalidInputError(
                "restore_paths must lead from the repository's root, and stay in it"
            )
        execution.limits.CopyFrom(_completed(execution.limits))

    def _image(self, named: str) -> str:
        return redirected(named, self._settings.image_rewrites, self._settings.image_mirror)

    def _require_offered(self, wanted: pb.Sandbox.ValueType) -> None:
        require_known(pb.Sandbox, wanted, "sandbox")
        offered = self._sandbox.kind
        if wanted not in (offered, pb.SANDBOX_UNSPECIFIED):
            raise NotReadyError(
                f"this server runs tests in the {enum_name(pb.Sandbox, offered)} sandbox, "
                f"not in {enum_name(pb.Sandbox, wanted)}. Its SEAGENT_SANDBOX decides that."
            )


def _require(fields: dict[str, object]) -> None:
    for field, value in fields.items():
        if not value:
            raise InvalidInputError(f"{field} is missing")


def _completed(limits: pb.Limits) -> pb.Limits:
    if limits.cpus and not 0.01 <= limits.cpus <= 1024:
        raise InvalidInputError(f"cpus must be from 0.01 to 1,024, not {limits.cpus}")
    return pb.Limits(
        timeout_seconds=bounded("timeout_seconds", limits.timeout_seconds, 1800, 7 * 24 * 3600),
        cpus=limits.cpus or 4,
        memory_mib=bounded("memory_mib", limits.memory_mib, 8192, 2**24),
        disk_mib=bounded("disk_mib", limits.disk_mib, 20_480, 2**24),
        no_network=limits.no_network,
    )


def _sandbox(settings: Settings, stubs: Stubs) -> Sandbox:
    if settings.sandbox == "local":
        from seagent.sandboxes.local import LocalSandbox

        return LocalSandbox(stubs.snapshot)
    if settings.sandbox == "kubernetes":
        from seagent.sandboxes.kubernetes import KubernetesSandbox

        return KubernetesSandbox(settings)
    from seagent.sandboxes.docker import DockerSandbox

    return DockerSandbox()
