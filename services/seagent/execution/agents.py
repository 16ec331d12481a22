"""The calls for installed agents: their files, and their way to the model."""

import shlex
import sys
import tempfile
from collections.abc import AsyncIterator

from seagent.agents.bundles import Bundle, Bundles
from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_uploadable
from seagent.rpc.serving import Context
from seagent.sandboxes import Sandbox
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import execution_pb2_grpc as rpc
from seagent.v1.agents_pb2 import AgentFiles
from seagent.workspaces import checked_name, ports


class AgentCalls(rpc.ExecutionServiceServicer):
    _sandbox: Sandbox
    _bundles: Bundles
    _is_local: bool

    async def FetchAgent(
        self, request: pb.FetchAgentRequest, context: Context
    ) -> pb.FetchAgentResponse:
        if not self._is_local:
            await self._bundles.runtime()  # so that a run is refused early if there can be none
        return pb.FetchAgentResponse(digest=(await self._bundles.of(request.files)).digest)

    async def UploadAgent(
        self, request_iterator: AsyncIterator[pb.UploadAgentRequest], context: Context
    ) -> pb.UploadAgentResponse:
        with tempfile.TemporaryFile() as archive:
            async for request in request_iterator:
                archive.write(request.data)
                require_uploadable("the agent's folder", archive.tell())
            archive.seek(0)
            return pb.UploadAgentResponse(digest=(await self._bundles.add(archive)).digest)

    async def Listen(
        self, request_iterator: AsyncIterator[pb.ListenRequest], context: Context
    ) -> AsyncIterator[pb.ListenResponse]:
        requests = aiter(request_iterator)
        first = await anext(requests, pb.ListenRequest())
        if first.port >= 2**16:
            raise InvalidInputError("port must be under 65,536")
        script = ports.listener_script(self._python)
        async with self._sandbox.attach(checked_name(first.workspace), script) as stream:
            async for response in ports.relay(stream, first.port, requests):
                yield response

    async def _equip(self, spec: pb.SandboxSpec, files: AgentFiles) -> dict[str, Bundle]:
        """Give a workspace's spec an agent's variables, and return what it must mount."""
        own = f'"$(cd {self._sandbox.paths(spec.environment)[0]} && pwd)"'
        spec.environment.setup = (
            f"export SEAGENT_AGENT_DIR={own}/agent SEAGENT_INSTRUCTION={own}/instruction.md "
            f"SEAGENT_PYTHON={shlex.quote(self._python)}\n"
            # The agent's user may not be root.
            f'(umask 0 && : >"$SEAGENT_INSTRUCTION")\n{spec.environment.setup}'
        )
        mounts = {"agent": await self._bundles.of(files)}
        return mounts if self._is_local else mounts | {"runtime": await self._bundles.runtime()}

    @property
    def _python(self) -> str:
        own = self._sandbox.paths(pb.Environment())[0]
        return sys.executable if self._is_local else f"{own}/runtime/python"
