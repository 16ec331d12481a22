"""One workspace of the Execution service, as its users see it."""

import hashlib
import secrets
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from grpc.aio import AioRpcError

from seagent.core.messages import pieces
from seagent.rpc.tokens import bearer
from seagent.sdk.patience import Patience, repeated
from seagent.v1 import execution_pb2 as pb
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

_SHOWN_BYTES = 10_000


@dataclass(frozen=True)
class Workspace:
    """Its calls ride out a restart of Execution, and never run anything twice."""

    stub: ExecutionServiceStub
    name: str
    token: str = field(default="", repr=False)  # in place of the channel's
    image_digest: str = ""

    @property
    def _options(self) -> dict[str, Any]:
        metadata = [("authorization", bearer(self.token))] if self.token else None
        return {"metadata": metadata, "wait_for_ready": False}

    async def run(
        self,
        command: str,
        given: bytes = b"",
        seconds: int = 0,
        most: int = _SHOWN_BYTES,
        keep_background: bool = False,
    ) -> pb.RunCommandResponse:
        """Run a command in a new shell."""
        request = pb.StreamCommandRequest(
            command=command, input=given, timeout_seconds=seconds, keep_background=keep_background
        )
        return await shortened_output(self.stream(request), most)

    async def stream(
        self, request: pb.StreamCommandRequest, user: str | None = None
    ) -> AsyncIterator[pb.StreamCommandResponse]:
        """With a user, it is a task's own command."""
        request.workspace = self.name
        request.request_id = request.request_id or secrets.token_hex(16)
        patience = Patience()
        while True:
            try:
                async for part in self._call(request, user):
                    request.offset += len(part.output)
                    patience = Patience()
                    yield part
                return
            except AioRpcError as error:
                await patience.wait_after(error)

    def _call(
        self, request: pb.StreamCommandRequest, user: str | None
    ) -> AsyncIterable[pb.StreamCommandResponse]:
        if user is None:
            return self.stub.StreamCommand(request, **self._options)
        own = pb.StreamTaskCommandRequest(command=request, user=user)
        return (each.part async for each in self.stub.StreamTaskCommand(own, **self._options))

    async def configure(self, user: str, online: bool) -> None:
        request = pb.ConfigureWorkspaceRequest(workspace=self.name, user=user, online=online)
        await repeated(lambda: self.stub.ConfigureWorkspace(request, **self._options))

    async def stop(self, request_id: str, keep_detached: bool = False) -> None:
        request = pb.StopCommandRequest(
            workspace=self.name, request_id=request_id, keep_detached=keep_detached
        )
        await repeated(lambda: self.stub.StopCommand(request, **self._options))

    async def read(self, path: str) -> bytes:
        async def read() -> bytes:
            request = pb.ReadFileRequest(workspace=self.name, path=path)
            parts = self.stub.ReadFile(request, **self._options)
            return b"".join([part.data async for part in parts])

        return await repeated(read)

    async def write(self, path: str, data: bytes) -> None:
        first = pb.WriteFileRequest(
            workspace=self.name,
            path=path,
            sha256=hashlib.sha256(data).hexdigest(),
            request_id=secrets.token_hex(16),
        )
        requests = [first, *(pb.WriteFileRequest(data=piece) for piece in pieces(data))]
        await repeated(lambda: self.stub.WriteFile(iter(requests), **self._options))

    async def close(self) -> None:
        with suppress(AioRpcError):  # it expires anyway
            await self.stub.CloseWorkspace(
                pb.CloseWorkspaceRequest(workspace=self.name), timeout=30
            )

    async def diff(self) -> tuple[bytes, list[str]]:
        """Return the patch, and changed files that it leaves out."""

        async def read() -> list[pb.ReadDiffResponse]:
            request = pb.ReadDiffRequest(workspace=self.name)
            return [part async for part in self.stub.ReadDiff(request, **self._options)]

        parts = await repeated(read)
        return b"".join(part.patch for part in parts), [p for part in parts for p in part.left_out]


def agent_command(step: int) -> str:
    """Return the request_id of an installed agent's command."""
    return f"agent-{step}" if step else "agent"


async def open_workspace(stub: ExecutionServiceStub, request: pb.OpenWorkspaceRequest) -> Workspace:
    request.key.attempt = secrets.randbits(31)  # so that none with old edits is adopted
    opened = await stub.OpenWorkspace(request)
    return Workspace(stub, opened.workspace, image_digest=opened.image_digest)


@asynccontextmanager
async def fresh_workspace(
    stub: ExecutionServiceStub, request: pb.OpenWorkspaceRequest
) -> AsyncIterator[Workspace]:
    workspace = await open_workspace(stub, request)
    try:
        yield workspace
    finally:
        await workspace.close()


async def shortened_output(
    parts: AsyncIterator[pb.StreamCommandResponse], most: int
) -> pb.RunCommandResponse:
    """Gather a command's output. Beyond `most` bytes, it loses its middle."""
    output, omitted, ended = bytearray(), 0, pb.CommandExit()
    async for part in parts:
        output += part.output
        if (excess := len(output) - most) > 0:
            del output[most // 2 : most // 2 + excess]
            omitted += excess
        ended = part.exit
    return pb.RunCommandResponse(
        exit_code=ended.exit_code,
        output=bytes(output),
        timed_out=ended.timed_out,
        omitted_bytes=omitted,
        session_restarted=ended.session_restarted,
        stopped=ended.stopped,
    )


def with_gap(ran: pb.RunCommandResponse) -> bytes:
    """Return a command's output, with a note where its middle was left out."""
    half, gap = len(ran.output) // 2, b"\n[... %d bytes are left out ...]\n" % ran.omitted_bytes
    return ran.output[:half] + gap + ran.output[half:] if ran.omitted_bytes else ran.output


def text_of(ran: pb.RunCommandResponse) -> str:
    """Return a command's output as text that is safe to show."""
    text = with_gap(ran).decode(errors="replace").replace("\0", "\ufffd")
    if text.count("\ufffd") > 20 + len(text) // 20:
        return f"[{len(ran.output) + ran.omitted_bytes:,} bytes of binary data]"
    return text


def ending_of(ran: pb.RunCommandResponse) -> str:
    if ran.timed_out:
        return "The command timed out and was killed."
    return f"Exit status {ran.exit_code}."


def described(ran: pb.RunCommandResponse) -> str:
    """Word how a command went."""
    return f"{ending_of(ran)}\n{text_of(ran)}".rstrip()
