"""The calls that run things. They know no benchmark."""

from collections.abc import AsyncIterator
from functools import partial

from seagent.agents.bundles import Bundles
from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.limits import MAX_INPUT_BYTES, MIB
from seagent.core.messages import enum_name, require_known
from seagent.core.settings import Settings
from seagent.execution.agents import AgentCalls
from seagent.execution.images import ImageCalls
from seagent.execution.isolation import network_warning
from seagent.execution.specs import (
    completed_limits,
    require_fields,
    require_file_names,
    require_sound,
    thread_limits,
)
from seagent.execution.starts import Starts
from seagent.execution.workspaces import WorkspaceCalls
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.sandboxes import Finished, Sandbox, Selection, name_of
from seagent.sandboxes.supervision import OWN_FOLDER, PACK, checking_out
from seagent.sdk.sandboxes import Files, as_pieces, checksums
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.v1 import execution_pb2 as pb
from seagent.workspaces import Workspaces


class SandboxService(ImageCalls, WorkspaceCalls, AgentCalls, Service):
    name = "seagent.v1.ExecutionService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._sandbox = _sandbox(settings, stubs)
        self._is_local = self._sandbox.kind == pb.SANDBOX_LOCAL
        self._settings = settings
        self._snapshots = stubs.snapshot
        self._starts = Starts()
        self._bundles = Bundles(settings.home / "agents")
        self._workspaces = Workspaces(self._sandbox, stubs.snapshot)

    async def close(self) -> None:
        await self._workspaces.close()
        await self._sandbox.close()

    async def CheckSandbox(
        self, request: pb.CheckSandboxRequest, context: Context
    ) -> pb.CheckSandboxResponse:
        self._require_offered(request.sandbox)
        limits = completed_limits(request.limits)
        checked = await self._sandbox.check(limits)
        response = pb.CheckSandboxResponse(
            sandbox=self._sandbox.kind,
            engine=checked.engine,
            limits=limits,
            warning=checked.warning,
        )
        if request.probe_network:
            response.warning += await network_warning(self._sandbox, self._settings)
        return response

    async def StartSandbox(
        self, request_iterator: AsyncIterator[pb.StartSandboxRequest], context: Context
    ) -> pb.StartSandboxResponse:
        requests = aiter(request_iterator)
        first = await anext(requests, pb.StartSandboxRequest())
        require_file_names("sha256", first.sha256)
        parts, size = {name: bytearray() for name in first.sha256}, 0
        async for request in requests:
            if request.file.name not in parts:
                raise InvalidInputError("sha256 does not match the files that were sent")
            parts[request.file.name] += request.file.data
            if (size := size + len(request.file.data)) > MAX_INPUT_BYTES:
                raise InvalidInputError(f"the files are over {MAX_INPUT_BYTES // MIB} MiB")
        inputs = {name: bytes(data) for name, data in parts.items()}
        if checksums(inputs) != {name: digest.lower() for name, digest in first.sha256.items()}:
            raise InvalidInputError("sha256 does not match the files that were sent")
        require_fields({"spec.command": first.spec.command, "fingerprint": first.spec.fingerprint})
        return pb.StartSandboxResponse(name=await self._start(first.spec, inputs))

    async def WaitSandbox(
        self, request: pb.WaitSandboxRequest, context: Context
    ) -> AsyncIterator[pb.WaitSandboxResponse]:
        finished = await self._wait(request.spec)
        for piece in as_pieces(finished.files):
            yield pb.WaitSandboxResponse(file=piece)
        yield pb.WaitSandboxResponse(report=finished.report)

    async def ReleaseExecutions(
        self, request: pb.ReleaseExecutionsRequest, context: Context
    ) -> pb.ReleaseExecutionsResponse:
        require_fields({"run_uid": request.run_uid})
        self._require_offered(request.sandbox)
        selection = Selection(request.run_uid, request.instance_id, request.purpose)
        await self._starts.abandon(selection)
        await self._sandbox.release(selection)
        await self._workspaces.disconnect(selection)
        return pb.ReleaseExecutionsResponse()

    async def OpenWorkspace(
        self, request: pb.OpenWorkspaceRequest, context: Context
    ) -> pb.OpenWorkspaceResponse:
        asked = pb.SandboxSpec(
            key=request.key,
            environment=request.environment,
            limits=request.limits,
            sandbox=request.sandbox,
            run_id=request.run_id,
            scheduling=request.scheduling,
            owner=request.owner,
        )
        spec = self._completed(asked)
        spec.limits.no_network = not request.online
        checks_out = request.check_out or (self._is_local and spec.environment.git)
        snapshot = request.snapshot if checks_out else None
        is_agents = request.HasField("agent_files")
        mounts = await self._equip(spec, request.agent_files) if is_agents else {}
        opening = partial(self._workspaces.open, spec, snapshot, mounts)
        digest = await self._starts.start(spec.key, opening)
        return pb.OpenWorkspaceResponse(workspace=name_of(spec.key), image_digest=digest)

    async def _start(self, asked: pb.SandboxSpec, inputs: Files) -> str:
        spec = self._completed(asked)

        async def start() -> str:
            files, environment = inputs, spec.environment
            if environment.check_out and not self._is_local:  # which checks out in any case
                found = await resolve_snapshot(
                    self._snapshots, environment.repo, environment.revision
                )
                files = {**inputs, PACK: await SnapshotReader(self._snapshots, found).pack()}
                first = checking_out(found.commit, environment.folder, OWN_FOLDER)
                environment.setup, environment.folder = first + environment.setup, "/"
            await self._sandbox.start(spec, files)
            return name_of(spec.key)

        return await self._starts.start(spec.key, start)

    async def _wait(self, asked: pb.SandboxSpec) -> Finished:
        finished = await self._sandbox.wait(self._completed(asked))
        if finished.report.fingerprint not in ("", asked.fingerprint):
            raise InvalidInputError(
                "the execution differs from the one that was started with its key"
            )
        return finished

    def _completed(self, asked: pb.SandboxSpec) -> pb.SandboxSpec:
        """Check a spec, and return it with its limits filled in and the operator's image."""
        self._require_offered(asked.sandbox)
        require_fields({"key.run_uid": asked.key.run_uid})
        require_file_names("outputs", asked.outputs)
        require_sound(asked.environment)
        spec = pb.SandboxSpec()
        spec.CopyFrom(asked)
        spec.limits.CopyFrom(completed_limits(asked.limits))
        spec.environment.setup = thread_limits(spec.limits) + spec.environment.setup
        if not self._is_local:
            spec.environment.image = self._image(asked.environment.image)
        return spec

    def _require_offered(self, wanted: pb.Sandbox.ValueType) -> None:
        require_known(pb.Sandbox, wanted, "sandbox")
        offered = self._sandbox.kind
        if wanted not in (offered, pb.SANDBOX_UNSPECIFIED):
            raise NotReadyError(
                f"this server runs tests in the {enum_name(pb.Sandbox, offered)} sandbox, "
                f"not in {enum_name(pb.Sandbox, wanted)}. Its SEAGENT_SANDBOX decides that."
            )


def _sandbox(settings: Settings, stubs: Stubs) -> Sandbox:
    """Import only the one that is used: each has a heavy client."""
    if settings.sandbox == "local":
        from seagent.sandboxes.local import LocalSandbox

        return LocalSandbox(stubs.snapshot)
    if settings.sandbox == "kubernetes":
        from seagent.sandboxes.kubernetes import KubernetesSandbox

        return KubernetesSandbox(settings)
    from seagent.sandboxes.docker import DockerSandbox

    return DockerSandbox()
