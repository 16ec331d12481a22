"""Cuts a file into chunks: one for each definition, and windows for all else.

Each line belongs to one chunk, so a class's chunk holds what its methods leave over.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from seagent.v1.index_pb2 import SymbolKind

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_WINDOW_LINES = 60
_KINDS = {
    "function_definition": SymbolKind.SYMBOL_KIND_FUNCTION,
    "class_definition": SymbolKind.SYMBOL_KIND_CLASS,
}
# Nodes that can hold definitions. What is nested in a function is part of that function.
_CONTAINERS = {
    *("block", "ERROR", "if_statement", "elif_clause", "else_clause", "with_statement"),
    *("try_statement", "except_clause", "finally_clause"),
}


@dataclass(slots=True)
class Chunk:
    name: str
    kind: SymbolKind.ValueType
    start_line: int
    end_line: int
    text: str = ""


def language_of(path: str) -> str:
    return "python" if path.lower().endswith((".py", ".pyi")) else "text"


def chunk_file(language: str, content: bytes) -> list[Chunk]:
    """Give a file's chunks in order of their first lines. A binary file has none."""
    if b"\0" in content[:8000]:  # git's own test
        return []
    lines = content.decode("utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    chunks = list(_definitions(content)) if language == "python" else []
    owners = [-1] * len(lines)
    for number, chunk in enumerate(chunks):  # a class comes before its methods, which overwrite it
        chunk.end_line = min(chunk.end_line, len(lines))
        owners[chunk.start_line - 1 : chunk.end_line] = [number] * (
            chunk.end_line - chunk.start_line + 1
        )
    for owner, group in groupby(range(len(lines)), owners.__getitem__):
        rows = list(group)
        if owner >= 0:
            chunks[owner].text += "\n".join(lines[rows[0] : rows[-1] + 1]) + "\n"
        else:
            chunks.extend(_windows(lines, rows[0], rows[-1] + 1))
    return sorted(chunks, key=lambda chunk: chunk.start_line)


def _windows(lines: list[str], start: int, stop: int) -> Iterator[Chunk]:
    for first in range(start, stop, _WINDOW_LINES):
        last = min(first + _WINDOW_LINES, stop)
        text = "\n".join(lines[first:last]) + "\n"
        if text.strip():
            yield Chunk("", SymbolKind.SYMBOL_KIND_BLOCK, first + 1, last, text)


def _definitions(content: bytes) -> Iterator[Chunk]:
    from tree_sitter import Parser

    root = Parser(_python()).parse(content).root_node
    pending: list[tuple[Node, str]] = [(node, "") for node in reversed(root.named_children)]
    while pending:
        outer, prefix = pending.pop()
        node = outer.child_by_field_name("definition") or outer  # past any decorators
        name = node.child_by_field_name("name") if node.type in _KINDS else None
        if name:
            qualified = prefix + (name.text or b"").decode(errors="replace")
            yield Chunk(
                qualified, _KINDS[node.type], outer.start_point[0] + 1, outer.end_point[0] + 1
            )
            prefix = f"{qualified}."
        if node.type in _CONTAINERS or node.type == "class_definition":
            pending += [(child, prefix) for child in reversed(node.named_children)]


@cache
def _python() -> "Language":
    import tree_sitter
    import tree_sitter_python

    return tree_sitter.Language(tree_sitter_python.language())
