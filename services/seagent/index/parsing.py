"""Turns a blob into the columns that the index is made of.

Columns join end to end: a chunk's into a file's, and files' into a snapshot's. Versions of a file
share most of their text, so the columns of recent chunks and top-level definitions are remembered.
"""

import hashlib
import struct
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seagent.index.terms import term_of, terms_of
from seagent.languages import python
from seagent.languages.chunks import Chunk, chunks_of, definitions_of, source_of
from seagent.languages.imports import imports_of

_FIELDS = ("start_line", "end_line", "kind", "name_id", "length", "words", "name_words")
CHUNK = np.dtype([("text_id", "<i8"), *((name, "<u4") for name in _FIELDS)])
_CHUNK = struct.Struct(f"<q{len(_FIELDS)}I")
_MAX_REMEMBERED_BYTES = 200 * 2**20
_ENTRY_BYTES = 500  # what Python adds to each


class Columns(NamedTuple):
    chunks: bytes  # of CHUNK, whose last two fields count its entries in the columns so named
    names: bytes  # a line for each chunk
    words: bytes  # 32-bit terms
    counts: bytes  # 16 bits for each of those
    name_words: bytes
    imports: bytes  # a line for each


_EMPTY = Columns(*[b""] * len(Columns._fields))


def join(parts: Iterable[Columns]) -> Columns:
    return Columns._make(map(b"".join, zip(_EMPTY, *parts, strict=True)))


def searchable_text(chunk: Chunk) -> bytes:
    """Return what is indexed for a chunk. The path is left out, so that a move costs nothing."""
    return b"%b\n%b" % (chunk.name.encode(), chunk.text)


def text_id(text: bytes) -> int:
    return int.from_bytes(hashlib.sha256(text).digest()[:8]) >> 1


class Parser:
    def __init__(self) -> None:
        self._parts: dict[int, tuple[Columns, int]] = {}  # by hash, with their numbers of lines
        self._chunks: dict[int, tuple[Columns, tuple[int, ...]]] = {}  # by text id
        self._remembered = 0

    def parse(self, language: str, content: bytes) -> Columns:
        if self._remembered > _MAX_REMEMBERED_BYTES:
            self._parts, self._chunks, self._remembered = {}, {}, 0
        source = source_of(content)
        if language == "python" and (columns := self._by_parts(source)):
            return columns
        return self._columns(chunks_of(source, definitions_of(language, source)))

    def _by_parts(self, source: bytes) -> Columns | None:
        parts = []
        for text in python.cut(source):
            if not (part := self._parts.get(hash(text))):
                if (definitions := python.scan(text)) is None:
                    return None
                part = self._columns(chunks_of(text, definitions)), text.count(b"\n")
                self._parts[hash(text)] = part
                self._remembered += _size(part[0])
            parts.append(part)
        return _one_below_another(parts)

    def _columns(self, chunks: list[Chunk]) -> Columns:
        records, parts = [], []
        for chunk in chunks:
            text = searchable_text(chunk)
            key = text_id(text)
            if not (known := self._chunks.get(key)):
                known = self._chunks[key] = _analysed(chunk, text)
                self._remembered += _size(known[0])
            records.append(
                _CHUNK.pack(key, chunk.start_line, chunk.end_line, chunk.kind, *known[1])
            )
            parts.append(known[0])
        return Columns(b"".join(records), *(parts[0] if len(parts) == 1 else join(parts))[1:])


def _analysed(chunk: Chunk, text: bytes) -> tuple[Columns, tuple[int, ...]]:
    """Return a chunk's columns, and the fields of its record that depend on its text alone."""
    name, terms = chunk.name.encode(), terms_of(text)
    words, counts = _counted(terms)
    name_words = set(terms_of(name).tolist())
    columns = Columns(
        b"",
        name + b"\n",
        words.tobytes(),
        counts.tobytes(),
        array("I", name_words).tobytes(),
        b"" if name else b"".join(each + b"\n" for each in imports_of(chunk.text)),
    )
    name_id = term_of(chunk.name.rpartition(".")[2])
    return columns, (name_id, len(terms), len(words), len(name_words))


def _counted(terms: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """Like np.unique with counts, at a third of its cost on short arrays."""
    ordered, edges = terms.copy(), np.empty(len(terms) + 1, bool)
    ordered.sort()
    edges[0] = edges[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], edges[1:-1])
    (at,) = edges.nonzero()
    return ordered[at[:-1]], np.minimum(at[1:] - at[:-1], 0xFFFF).astype("<u2")


def _one_below_another(parts: Sequence[tuple[Columns, int]]) -> Columns:
    each, heights = zip(*parts, strict=True)
    joined = join(each)
    chunks = np.frombuffer(joined.chunks, CHUNK).copy()
    above = np.cumsum([0, *heights[:-1]], dtype=np.uint32)
    shift = above.repeat([len(part.chunks) // CHUNK.itemsize for part in each])
    chunks["start_line"] += shift
    chunks["end_line"] += shift
    return joined._replace(chunks=chunks.tobytes())


def _size(columns: Columns) -> int:
    return sum(map(len, columns)) + _ENTRY_BYTES
