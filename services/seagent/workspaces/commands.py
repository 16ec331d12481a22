"""Runs commands in one workspace: each at most once, however often its channel is dropped."""

import asyncio
import math
import re
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from seagent.core.errors import AbortedError, NotFoundError, UnavailableError
from seagent.core.limits import MAX_OUTPUT_BYTES, MIB
from seagent.core.messages import content_hash
from seagent.sandboxes import Sandbox
from seagent.v1 import execution_pb2 as pb
from seagent.workspaces.channel import Channel, DroppedError, Reply
from seagent.workspaces.logs import Log
from seagent.workspaces.scripts import mark_of

T = TypeVar("T")

_RECONNECT_SECONDS = 60
_SLACK_SECONDS = 120
# When a command is over, its last output may still be on its way to the log.
_FENCE_PAUSES = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 4)
_POLL_SECONDS, _LIVE_POLL_SECONDS = 1, 0.05
_INLINE_BYTES = 16_384  # bash reads a line one byte at a time
_KEPT_LOGS, _KEPT_BYTES = 64, 64 * MIB  # for callers that ask again
_PASSING = (DroppedError, UnavailableError)
_SPECIAL = re.compile(rb"[\x00-\x1f\x7f'\\]")


@dataclass(frozen=True)
class Command:
    script: bytes
    seconds: int
    input: bytes = b""
    session: str = ""
    keep_background: bool = False
    request_id: str = ""  # without one, each Command is a new one
    most_bytes: int = MAX_OUTPUT_BYTES
    user: str | None = None  # in place of the workspace's; "" is the image's

    @property
    def id(self) -> str:
        return self._digest[:24]

    @property
    def fence(self) -> str:
        """The command can learn its id, but this is kept from it."""
        return f"%{self._digest[24:]}"

    @cached_property
    def _digest(self) -> str:
        return content_hash(self.request_id or secrets.token_bytes())


class Commands:
    def __init__(self, sandbox: Sandbox, name: str, own_folder: str) -> None:
        self._name = name
        self._connect = partial(Channel, sandbox, name, own_folder)
        self._channel: Channel | None = None
        self._kept = deque[tuple[str, int]]()

    @property
    def is_disconnected(self) -> bool:
        return bool(self._channel and self._channel.task.done())

    async def run(
        self, command: Command, offset: int = 0, live: bool = False
    ) -> AsyncIterator[pb.StreamCommandResponse]:
        """Yield the output from an offset on, and last how the command ended."""
        log, deadline = Log(f"{command.fence}\n".encode(), offset), math.inf
        over, reply = await self._reconnecting(partial(self._submit, command, offset))
        state, *ending = _state_in(reply, log)
        while state != "over":
            if output := log.take():
                yield pb.StreamCommandResponse(output=output)
            if state != "queued":
                deadline = min(deadline, time.monotonic() + command.seconds + _SLACK_SECONDS)
            if time.monotonic() > deadline:
                raise AbortedError(f"the workspace {self._name} does not answer")
            if not log.has_more:
                await _wait(over, _LIVE_POLL_SECONDS if live else _POLL_SECONDS)
            state, *ending = await self._peek(command, log)
        pauses = iter(_FENCE_PAUSES)
        while not log.is_whole and log.size < command.most_bytes:
            if output := log.take():
                yield pb.StreamCommandResponse(output=output)
            if not log.has_more:
                if (pause := next(pauses, None)) is None:
                    break
                await asyncio.sleep(pause)
            await self._peek(command, log)
        await self._keep(command, log.size + len(command.input))
        ended = _exit_of(ending, log.is_whole)
        yield pb.StreamCommandResponse(output=log.take(everything=True), exit=ended)

    async def forget(self, *ids: str) -> None:
        """Delete the scripts, inputs and outputs of commands that are over."""
        await self._request(" ".join(["forget", *ids]))

    async def until_gone(self) -> None:
        """Return when the workspace has been closed, has expired or is lost."""

        async def watch(channel: Channel) -> Channel:
            await channel.request(b":")
            return channel

        with suppress(AbortedError):
            while True:
                await asyncio.wait([(await self._reconnecting(watch)).task])

    async def close(self) -> None:
        if self._channel:
            await self._channel.close()

    async def _submit(
        self, command: Command, offset: int, channel: Channel
    ) -> tuple[asyncio.Event, Reply]:
        """Return the hint that the command is over, and the first look at it."""
        # Each try has its own files: an earlier one's may be in use.
        stem, over = f"{command.id}.{secrets.token_hex(4)}", channel.over(command.id)
        steps = []
        user = b"" if command.user is None else f"{command.user}\n".encode()
        for suffix, data in (("sh", command.script or b"\n"), ("in", command.input), ("as", user)):
            file = f"commands/{stem}.{suffix}".encode()
            if len(data) > _INLINE_BYTES:
                self._require_done(await channel.request(b"put %b %d" % (file, len(data)), data))
            elif data:
                escaped = _SPECIAL.sub(lambda match: b"\\x%02x" % match[0][0], data)
                steps.append(b"printf %%b '%b' >%b" % (escaped, file))
        session = content_hash(command.session)[:16] if command.session else "''"
        steps.append(
            f"submit {command.id} {session} {stem} {command.seconds} {mark_of(command.id)} "
            f"{command.most_bytes // 1024} {command.fence} {command.keep_background:d}".encode()
        )
        steps.append(f"peek {command.id} {offset}".encode())
        reply = await channel.request(b" && ".join(steps))
        if reply.answer == ["forgotten"]:
            raise NotFoundError("that request_id has run, and its output is no longer kept")
        self._require_done(reply)
        return over, reply

    async def _peek(self, command: Command, log: Log) -> list[str]:
        """Read on in the command's log, and return its state."""
        return _state_in(await self._request(f"peek {command.id} {log.size}"), log)

    def _require_done(self, reply: Reply) -> None:
        if reply.answer == ["failed"]:
            raise AbortedError(f"the workspace {self._name} cannot take a command: is it full?")

    async def _keep(self, command: Command, size: int) -> None:
        self._kept.append((command.id, size))
        if len(self._kept) >= 2 * _KEPT_LOGS or sum(each for _, each in self._kept) > _KEPT_BYTES:
            older = [self._kept.popleft()[0] for _ in range(len(self._kept) // 2)]
            await self.forget(*older)

    async def _request(self, line: str) -> Reply:
        return await self._reconnecting(lambda channel: channel.request(line.encode()))

    async def _reconnecting(self, use: Callable[[Channel], Awaitable[T]]) -> T:
        async def try_once() -> T:
            return await use(self._open_channel())

        with suppress(*_PASSING):  # the retries' own set-up would slow every command
            return await try_once()
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_PASSING),
            wait=wait_exponential(0.1, max=5),
            stop=stop_after_delay(_RECONNECT_SECONDS),
            reraise=True,
        )
        return await retrying(try_once)

    def _open_channel(self) -> Channel:
        if not self._channel or self._channel.task.done():
            self._channel = self._connect()
        return self._channel


def _state_in(reply: Reply, log: Log) -> list[str]:
    log.add(reply.body)
    return reply.answer or [""]


async def _wait(hint: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await hint.wait()
    hint.clear()


def _exit_of(ending: list[str], is_whole: bool) -> pb.CommandExit:
    is_late = "late" in ending
    return pb.CommandExit(
        exit_code=int(ending[0][:3]) if ending and ending[0].isdigit() and not is_late else -1,
        timed_out=is_late,
        session_restarted="restarted" in ending,
        stopped="stopped" in ending,
        output_cut=not is_whole,
    )
