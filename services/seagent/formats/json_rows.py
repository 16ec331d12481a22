"""Reads JSONL, a JSON list, an object keyed by id, and the two forms that pandas writes."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from seagent.core.errors import InvalidInputError

Values = Iterator[tuple[str, Any]]  # each with its place in the file

_KEY = b'"instance_id"'
_ID = re.compile(rb'\s*:\s*("[^"\\]*")')


class _Object(dict[str, Any]):
    """A JSON object that remembers the keys which it had more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_json(path: Path, name: str, start: bytes) -> Values:
    # Undecodable bytes get through here, so that _parse can name their line.
    with path.open(encoding=json.detect_encoding(start), errors="surrogateescape") as file:
        try:
            values = _lines(file, name) if _is_jsonl(file) else _document(file, name)
            for place, value in values:
                yield from _of_pandas(value, name) or [(place, value)]
        except UnicodeError:
            raise InvalidInputError(f"{name}: not parquet, JSON, JSONL or CSV") from None


def _is_jsonl(file: TextIO) -> bool:
    """Tell whether either of the first two lines is a row, since the first may be broken."""
    lines = (line for line in iter(file.readline, "") if line.strip())
    first, second = next(lines, ""), next(lines, "")
    file.seek(0)
    if not first:
        return True
    return first.lstrip().startswith("{") and any(map(_is_row, (first, second)))


def _is_row(line: str) -> bool:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and not _is_keyed(value)


def _is_keyed(document: dict[str, Any]) -> bool:
    """Tell whether an object maps instance ids to rows, rather than being a row."""
    if "instance_id" in map(str.lower, document) or {"columns", "data"} <= document.keys():
        return False
    return not document or any(isinstance(value, dict) for value in document.values())


def _lines(file: TextIO, name: str) -> Values:
    for number, line in enumerate(file, 1):
        # Joining files leaves the byte-order mark of each at the start of a line.
        if text := line.lstrip("\ufeff").rstrip():
            yield f"{name}, line {number}", _parse(text, name, number)


def _document(file: TextIO, name: str) -> Values:
    document = _parse(file.read().rstrip(), name, 1)
    if isinstance(document, list):
        yield from ((f"{name}, item {number}", item) for number, item in enumerate(document, 1))
    elif isinstance(document, _Object) and _is_keyed(document):
        for key, row in document.pairs:
            yield (
                f"{name}, key {key!r}",
                {"instance_id": key} | row if isinstance(row, dict) else row,
            )
    else:
        yield name, document


def _of_pandas(table: Any, name: str) -> list[tuple[str, Any]]:
    """Return the rows of a whole table: by columns, as pandas writes by default, or split."""
    if not isinstance(table, dict):
        return []
    columns, data = table.get("columns"), table.get("data")
    if isinstance(columns, list) and isinstance(data, list) and "instance_id" not in table:
        names = list(map(str, columns))
        rows = [
            dict(zip(names, each, strict=False)) if isinstance(each, list) else each
            for each in data
        ]
        return [(f"{name}, row {number}", row) for number, row in enumerate(rows, 1)]
    ids = next((value for key, value in table.items() if key.lower() == "instance_id"), None)
    if not (isinstance(ids, dict) and all(isinstance(each, dict) for each in table.values())):
        return []
    return [
        (f"{name}, row {key}", {c: cells.get(key) for c, cells in table.items()}) for key in ids
    ]


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        text.encode()
        return json.loads(text, object_pairs_hook=_Object)
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        raise InvalidInputError(f"{name}, line {line}: not UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        place = f"{name}, line {first_line + error.lineno - 1}, column {error.colno}"
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        cut_off = error.pos >= len(text) or problem == "Unterminated string"
        hint = ". It looks cut off." if cut_off else ""
        if first_line == 1 and not text[: error.pos].strip():
            hint = ". If it is CSV, its first line must be the header, with instance_id in it."
        raise InvalidInputError(f"{place}: not valid JSON ({problem}){hint}") from None
    except (RecursionError, ValueError):
        raise InvalidInputError(
            f"{name}, line {first_line}: JSON is nested too deeply, or a number is too long"
        ) from None


def only_wanted(line: bytes, is_wanted: Callable[[str], bool]) -> bytes | None:
    """Return a line of JSONL, or only its id if it is not wanted. None if that takes parsing."""
    start = line.find(_KEY)
    found = start >= 0 and _ID.match(line, start + len(_KEY))
    is_whole = line.startswith(b"{") and line.endswith((b"}\n", b"}\r\n", b"}"))
    if not (found and is_whole) or line.find(_KEY, found.end()) >= 0:
        return None
    if is_wanted(found[1][1:-1].decode(errors="replace").strip()):
        return line
    return b"{%b:%b}\n" % (_KEY, found[1])
