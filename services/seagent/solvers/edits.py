"""Applies search/replace edits to text, leaving every other byte as it was."""

import ast
import difflib
import re
from collections.abc import Collection, Iterable, Mapping

from seagent.languages.definitions import parse_python
from seagent.solvers.replies import Edit
from seagent.solvers.tree import as_shown, split_lines, to_bytes

# What git refuses in a path, on any platform that a patch may be applied on.
_UNSAFE_PART = re.compile(r"\.{0,2}|(\.git|git~1)[. ]*|.*[\\:\x00-\x1f].*", re.I | re.DOTALL)
_WRONG_INDENTATION = "SEARCH has the wrong indentation. Copy it exactly from the file."


class EditError(Exception):
    """An edit cannot be applied. The message is worded for the model."""


def apply_edits(
    edits: Iterable[Edit], texts: Mapping[str, str], paths: Collection[str]
) -> tuple[dict[str, str | None], list[str]]:
    """Return the edited files, with None for a deleted one, and the problems met.

    `paths` is all that the repository has.
    """
    edited: dict[str, str | None] = {}
    problems = []
    for number, edit in enumerate(edits, 1):
        text = edited.get(edit.path, texts.get(edit.path))
        try:
            if text is not None:
                edited[edit.path] = None if edit.deletes else replaced(edit, text)
            elif edit.deletes:
                raise EditError("there is no such text file to delete")
            else:
                taken = {*paths, *edited} - (edited.keys() & {edit.path})  # it may just have gone
                edited[edit.path] = _create(edit, taken)
        except EditError as error:
            problems.append(f"edit {number}, in {edit.path}: {error}")
    return edited, problems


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


def replaced(edit: Edit, text: str) -> str:
    if not any(line.strip() for line in edit.search):
        if text.strip():
            raise EditError("SEARCH is empty, but the file exists. Quote the lines to replace.")
        return "".join(f"{line}\n" for line in edit.replace)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = split_lines(text.removeprefix(mark))
    shown = [as_shown(line).rstrip() for line in lines]
    start = _locate(edit.search, shown)
    stop = start + len(edit.search)
    written, edit = edit, _reindented(edit, shown[start:stop])
    was_moved = edit is not written
    end = "\r\n" if lines[min(start, max(len(lines) - 2, 0))].endswith("\r\n") else "\n"
    # Lines that the model only repeated keep their bytes, which it may not have been shown.
    kept = dict(zip(edit.search, lines[start:stop], strict=True))
    new = [kept.get(line, line) for line in edit.replace]
    new = [line if line.endswith("\n") else line + end for line in new]
    if new and not lines[stop - 1].endswith("\n"):
        new[-1] = new[-1].removesuffix("\n").removesuffix("\r")
    result = mark + "".join([*lines[:start], *new, *lines[stop:]])
    if was_moved and python_tree(edit.path, text) and not python_tree(edit.path, result):
        raise EditError(_WRONG_INDENTATION)
    return result


def _locate(search: list[str], lines: list[str]) -> int:
    """Find the lines as they are written, or else at any indentation."""
    starts = _matches([line.rstrip() for line in search], lines)
    wanted, lines = [line.strip() for line in search], [line.strip() for line in lines]
    starts = starts or _matches(wanted, lines)
    if len(starts) == 1:
        return starts[0]
    if starts:
        raise EditError(f"SEARCH matches {len(starts)} places. Add lines until it matches one.")
    known = set(lines)
    stray = next((line for line in wanted if line not in known), None)
    if stray is None:
        raise EditError("SEARCH does not match: its lines do not follow each other in the file")
    close = difflib.get_close_matches(stray[:200], [line[:200] for line in known], n=1)
    hint = f" The nearest is {close[0]!r}." if close else ""
    raise EditError(f"SEARCH does not match: the file has no line {stray[:200]!r}.{hint}")


def _matches(wanted: list[str], lines: list[str]) -> list[int]:
    return [
        start
        for start, line in enumerate(lines)
        if line == wanted[0] and lines[start : start + len(wanted)] == wanted
    ]


def _reindented(edit: Edit, found: list[str]) -> Edit:
    """Give each line the indentation that the file has where the model wrote the same one."""
    pairs = {(_indent(a), _indent(b)) for a, b in zip(edit.search, found, strict=True) if b}
    if all(written == real for written, real in pairs):
        return edit
    real_of = dict(pairs)
    if edit.replace and _indent(edit.replace[0]) == _indent(found[0]) != _indent(edit.search[0]):
        return Edit(edit.path, found, edit.replace)  # only SEARCH was off

    def moved(line: str) -> str:
        if not line.strip():
            return line
        known = [written for written in real_of if line.startswith(written)]
        if len(real_of) < len(pairs) or not known:
            raise EditError(_WRONG_INDENTATION)
        written = max(known, key=len)
        return real_of[written] + line.removeprefix(written)

    return Edit(edit.path, list(map(moved, edit.search)), list(map(moved, edit.replace)))


def python_tree(path: str, text: str) -> ast.Module | None:
    """Return None for a file that is not Python, or does not parse."""
    return parse_python(to_bytes(text)) if path.endswith(".py") else None


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
