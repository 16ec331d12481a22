"""A patch in the making: the edits that have applied so far, over one reply or several."""

import re
from collections.abc import Collection, Iterable, Mapping

from seagent.solvers.edits import EditError, replaced
from seagent.solvers.replies import Edit

# What git refuses in a path, on any platform that a patch may be applied on.
_UNSAFE_PART = re.compile(r"\.{0,2}|(\.git|git~1)[. ]*|.*[\\:\x00-\x1f].*", re.I | re.DOTALL)


class Draft:
    def __init__(self, paths: Collection[str]) -> None:
        """`paths` is all that the repository has."""
        self.edits: list[Edit] = []
        self.files: dict[str, str | None] = {}  # as edited, with None for a deleted one
        self._paths = paths

    def apply(self, edits: Iterable[Edit], texts: Mapping[str, str]) -> list[str]:
        """Keep the edits that apply, and return the others' problems.

        An edit that an earlier call kept is skipped, since a model may send it again.
        """
        problems = []
        for edit in [each for each in edits if each not in self.edits]:
            try:
                text = self.files.get(edit.path, texts.get(edit.path))
                self.files[edit.path] = self._edited(edit, text)
                self.edits.append(edit)
            except EditError as error:
                problems.append(f"edit {edit.number}, in {edit.path}: {error}")
        return problems

    def clear(self) -> None:
        self.edits, self.files = [], {}

    def _edited(self, edit: Edit, text: str | None) -> str | None:
        if text is not None:
            return None if edit.deletes else replaced(edit, text)
        if edit.deletes:
            raise EditError("there is no such text file to delete")
        just_deleted = self.files.keys() & {edit.path}
        return _create(edit, {*self._paths, *self.files} - just_deleted)


def _create(edit: Edit, paths: set[str]) -> str:
    parts = edit.path.split("/")
    if edit.path in paths:
        raise EditError("it is not a text file that can be edited")
    if any(map(_UNSAFE_PART.fullmatch, parts)):
        raise EditError("a path must lead from the repository's root, and stay inside it")
    if any(line.strip() for line in edit.search):
        similar = [path for path in sorted(paths) if path.endswith(f"/{parts[-1]}")][:3]
        hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
        raise EditError(f"there is no such file.{hint}")
    folders = {"/".join(parts[:size]) for size in range(1, len(parts))}
    if folders & paths or any(path.startswith(f"{edit.path}/") for path in paths):
        raise EditError("a file and a folder cannot share a name")
    return "".join(f"{line}\n" for line in edit.replace)
