"""Runs bash in a temporary checkout, with none of our environment: it holds keys."""

import asyncio
import os
import signal
import sys
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seagent.core.limits import PIECE_BYTES
from seagent.core.processes import start_process
from seagent.sandboxes.supervision import Exit

CHECKOUT = "testbed"  # stands for the environment's folder
# A shell starts a background command with these ignored, and the tests would inherit that.
_SIGNALS = (signal.SIGINT, signal.SIGQUIT)
_RESTORE_SIGNALS = """import os, signal, sys
for name in "SIGINT", "SIGQUIT", "SIGPIPE", "SIGXFSZ":  # Python itself ignores the last two
    signal.signal(getattr(signal, name), signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])"""


async def run_bash(folder: Path, arguments: list[str], seconds: float | None) -> tuple[int, str]:
    """Return the exit status, and the start of what went to stderr."""
    with tempfile.TemporaryFile() as said:
        async with _bash(folder, arguments, DEVNULL, said) as process:
            try:
                async with asyncio.timeout(seconds):
                    status = await process.wait()
            except TimeoutError:
                status = Exit.TIMED_OUT
        said.seek(0)
        return status, said.read(1000).decode(errors="replace").strip()


@asynccontextmanager
async def attached_bash(
    folder: Path, script: str, ended: asyncio.Future[None]
) -> AsyncIterator["_Pipes"]:
    """The stream ends with the sandbox, even if it was attached in the last moment."""
    async with _bash(folder, ["-c", script], PIPE, DEVNULL) as process:
        assert process.stdin
        assert process.stdout
        pipes = _Pipes(process.stdin, process.stdout, ended)
        ended.add_done_callback(lambda _: pipes.input.close())
        with closing(pipes.input):
            yield pipes


@dataclass(frozen=True)
class _Pipes:
    input: asyncio.StreamWriter
    output: asyncio.StreamReader
    ended: asyncio.Future[None]

    async def write(self, data: bytes) -> None:
        self.input.write(data)
        await self.input.drain()

    async def read(self) -> bytes:
        data = await self.output.read(PIECE_BYTES)
        return b"" if self.ended.done() else data  # a folder half removed would look like a wreck


@asynccontextmanager
async def _bash(
    folder: Path, arguments: list[str], streams: int, stderr: IO[bytes] | int
) -> AsyncIterator[Process]:
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "LANG": os.environ.get("LANG", "C.UTF-8"),
    }
    are_ignored = signal.SIG_IGN in map(signal.getsignal, _SIGNALS)
    process = await start_process(
        *([sys.executable, "-Sc", _RESTORE_SIGNALS] if are_ignored else []),
        "bash",
        *arguments,
        cwd=folder / CHECKOUT,
        env=environment,
        stdin=streams,
        stdout=streams,
        stderr=stderr,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):  # terminate() could reap it behind asyncio's back
                os.kill(process.pid, signal.SIGTERM)  # our scripts then kill all that they started
        await process.communicate()
