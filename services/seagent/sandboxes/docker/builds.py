"""Builds and pushes images with the `docker` command, which alone has BuildKit and the logins."""

import asyncio
import tempfile
from pathlib import Path
from subprocess import DEVNULL, STDOUT
from typing import IO

import anyio

from seagent.core import archives
from seagent.core.errors import NotReadyError, PullLimitError
from seagent.core.images import QUOTA_SPENT
from seagent.core.sanitize import without_secrets
from seagent.sandboxes.docker.images import platform

_PUSH_SECONDS = 3600


async def build(image: str, context: IO[bytes], seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:  # only in a folder does .dockerignore count
        await asyncio.to_thread(archives.unpack, context, Path(folder), "the image's folder")
        if Path(folder, "Dockerfile").is_symlink():  # `docker` would read it on this machine
            raise NotReadyError("the image cannot be built: its Dockerfile is a link")
        options = "--platform", platform(), "--tag", image
        await _docker("the image cannot be built", seconds, "build", *options, folder)


async def push(image: str, name: str) -> None:
    await _docker(f"{image} cannot be named {name}", 60, "tag", "--", image, name)
    await _docker(f"{name} cannot be pushed", _PUSH_SECONDS, "push", "--", name)


async def _docker(failure: str, seconds: int, *arguments: str) -> None:
    try:
        with anyio.fail_after(seconds):
            command = ["docker", *arguments]
            ran = await anyio.run_process(command, stdin=DEVNULL, stderr=STDOUT, check=False)
    except TimeoutError:
        raise NotReadyError(f"{failure} within {seconds:,} s") from None
    except FileNotFoundError:
        raise NotReadyError(f"{failure}: there is no `docker` command on PATH") from None
    if ran.returncode:
        said = without_secrets(ran.stdout[-1000:].decode(errors="replace").strip())
        if QUOTA_SPENT.search(said):
            raise PullLimitError(said)
        raise NotReadyError(f"{failure}: {said}")
