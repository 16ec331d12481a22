"""One workspace of the Execution service, as its users see it."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from grpc.aio import AioRpcError

from seagent.v1 import execution_pb2 as pb
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

_SHOWN_BYTES = 10_000


@dataclass(frozen=True)
class Workspace:
    stub: ExecutionServiceStub
    name: str

    async def run(
        self, command: str, given: bytes = b"", seconds: int = 0, most: int = _SHOWN_BYTES
    ) -> pb.RunCommandResponse:
        request = pb.RunCommandRequest(
            workspace=self.name,
            command=command,
            input=given,
            timeout_seconds=seconds,
            max_output_bytes=most,
        )
        return await self.stub.RunCommand(request)

    async def diff(self) -> tuple[bytes, list[str]]:
        """Return the patch, and changed files that it leaves out."""
        parts = [part async for part in self.stub.ReadDiff(pb.ReadDiffRequest(workspace=self.name))]
        return b"".join(part.patch for part in parts), [p for part in parts for p in part.left_out]


@asynccontextmanager
async def fresh_workspace(
    stub: ExecutionServiceStub, request: pb.OpenWorkspaceRequest
) -> AsyncIterator[Workspace]:
    request.key.attempt = secrets.randbits(31)  # so that none with old edits is adopted
    name = (await stub.OpenWorkspace(request)).workspace
    try:
        yield Workspace(stub, name)
    finally:
        with suppress(AioRpcError):  # it expires anyway
            await stub.CloseWorkspace(pb.CloseWorkspaceRequest(workspace=name), timeout=30)


def described(ran: pb.RunCommandResponse) -> str:
    """Word how a command went, as text that is safe to show."""
    output = ran.output
    if ran.omitted_bytes:
        half, gap = len(output) // 2, b"\n[... %d bytes are left out ...]\n" % ran.omitted_bytes
        output = output[:half] + gap + output[half:]
    text = output.decode(errors="replace").replace("\0", "\ufffd")
    if text.count("\ufffd") > 20 + len(text) // 20:
        text = f"[{len(ran.output) + ran.omitted_bytes:,} bytes of binary data]"
    ending = (
        "The command timed out and was killed."
        if ran.timed_out
        else f"Exit status {ran.exit_code}."
    )
    return f"{ending}\n{text}".rstrip()
