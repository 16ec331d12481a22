"""One open stream to a workspace, which carries all requests to it. channel.sh is the other end."""

import asyncio
import secrets
from collections import deque
from dataclasses import dataclass
from weakref import WeakValueDictionary

from seagent.core.errors import AbortedError, NotFoundError, SeagentError, UnavailableError
from seagent.core.limits import MIB
from seagent.sandboxes import Sandbox, Stream
from seagent.workspaces.scripts import mark_of, script

_ANSWER_SECONDS = 120
_MAX_REPLY_BYTES = 4 * MIB  # a reply has 1 MiB, unless something in the sandbox writes to us


class DroppedError(AbortedError):
    """The stream has ended. Another may be opened, if the workspace is still there."""


@dataclass(frozen=True)
class Reply:
    answer: list[str]
    body: bytes


class Channel:
    def __init__(self, sandbox: Sandbox, name: str, own_folder: str) -> None:
        self._name = name
        self._boundary = secrets.token_hex(16).encode()  # no output can imitate what it never sees
        self._outbox = asyncio.Queue[tuple[bytes, bool, asyncio.Future[Reply]]]()
        self._awaited = deque[asyncio.Future[Reply]]()
        self._over = WeakValueDictionary[str, asyncio.Event]()
        self._ending: SeagentError = DroppedError(f"the workspace {name} does not answer")
        serving = script(
            ["processes", "keeper", "channel"],
            ["serve", own_folder, mark_of(name), self._boundary.decode()],
        )
        # It travels as input, since an exec's arguments are few and end up in audit logs.
        self._send(serving, alone=True)
        self.task = asyncio.create_task(self._carry(sandbox, f'eval "$(head -c {len(serving)})"'))

    async def request(self, line: bytes, data: bytes = b"") -> Reply:
        """Have a line of bash run, with data for it to read."""
        if self.task.done():
            raise self._ending
        reply = self._send(line + b"\n" + data, alone=bool(data))
        # Not the reply alone: nothing sets it if the stream ends first.
        waits = (reply, self.task)
        await asyncio.wait(waits, timeout=_ANSWER_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if reply.done():
            return reply.result()
        await self.close()
        raise self._ending

    def over(self, command_id: str) -> asyncio.Event:
        """Return an event that is set when the command is over. It is only a hint, to save time."""
        return self._over.setdefault(command_id, asyncio.Event())

    async def close(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])

    def _send(self, data: bytes, alone: bool) -> asyncio.Future[Reply]:
        self._outbox.put_nowait((data, alone, reply := asyncio.Future[Reply]()))
        return reply

    async def _carry(self, sandbox: Sandbox, start: str) -> None:
        try:
            async with sandbox.attach(self._name, start) as stream:
                writing = asyncio.create_task(self._write(stream))
                try:
                    await self._read(stream)
                finally:
                    writing.cancel()
                    await asyncio.gather(writing, return_exceptions=True)
        except NotFoundError:
            self._ending = AbortedError(f"the workspace {self._name} was closed, expired or lost")
        except OSError as error:
            self._ending = UnavailableError(f"the stream to {self._name} broke: {error}")
        except SeagentError as error:
            self._ending = error
        finally:
            for event in self._over.values():
                event.set()

    async def _write(self, stream: Stream) -> None:
        """One task writes, so that a caller who gives up never leaves half a request."""
        while True:
            data, alone, reply = await self._outbox.get()
            self._awaited.append(reply)
            await stream.write(data)
            if alone:  # some versions of `head` read past their count
                await asyncio.wait([reply])

    async def _read(self, stream: Stream) -> None:
        replies = Replies(self._boundary)
        while len(replies) < _MAX_REPLY_BYTES and (data := await stream.read()):
            for each in replies.feed(data):
                if isinstance(each, str):
                    self.over(each).set()
                elif self._awaited:
                    self._awaited.popleft().set_result(each)


class Replies:
    """Splits a channel's bytes into replies, and the ids of commands that are over."""

    def __init__(self, boundary: bytes) -> None:
        self._boundary = boundary
        self._buffer = bytearray()
        self._searched = 0

    def __len__(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> list[Reply | str]:
        buffer, found = self._buffer, list[Reply | str]()
        buffer += data
        while (start := buffer.find(self._boundary, self._searched)) >= 0:
            self._searched = start
            if (end := buffer.find(b"\n", start)) < 0:
                return found
            line = buffer[start + len(self._boundary) : end].decode(errors="replace")
            if line.startswith("!"):
                found.append(line[1:])
                del buffer[start : end + 1]
            else:
                found.append(Reply(line[1:].split(), bytes(buffer[:start])))
                del buffer[: end + 1]
                self._searched = 0
        self._searched = max(self._searched, len(buffer) - len(self._boundary))
        return found
