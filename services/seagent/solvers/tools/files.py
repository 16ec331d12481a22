"""A workspace's text files, as they are now."""

import asyncio
import shlex
from dataclasses import dataclass
from functools import cached_property

from seagent.core.limits import MIB
from seagent.languages.chunks import Chunk, chunk_file
from seagent.languages.grammars import language_of
from seagent.sdk.workspaces import Workspace, described
from seagent.solvers.tools import ToolError
from seagent.solvers.tree import as_shown, split_lines, to_bytes

_MAX_BYTES = 2 * MIB
_MISSING = 44


class MissingFileError(ToolError):
    pass


@dataclass(frozen=True)
class TextFile:
    path: str
    text: str  # turns back into the same bytes

    @cached_property
    def lines(self) -> list[str]:
        return list(map(as_shown, split_lines(self.text)))

    async def chunks(self) -> list[Chunk]:
        """Return its definitions, and the nameless stretches between them."""
        return await asyncio.to_thread(chunk_file, language_of(self.path), to_bytes(self.text))


async def read_file(workspace: Workspace, path: str) -> TextFile:
    quoted = shlex.quote(path)
    reading = f"[[ -e {quoted} ]] || exit {_MISSING}; head -c {_MAX_BYTES + 1} <{quoted}"
    read = await workspace.run(reading, seconds=30, most=_MAX_BYTES)
    if read.exit_code == _MISSING:
        raise MissingFileError(
            f"No such file: {path}. A relative path starts in the task's folder."
        )
    if read.exit_code:
        raise ToolError(f"{path} cannot be read. {described(read)[:500]}")
    if read.omitted_bytes or b"\0" in read.output:
        raise ToolError(f"{path} is binary or too large. Use bash.")
    return TextFile(path, read.output.decode(errors="surrogateescape"))


async def write_file(workspace: Workspace, file: TextFile) -> None:
    quoted = shlex.quote(file.path)
    writing = f'mkdir -p -- "$(dirname -- {quoted})" && cat >{quoted}'
    written = await workspace.run(writing, to_bytes(file.text))
    if written.exit_code:
        raise ToolError(f"{file.path} cannot be written. {described(written)}")
