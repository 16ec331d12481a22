"""Runs a command in a fresh sandbox of the Execution service: files in, and files out."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from seagent.core.limits import PIECE_BYTES
from seagent.core.messages import pieces
from seagent.v1 import execution_pb2 as pb
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

LOG = "log"  # the file that holds a command's output
_WAIT_SLACK_SECONDS = 4 * 3600  # covers the default waits for a node and an image

Files = Mapping[str, bytes]


@asynccontextmanager
async def run_sandbox(
    stub: ExecutionServiceStub, spec: pb.SandboxSpec, inputs: Files
) -> AsyncIterator[tuple[pb.ExitReport, Mapping[str, IO[bytes]]]]:
    """Start or adopt the sandbox, and yield how it ended and its files. The caller releases it."""
    requests = [
        pb.StartSandboxRequest(spec=spec, sha256=checksums(inputs)),
        *(pb.StartSandboxRequest(file=piece) for piece in as_pieces(inputs)),
    ]
    await stub.StartSandbox(iter(requests))
    waits = 2 * spec.scheduling.schedule_seconds + spec.scheduling.pull_seconds
    seconds = spec.limits.timeout_seconds + waits + _WAIT_SLACK_SECONDS
    with ExitStack() as stack:
        report = pb.ExitReport()
        outputs: dict[str, IO[bytes]] = defaultdict(
            lambda: stack.enter_context(SpooledTemporaryFile(PIECE_BYTES))
        )
        async for part in stub.WaitSandbox(pb.WaitSandboxRequest(spec=spec), timeout=seconds):
            report.MergeFrom(part.report)
            if part.HasField("file"):
                outputs[part.file.name].write(part.file.data)
        for file in outputs.values():
            file.seek(0)
        yield report, outputs


async def build_image(stub: ExecutionServiceStub, image: str, context: bytes, seconds: int) -> None:
    """Build an image from a tar archive, unless it is there."""
    if not (await stub.InspectImage(pb.InspectImageRequest(image=image))).digest:
        await stub.BuildImage(
            pb.BuildImageRequest(data=piece, timeout_seconds=seconds) for piece in pieces(context)
        )


def checksums(files: Files) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def as_pieces(files: Files) -> Iterator[pb.FilePiece]:
    for name, data in files.items():
        for piece in pieces(data) if data else [b""]:
            yield pb.FilePiece(name=name, data=piece)
