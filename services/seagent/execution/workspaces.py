"""The calls on a workspace that is open."""

import hashlib
from collections.abc import AsyncIterator
from dataclasses import replace

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_COMMAND_SECONDS, MAX_FILE_BYTES, MIB, bounded
from seagent.core.messages import pieces
from seagent.execution.specs import checked_user
from seagent.rpc.serving import Context
from seagent.sdk.workspaces import shortened_output
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import execution_pb2_grpc as rpc
from seagent.workspaces import Workspaces
from seagent.workspaces.commands import Command


class WorkspaceCalls(rpc.ExecutionServiceServicer):
    _workspaces: Workspaces

    async def RunCommand(
        self, request: pb.RunCommandRequest, context: Context
    ) -> pb.RunCommandResponse:
        most = bounded("max_output_bytes", request.max_output_bytes, 32_768, 3 * MIB)
        command = Command(request.command.encode(), _seconds(request, 3600), request.input)
        parts = self._workspaces.commands(request.workspace).run(command)
        return await shortened_output(parts, most)

    async def StreamCommand(
        self, request: pb.StreamCommandRequest, context: Context
    ) -> AsyncIterator[pb.StreamCommandResponse]:
        commands = self._workspaces.commands(request.workspace)
        async for part in commands.run(_command(request), request.offset, request.live):
            yield part

    async def StreamTaskCommand(
        self, request: pb.StreamTaskCommandRequest, context: Context
    ) -> AsyncIterator[pb.StreamTaskCommandResponse]:
        command = replace(_command(request.command), session="", user=checked_user(request.user))
        commands = self._workspaces.commands(request.command.workspace)
        async for part in commands.run(command, request.command.offset):
            yield pb.StreamTaskCommandResponse(part=part)
        await commands.forget(command.id)

    async def ConfigureWorkspace(
        self, request: pb.ConfigureWorkspaceRequest, context: Context
    ) -> pb.ConfigureWorkspaceResponse:
        user = checked_user(request.user)
        await self._workspaces.configure(request.workspace, user, request.online)
        return pb.ConfigureWorkspaceResponse()

    async def StopCommand(
        self, request: pb.StopCommandRequest, context: Context
    ) -> pb.StopCommandResponse:
        await self._workspaces.stop(request.workspace, request.request_id, request.keep_detached)
        return pb.StopCommandResponse()

    async def ReadFile(
        self, request: pb.ReadFileRequest, context: Context
    ) -> AsyncIterator[pb.ReadFileResponse]:
        for piece in pieces(await self._workspaces.read(request.workspace, request.path)):
            yield pb.ReadFileResponse(data=piece)

    async def WriteFile(
        self, request_iterator: AsyncIterator[pb.WriteFileRequest], context: Context
    ) -> pb.WriteFileResponse:
        requests = aiter(request_iterator)
        first = await anext(requests, pb.WriteFileRequest())
        data = bytearray(first.data)
        async for request in requests:
            data += request.data
            if len(data) > MAX_FILE_BYTES:
                raise InvalidInputError(f"the file is over {MAX_FILE_BYTES // MIB} MiB")
        if first.sha256.lower() != hashlib.sha256(data).hexdigest():
            raise InvalidInputError("sha256 is not the hash of the data that was sent")
        await self._workspaces.write(first.workspace, first.path, bytes(data), first.request_id)
        return pb.WriteFileResponse()

    async def ReadDiff(
        self, request: pb.ReadDiffRequest, context: Context
    ) -> AsyncIterator[pb.ReadDiffResponse]:
        patch, left_out = await self._workspaces.diff(request.workspace)
        yield pb.ReadDiffResponse(left_out=left_out[:100])
        for piece in pieces(patch):
            yield pb.ReadDiffResponse(patch=piece)

    async def WaitWorkspace(
        self, request: pb.WaitWorkspaceRequest, context: Context
    ) -> pb.WaitWorkspaceResponse:
        await self._workspaces.commands(request.workspace).until_gone()
        return pb.WaitWorkspaceResponse()

    async def CloseWorkspace(
        self, request: pb.CloseWorkspaceRequest, context: Context
    ) -> pb.CloseWorkspaceResponse:
        await self._workspaces.remove(request.workspace)
        return pb.CloseWorkspaceResponse()


def _command(request: pb.StreamCommandRequest) -> Command:
    if request.offset < 0:
        raise InvalidInputError("offset cannot be negative")
    return Command(
        request.command.encode(),
        _seconds(request, MAX_COMMAND_SECONDS),
        request.input,
        request.session,
        request.keep_background,
        request.request_id,
    )


def _seconds(request: pb.RunCommandRequest | pb.StreamCommandRequest, most: int) -> int:
    return bounded("timeout_seconds", request.timeout_seconds, 120, most)
