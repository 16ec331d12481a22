"""Our end of listener.py."""

import asyncio
import shlex
from collections.abc import AsyncIterator
from pathlib import Path

from seagent.core.errors import AbortedError
from seagent.core.limits import MIB
from seagent.sandboxes import Stream
from seagent.v1 import execution_pb2 as pb
from seagent.workspaces import listener
from seagent.workspaces.listener import HEADER


def listener_script(python: str) -> str:
    return shlex.join(["exec", python, "-I", "-c", Path(listener.__file__).read_text()])


async def relay(
    stream: Stream, port: int, requests: AsyncIterator[pb.ListenRequest]
) -> AsyncIterator[pb.ListenResponse]:
    async def send() -> None:
        await stream.write(HEADER.pack(port, 0))
        async for request in requests:
            segment = request.segment
            await stream.write(HEADER.pack(segment.connection, len(segment.data)) + segment.data)
        await stream.write(HEADER.pack(0, 0))

    sending, segments = asyncio.create_task(send()), segments_in(stream)
    try:
        if not (first := await anext(segments, None)):
            raise AbortedError(
                "the listener for the model's traffic did not start. The image must be for the "
                "same architecture as the machine of Execution."
            )
        yield pb.ListenResponse(port=first.connection)
        async for segment in segments:
            yield pb.ListenResponse(segment=segment)
    finally:
        sending.cancel()
        await asyncio.gather(sending, return_exceptions=True)


async def segments_in(stream: Stream) -> AsyncIterator[pb.Segment]:
    buffer = bytearray()
    while data := await stream.read():
        buffer += data
        while len(buffer) >= HEADER.size:
            number, size = HEADER.unpack_from(buffer)
            if size > MIB:
                raise AbortedError("something in the workspace wrote to its listener's stream")
            if len(buffer) < (end := HEADER.size + size):
                break
            yield pb.Segment(connection=number, data=bytes(buffer[HEADER.size : end]))
            del buffer[:end]
