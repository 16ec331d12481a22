"""Reads a parquet, JSON or JSONL file as rows, each with its place in the file.

The content decides the format, because files are often named for another one.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from seagent.core.errors import InvalidInputError

_NO_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


@dataclass(frozen=True)
class Row:
    place: str  # such as "preds.jsonl, line 3"
    fields: dict[str, Any]  # by name in lower case
    folder: Path | None = None  # for a task that is a folder, which has no fields

    def error(self, problem: str) -> InvalidInputError:
        return InvalidInputError(f"{self.place}: {problem}")

    def raw(self, name: str) -> str:
        """Return a text field exactly as it was written, or "" if it is absent or null."""
        value = self.fields.get(name)
        if not isinstance(value, str | None):
            raise self.error(f"{name} must be text, not {_kind(value)}")
        return value or ""

    def text(self, name: str) -> str:
        """Return a field as valid Unicode: JSON can hold half of a surrogate pair."""
        return self.raw(name).encode(errors="replace").decode()

    def data(self, name: str) -> bytes:
        """Return a field's bytes. Python tools write non-UTF-8 ones as U+DC80 to U+DCFF."""
        return _NO_BYTE.sub("\ufffd", self.raw(name)).encode(errors="surrogateescape")

    def structured(self, name: str) -> object:
        """Return a field that datasets hold either as it is or as a string of JSON."""
        value = self.fields.get(name.lower())
        try:
            return json.loads(value) if isinstance(value, str) else value
        except (ValueError, RecursionError):
            raise self.error(f"{name} is text that does not hold JSON") from None

    def required(self, name: str) -> str:
        if value := self.text(name).strip():
            return value
        raise self.error(f"{name} is missing")


class _Object(dict[str, Any]):
    """A JSON object that remembers the keys which it had more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_rows(path: Path, name: str) -> Iterator[Row]:
    """Read the file at `path`, calling it `name` in messages."""
    with path.open("rb") as file:
        start = file.read(4)
    values = _parquet(path, name) if start == b"PAR1" else _json(path, name, start)
    for place, value in values:
        if not isinstance(value, dict):
            raise InvalidInputError(f"{place}: expected an object, not {_kind(value)}")
        yield Row(place, {key.lower(): field for key, field in value.items()})


def _parquet(path: Path, name: str) -> Iterator[tuple[str, Any]]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(256))
            yield from ((f"{name}, row {number}", row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise InvalidInputError(f"{name}: broken parquet file, perhaps cut off: {error}") from None


def _json(path: Path, name: str, start: bytes) -> Iterator[tuple[str, Any]]:
    # Undecodable bytes get through here, so that _parse can name their line.
    with path.open(encoding=json.detect_encoding(start), errors="surrogateescape") as file:
        try:
            yield from _lines(file, name) if _is_jsonl(file) else _document(file, name)
        except UnicodeError:
            raise InvalidInputError(f"{name}: not parquet, JSON or JSONL") from None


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
    if "instance_id" in map(str.lower, document):
        return False
    return not document or any(isinstance(value, dict) for value in document.values())


def _lines(file: TextIO, name: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(file, 1):
        # Joining files leaves the byte-order mark of each at the start of a line.
        if text := line.lstrip("\ufeff").rstrip():
            yield f"{name}, line {number}", _parse(text, name, number)


def _document(file: TextIO, name: str) -> Iterator[tuple[str, Any]]:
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
        raise InvalidInputError(
            f"{place}: not valid JSON ({problem}){'. It looks cut off.' if cut_off else ''}"
        ) from None
    except (RecursionError, ValueError):
        raise InvalidInputError(
            f"{name}, line {first_line}: JSON is nested too deeply, or a number is too long"
        ) from None


def _kind(value: object) -> str:
    kinds = {
        _Object: "an object",
        dict: "an object",
        list: "a list",
        str: "text",
        bool: "true or false",
    }
    return "null" if value is None else kinds.get(type(value), "a number")
