import asyncio
from itertools import takewhile

from pydantic import Field

from seagent.languages.definitions import syntax_error
from seagent.languages.grammars import language_of
from seagent.solvers.edits import EditError, replaced_text
from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action, FilePath, ToolError
from seagent.solvers.tools.files import MissingFileError, TextFile, read_file, write_file
from seagent.solvers.tools.listings import numbered
from seagent.solvers.tree import to_bytes

_MARGIN_LINES = 3
_SHOWN = 2000  # characters


class Edit(Action):
    """Replaces text in a file, and shows the result. An empty `search` creates the file."""

    path: FilePath
    search: str = Field(description="Text that occurs once in the file, without line numbers.")
    replace: str

    async def perform(self, session: ModelSession) -> str:
        try:
            old = await read_file(session.workspace, self.path)
        except MissingFileError:
            if self.search.strip():
                raise
            old = TextFile(self.path, "")
        try:
            new = TextFile(self.path, replaced_text(self.path, old.text, self.search, self.replace))
        except EditError as error:
            raise ToolError(f"Nothing was changed: {error}") from None
        if new == old and old.text:
            raise ToolError("Nothing was changed: the replacement is the same as the text.")
        await write_file(session.workspace, new)
        done = f"Edited {self.path}.\n{_change(old, new)}" if old.text else f"Wrote {self.path}."
        return f"{done}\n{await asyncio.to_thread(_warning, old, new)}".rstrip()


def _change(old: TextFile, new: TextFile) -> str:
    above = _shared(old.lines, new.lines)
    below = _shared(old.lines[above:][::-1], new.lines[above:][::-1])
    first, last = above + 1, len(new.lines) - below
    return numbered(new.lines, first - _MARGIN_LINES, last + _MARGIN_LINES, _SHOWN)


def _shared(old: list[str], new: list[str]) -> int:
    """Count the first lines that are the same."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _warning(old: TextFile, new: TextFile) -> str:
    """A file that did not parse before may be in a dialect that the parser lacks."""
    language = language_of(new.path)
    error = syntax_error(language, to_bytes(new.text))
    if error and not syntax_error(language, to_bytes(old.text)):
        return f"Warning: this edit seems to have made a syntax error, at {error}."
    return ""
