"""Applies search/replace edits to text, leaving every other byte as it was."""

import ast
import difflib
import re
from collections import defaultdict

from seagent.languages.definitions import parse_python
from seagent.solvers.replies import Edit
from seagent.solvers.tree import as_shown, masked, split_lines, to_bytes

_MOST_PLACES = 20
_WORD = re.compile("[\\w\ufffd\udc80-\udcff]+")
_WRONG_INDENTATION = "SEARCH has the wrong indentation. Copy it exactly from the file."


class EditError(Exception):
    """An edit cannot be applied. The message is worded for the model."""


def replaced(edit: Edit, text: str) -> str:
    """Replace whole lines, which may be quoted at the wrong indentation."""
    if not any(line.strip() for line in edit.search):
        if text.strip():
            raise EditError("SEARCH is empty, but the file exists. Quote the lines to replace.")
        return "".join(f"{line}\n" for line in edit.replace)
    shown = [as_shown(line).rstrip() for line in split_lines(text)]
    start = _locate(edit.search, shown)
    moved = _reindented(edit, shown[start : start + len(edit.search)])
    result = _spliced(moved, text, start)
    if moved is not edit and python_tree(edit.path, text) and not python_tree(edit.path, result):
        raise EditError(_WRONG_INDENTATION)
    return result


def replaced_text(path: str, text: str, search: str, replace: str) -> str:
    """Replace any text that occurs once. Failing that, take it for whole lines."""
    search, replace = search.replace("\r\n", "\n"), replace.replace("\r\n", "\n")
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    places = _occurrences(search, masked(plain)) if search.strip() else []
    rows = [plain.count("\n", 0, at) for at in places]
    if len(places) == 1:
        head = plain[: places[0]].rpartition("\n")[2]
        tail = "".join(plain[places[0] + len(search) :].partition("\n")[:2])
        if not _means_lines(head, search, tail, replace):
            edit = Edit(path, _lines(head + search + tail), _lines(head + replace + tail))
            return _spliced(edit, text, rows[0])
    try:
        return replaced(Edit(path, _lines(search), _lines(replace)), text)
    except EditError:
        if len(places) > 1:
            raise _ambiguity(rows) from None
        raise


def _occurrences(search: str, text: str) -> list[int]:
    """Return where the first ones start, even if they overlap."""
    places: list[int] = []
    at = -1
    while len(places) < _MOST_PLACES and (at := text.find(search, at + 1)) >= 0:
        places.append(at)
    return places


def _means_lines(head: str, search: str, tail: str, replace: str) -> bool:
    """Tell whether a match is of whole lines. `head` and `tail` are the rest of its lines.

    If only the indentation is missing, the replacement tells: as a fragment, its first line would
    lack that too, and its later lines would have it.
    """
    if head.strip() or search.startswith("\n") or (tail.strip() and not search.endswith("\n")):
        return False
    first, *later = replace.split("\n")
    is_flush_left = "\n" not in search.rstrip() and any(
        line.strip() and not line.startswith(head) for line in later
    )
    return not head or not first or _indent(first) != _indent(search) or is_flush_left


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _spliced(edit: Edit, text: str, start: int) -> str:
    """Put the replacement in place of the lines from `start`, with the file's own line ends."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = split_lines(text.removeprefix(mark))
    stop = start + len(edit.search)
    end, last = _end(lines[start]) or _end(lines[start - 1]) or "\n", _end(lines[stop - 1])
    new = _with_old_bytes(edit, lines[start:stop])
    if new and not (last and _end(new[-1])):
        new[-1] = new[-1].removesuffix(_end(new[-1])) + last
    new[:-1] = [line if _end(line) else line + end for line in new[:-1]]
    return mark + "".join([*lines[:start], *new, *lines[stop:]])


def _end(line: str) -> str:
    return next(filter(line.endswith, ("\r\n", "\n", "")))


def _with_old_bytes(edit: Edit, old: list[str]) -> list[str]:
    """Lines and words that the model only repeated keep their bytes, which it may not have seen."""
    lines, words = defaultdict(list), defaultdict(list)
    for written, line in zip(edit.search, old, strict=True):
        lines[written].append(line)
        for word in _WORD.findall(line) if written not in edit.replace else ():
            words[masked(word)].append(word)

    def take(known: dict[str, list[str]], key: str) -> str:
        """Several may look alike. They are given out in order, and the last as often as needed."""
        alike = known.get(key, [key])
        return alike.pop(0) if len(alike) > 1 else alike[0]

    def restored(word: re.Match[str]) -> str:
        found = take(words, masked(word[0]))
        return found if word[0] == masked(word[0]) else word[0]  # beside a fragment, it has them

    return [
        take(lines, line) if line in lines else _WORD.sub(restored, line) for line in edit.replace
    ]


def _locate(search: list[str], lines: list[str]) -> int:
    """Find the lines as they are written, or else at any indentation."""
    starts = _matches([line.rstrip() for line in search], lines)
    wanted, lines = [line.strip() for line in search], [line.strip() for line in lines]
    starts = starts or _matches(wanted, lines)
    if len(starts) == 1:
        return starts[0]
    if starts:
        raise _ambiguity(starts)
    known = set(lines)
    stray = next((line for line in wanted if line not in known), None)
    if stray is None:
        raise EditError("SEARCH does not match: its lines do not follow each other in the file")
    close = difflib.get_close_matches(stray[:200], [line[:200] for line in known], n=1)
    hint = f" The nearest is {close[0]!r}." if close else ""
    raise EditError(f"SEARCH does not match: the file has no line {stray[:200]!r}.{hint}")


def _ambiguity(rows: list[int]) -> EditError:
    count = len(rows) if len(rows) < _MOST_PLACES else "many"
    where = ", ".join(str(row + 1) for row in rows[:_MOST_PLACES])
    return EditError(f"SEARCH matches {count} places, at lines {where}. Add text around it.")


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
