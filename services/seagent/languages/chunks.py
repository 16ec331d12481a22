"""Cuts a file into chunks: one for each definition, and windows for all else.

Each line belongs to one chunk, so a class's chunk holds what its methods leave over.
"""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from seagent.languages import python
from seagent.languages.definitions import Definition, parse_definitions
from seagent.languages.grammars import TEXT
from seagent.v1.index_pb2 import SYMBOL_KIND_BLOCK, SymbolKind

_WINDOW_LINES = 60


@dataclass(slots=True)
class Chunk:
    name: str
    kind: SymbolKind.ValueType
    start_line: int
    end_line: int
    text: bytes  # in the file's own encoding


def source_of(content: bytes) -> bytes:
    """Return a file's lines, each ending with a plain newline. A binary file has none."""
    if not content or content.find(b"\0", 0, 8000) >= 0:  # git's own test
        return b""
    source = content.removeprefix(codecs.BOM_UTF8)
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n")
    return source if source.endswith(b"\n") else source + b"\n"


def definitions_of(language: str, source: bytes) -> list[Definition]:
    if language == TEXT:
        return []
    scanned = python.scan(source) if language == "python" else None
    return list(parse_definitions(language, source)) if scanned is None else scanned


def chunk_file(language: str, content: bytes) -> list[Chunk]:
    """Return a file's chunks in order of their first lines."""
    source = source_of(content)
    return chunks_of(source, definitions_of(language, source))


def chunks_of(source: bytes, definitions: Iterable[Definition]) -> list[Chunk]:
    lines = source.split(b"\n")[:-1]
    chunks: list[Chunk] = []
    enclosing: list[Chunk] = []
    assigned = 0  # lines that have their chunk

    def assign_lines(stop: int) -> None:
        """Add the lines up to `stop` to the innermost definitions that hold them."""
        nonlocal assigned
        while enclosing:
            end = min(enclosing[-1].end_line, stop)
            if end > assigned:
                enclosing[-1].text += b"\n".join(lines[assigned:end]) + b"\n"
                assigned = end
            if enclosing[-1].end_line > stop:
                return
            enclosing.pop()
        chunks.extend(_windows(lines, assigned, stop))
        assigned = max(assigned, stop)

    for found in definitions:
        assign_lines(found.start_line - 1)
        chunks.append(Chunk(found.name, found.kind, found.start_line, found.end_line, b""))
        enclosing.append(chunks[-1])
    assign_lines(len(lines))
    return chunks


def _windows(lines: list[bytes], start: int, stop: int) -> Iterator[Chunk]:
    for first in range(start, stop, _WINDOW_LINES):
        last = min(first + _WINDOW_LINES, stop)
        text = b"\n".join(lines[first:last]) + b"\n"
        if not text.isspace():
            yield Chunk("", SYMBOL_KIND_BLOCK, first + 1, last, text)
