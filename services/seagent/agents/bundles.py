"""Folders that workspaces share read-only, each named by the hash of what it holds.

<root>/v1/<digest>/        the files
<root>/v1/<digest>.tar     the same, once a sandbox has needed them so
<root>/v1/sources/<hash>   the digest of what a package gave
"""

import asyncio
import hashlib
import os
import re
import sys
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seagent.agents import packages, runtime
from seagent.core import archives
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.locks import locked
from seagent.core.messages import content_hash
from seagent.v1.agents_pb2 import AgentFiles

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Bundle:
    folder: Path

    @property
    def digest(self) -> str:
        return self.folder.name

    @property
    def place(self) -> str:
        """Its path from the root."""
        return f"{self.folder.parent.name}/{self.digest}"

    def archive(self) -> Path:
        """Return a tar file of its files. The first call takes a while."""
        if not (path := self.folder.with_suffix(".tar")).exists():
            with tempfile.TemporaryDirectory(dir=path.parent, prefix="unfinished-") as scratch:
                with tarfile.open(made := Path(scratch, "tar"), "w") as archive:
                    archive.add(self.folder, ".")
                made.replace(path)
        return path


class Bundles:
    def __init__(self, root: Path) -> None:
        self._root = root / f"v{FORMAT_VERSION}"

    async def of(self, files: AgentFiles) -> Bundle:
        """Return an agent's files. A package is fetched only once."""
        if files.digest and not re.fullmatch("[0-9a-f]{64}", files.digest):
            raise InvalidInputError("files.digest is not a SHA-256")
        if files.digest and (self._root / files.digest).is_dir():
            return Bundle(self._root / files.digest)
        if files.npm:
            bundle = await self._once(files.npm, lambda to: packages.fetch_npm(files.npm, to))
        elif files.pypi:
            source = f"{files.pypi} for {sys.implementation.cache_tag}"
            bundle = await self._once(source, lambda to: packages.fetch_pypi(files.pypi, to))
        else:
            bundle = await self._once("", lambda _: None)
        if files.digest not in ("", bundle.digest):
            raise NotFoundError(
                "Execution no longer has the agent's files as the run began with them. "
                "Give the run's command again."
            )
        return bundle

    async def runtime(self) -> Bundle:
        return await self._once(runtime.identity(), runtime.copy_python)

    async def add(self, archive: IO[bytes]) -> Bundle:
        return await asyncio.to_thread(
            self._made, lambda to: archives.unpack(archive, to, "the agent")
        )

    async def _once(self, source: str, fill: Callable[[Path], None]) -> Bundle:
        note = self._root / "sources" / content_hash(source)
        async with locked(self._root, note.name):
            if not (note.exists() and (self._root / (note.read_text() or "none")).is_dir()):
                bundle = await asyncio.to_thread(self._made, fill)
                note.parent.mkdir(exist_ok=True)
                note.write_text(bundle.digest)
            return Bundle(self._root / note.read_text())

    def _made(self, fill: Callable[[Path], None]) -> Bundle:
        """It appears whole or not at all."""
        self._root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root, prefix="unfinished-") as scratch:
            (folder := Path(scratch, "files")).mkdir()
            fill(folder)
            bundle = Bundle(self._root / _digest(folder))
            with suppress(OSError):  # the same files are there already
                folder.rename(bundle.folder)
        return bundle


def _digest(folder: Path) -> str:
    """Bytecode is left out, since it holds the time of its making."""
    parts: list[str] = []
    for path in sorted(folder.rglob("*")):
        name = ascii(str(path.relative_to(folder)))
        if path.is_symlink():
            parts += name, f"-> {path.readlink()!a}"
        elif path.is_file() and path.parent.name != "__pycache__":
            with path.open("rb") as file:
                contents = hashlib.file_digest(file, "sha256").hexdigest()
            parts += name, contents + "*" * os.access(path, os.X_OK)
    return content_hash(*parts)
