from pydantic import Field

from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action, FilePath, ToolError
from seagent.solvers.tools.files import TextFile, read_file
from seagent.solvers.tools.listings import fitting, numbered

_LONG, _SHOWN = 16_000, 32_000  # characters
_HEAD = 1500  # of a long file, where its imports are


class View(Action):
    """Shows a file with line numbers. Without a range, a long file is shown as an outline."""

    path: FilePath
    start: int = Field(0, ge=0, description="The first line, from 1.")
    end: int = Field(0, ge=0, description="The last line.")

    async def perform(self, session: ModelSession) -> str:
        file = await read_file(session.workspace, self.path)
        count = len(file.lines)
        if not count:
            return f"{self.path} is empty."
        if self.start > min(count, self.end or count):
            raise ToolError(f"That range is empty. {self.path} has lines 1-{count}.")
        is_too_long = len(file.text) > _LONG and not (self.start or self.end)
        if is_too_long and (outline := await _outline(file)):
            return f"{numbered(file.lines, 1, count, _HEAD)}\n\nIts definitions:\n{outline}"
        return numbered(file.lines, self.start, self.end or count, _SHOWN)


async def _outline(file: TextFile) -> str:
    entries = [f"{c.start_line}-{c.end_line} {c.name}" for c in await file.chunks() if c.name]
    shown = list(fitting(entries, _LONG))
    if more := len(entries) - len(shown):
        shown.append(f"[{more:,} more are left out. To find one, search for its name.]")
    return "\n".join(shown)
