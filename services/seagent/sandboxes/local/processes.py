"""Runs bash in a temporary checkout, with none of our environment: it holds keys."""

import asyncio
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from seagent.sandboxes.supervision import Exit

CHECKOUT = "testbed"  # stands for the environment's folder


async def run_bash(
    folder: Path,
    arguments: list[str],
    seconds: float | None,
    given: IO[bytes] | None = None,
    output: IO[bytes] | None = None,
) -> tuple[int, str]:
    """Return the exit status, and the start of what went to stderr."""
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "LANG": os.environ.get("LANG", "C.UTF-8"),
    }
    with tempfile.TemporaryFile() as said:
        process = await asyncio.create_subprocess_exec(
            "bash",
            *arguments,
            cwd=folder / CHECKOUT,
            env=environment,
            stdin=given or asyncio.subprocess.DEVNULL,
            stdout=output or asyncio.subprocess.DEVNULL,
            stderr=said,
            start_new_session=True,
        )
        try:
            status = await asyncio.wait_for(process.wait(), seconds)
        except TimeoutError:
            status = Exit.TIMED_OUT
        finally:
            with suppress(ProcessLookupError):
                process.terminate()  # our scripts then kill all that they started
            await process.wait()
        said.seek(0)
        return status, said.read(1000).decode(errors="replace").strip()
