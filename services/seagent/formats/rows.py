"""Reads a file of any format that datasets come in as rows, each with its place in the file.

The content decides the format, because files are often named for another one.
"""

import gzip
import json
import lzma
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import IO, Any

from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_uploadable
from seagent.core.messages import file_pieces
from seagent.formats import tables
from seagent.formats.json_rows import read_json
from seagent.formats.lists import names_in
from seagent.formats.selection import Selection

_COMPRESSED: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}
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

    def names(self, name: str) -> object:
        """Return a list of names, which a dataset may hold as text."""
        value = self.fields.get(name.lower())
        try:
            return names_in(value) if isinstance(value, str) else value
        except ValueError as error:
            raise self.error(f"{name} is {error}") from None

    def required(self, name: str) -> str:
        if value := self.text(name).strip():
            return value
        raise self.error(f"{name} is missing")


def read_rows(path: Path, name: str, selection: Selection | None = None) -> Iterator[Row]:
    """Read the file at `path`, calling it `name` in messages. Skip what cannot be selected."""

    def wants(instance_id: object) -> bool:
        """A row without an id is left for its reader to refuse."""
        is_id = isinstance(instance_id, str) and instance_id.strip()
        return not (selection and is_id) or selection.may_keep(str(instance_id).strip())

    with path.open("rb") as file:
        start = file.read(4)
    if opener := _COMPRESSED.get(start[:2]):
        with tempfile.NamedTemporaryFile() as plain:
            _decompress(opener(path), plain, name)
            yield from read_rows(Path(plain.name), name, selection)
    elif start in tables.COLUMNAR:
        yield from starmap(_row, tables.read_columnar(path, name, start, wants))
    else:
        read = tables.read_csv if tables.is_csv(path, start) else read_json
        rows = starmap(_row, read(path, name, start))
        yield from (row for row in rows if wants(row.fields.get("instance_id")))


def _row(place: str, value: object) -> Row:
    if not isinstance(value, dict):
        raise InvalidInputError(f"{place}: expected an object, not {_kind(value)}")
    return Row(place, {key.lower(): field for key, field in value.items()})


def _decompress(source: Any, target: IO[bytes], name: str) -> None:
    try:
        with source:
            for piece in file_pieces(source):
                target.write(piece)
                require_uploadable(f"{name}, unpacked,", target.tell())
    except (gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError) as error:
        raise InvalidInputError(
            f"{name}: broken compressed file, perhaps cut off: {error}"
        ) from None
    target.flush()
    with Path(target.name).open("rb") as file:
        if file.read(2) in _COMPRESSED:
            raise InvalidInputError(f"{name} is compressed twice")


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
    named = (name for kind, name in kinds.items() if isinstance(value, kind))
    return "null" if value is None else next(named, "a number")
