"""A process in a pod: its input and output, over the WebSocket of an exec."""

import aiohttp

_STDIN, _STDOUT = b"\0", b"\1"  # a frame starts with its stream
_FRAME_BYTES = 32 * 1024


class ExecStream:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), _FRAME_BYTES):
            await self._socket.send_bytes(_STDIN + data[start : start + _FRAME_BYTES])

    async def read(self) -> bytes:
        async for frame in self._socket:
            if isinstance(frame.data, bytes) and frame.data[:1] == _STDOUT and frame.data[1:]:
                return frame.data[1:]
        return b""
