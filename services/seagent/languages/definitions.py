"""Finds a file's functions and types with tree-sitter, which reads past syntax errors."""

import ast
import gc
import re
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seagent.languages.grammars import GRAMMARS, load
from seagent.v1.index_pb2 import SYMBOL_KIND_CLASS, SYMBOL_KIND_FUNCTION, SymbolKind

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

MAX_NAME = 300

_PARSE_SECONDS = 5  # of CPU, so that a busy machine gives the same index
_READ_BYTES = 1024
_MAX_INDENTS = 200  # the Python grammar crashes the process at about 500 levels
_INDENT = re.compile(rb"^[ \t]+", re.MULTILINE)
# `class EXPORT Name {`, or a line BEGIN_NAMESPACE, would be read as the start of a function.
_STRAY_MACRO = re.compile(
    rb"(\b(?:class|struct) )[A-Z][A-Z\d_]{2,80} (?=(?!final\b)\w{1,80}\s{0,80}(?::|\{|final\b))"
    rb"|^[ \t]{0,80}[A-Z_][A-Z\d_]{4,80}$",
    re.MULTILINE,
)
_RUST_SCOPES = {"impl_item": "type", "mod_item": "name"}
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)(<.*>|\[.*\])", re.DOTALL)


@dataclass(slots=True)
class Definition:
    name: str  # qualified with dots, in every language
    kind: SymbolKind.ValueType
    start_line: int
    end_line: int


def parse_definitions(language: str, source: bytes) -> Iterator[Definition]:
    """Return the definitions in order, each type before its members."""
    grammar = GRAMMARS[language]
    functions, types = grammar.functions.split(), grammar.types.split()
    containers = {"ERROR", *grammar.containers.split(), *types}
    preambles = grammar.preambles.split()
    if language == "python" and len(set(_INDENT.findall(source))) > _MAX_INDENTS:
        return
    if language in ("c", "cpp"):
        source = _STRAY_MACRO.sub(rb"\1", source)
    tree = _parse(language, source)
    pending = list(_children(tree.root_node, "", None, preambles))[::-1] if tree else []
    while pending:
        node, prefix, start = pending.pop()
        is_function = node.type in functions or _holds_function(node)
        is_definition = is_function or (node.type in types and _has_body(node))
        if is_definition and (name := _name(node, source)):
            kind = SYMBOL_KIND_FUNCTION if is_function else SYMBOL_KIND_CLASS
            row, column = node.end_point
            yield Definition((prefix + name)[-MAX_NAME:], kind, start + 1, row + bool(column))
            if is_function or node.type == "type_definition":
                continue
            prefix = f"{prefix}{name}."[-MAX_NAME:]
        elif field := _RUST_SCOPES.get(node.type):
            prefix = f"{prefix}{_plain(node.child_by_field_name(field), source)}."[-MAX_NAME:]
        if node.type in containers:
            pending += list(_children(node, prefix, start, preambles))[::-1]


def parses(language: str, source: str) -> bool:
    """Tell whether a source is free of syntax errors. Return False without a grammar."""
    if language == "python":  # whose grammar lets wrong indentation pass
        return parse_python(source) is not None
    tree = language in GRAMMARS and _parse(language, source.encode())
    return bool(tree and not tree.root_node.has_error)


def syntax_error(language: str, source: bytes) -> str:
    """Say where a source's first syntax error is. Return "" if none is found."""
    if language == "python":
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(source)
        except SyntaxError as error:
            return f"line {error.lineno or 1}: {error.msg}"
        except (ValueError, RecursionError, MemoryError):
            pass
        return ""
    tree = _parse(language, source) if language in GRAMMARS else None
    if not tree or not (node := tree.root_node).has_error:
        return ""
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"line {node.start_point[0] + 1}"


def parse_python(source: str | bytes) -> ast.Module | None:
    gc.disable()  # a tree has no cycles, and looking for some takes as long as parsing
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    finally:
        gc.enable()


def _parse(language: str, source: bytes) -> "Tree | None":
    """Return None if the time runs out. Some broken files take quadratic time.

    The input ends at the deadline. Unlike a progress callback, that also stops the lexer.
    """
    from tree_sitter import Parser

    parser, deadline = Parser(load(language)), time.thread_time() + _PARSE_SECONDS

    def read(at: int, _: object) -> bytes:
        return source[at : at + _READ_BYTES] if time.thread_time() < deadline else b""

    tree = parser.parse(read)
    return tree if time.thread_time() < deadline else None


def _children(
    node: "Node", prefix: str, node_start: int | None, preambles: list[str]
) -> Iterator[tuple["Node", str, int]]:
    """Return each child with the row it starts on, counting the comments right above it."""
    start, below_preamble, taken = 0, -1, -1
    for child in node.named_children:
        row = child.start_point[0]
        opens_node = node.type == "decorated_definition" or row == node.start_point[0]
        if opens_node and node_start is not None:
            start = node_start  # what stands above an `export` or a `template` is this one's too
        elif row > below_preamble or row <= taken:
            start = row
        last, column = child.end_point
        if child.type not in preambles:
            below_preamble, taken = -1, last
            yield child, prefix, start
        elif row > taken:  # else it is a remark at the end of a line of code
            below_preamble = last + bool(column)


def _holds_function(node: "Node") -> bool:
    """Tell whether a JavaScript variable, field or property is like `name = () => {}`."""
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    return value is not None and value.type in _FUNCTION_VALUES


def _has_body(node: "Node") -> bool:
    """Tell C's `struct a {}` from a mere mention of `struct a`."""
    return not node.type.endswith("_specifier") or node.child_by_field_name("body") is not None


def _name(node: "Node", source: bytes) -> str:
    if inner := node.child_by_field_name("declarator"):  # C wraps a name in its type
        while inner.type.endswith("declarator") and inner.named_children:
            inner = inner.child_by_field_name("declarator") or inner.named_children[-1]
        return _plain(inner, source)
    fields = map(node.child_by_field_name, ("name", "property", "key", "left"))
    name = _plain(next(filter(None, fields), None), source).replace(".prototype.", ".")
    receiver = node.child_by_field_name("receiver")
    if receiver and receiver.named_children:
        return f"{_plain(receiver.named_children[0].child_by_field_name('type'), source)}.{name}"
    return name


def _plain(node: "Node | None", source: bytes) -> str:
    start, end = node.byte_range if node else (0, 0)
    text = source[start : min(end, start + MAX_NAME)].decode(errors="replace")
    return " ".join(
        _TYPE_ARGUMENTS.sub("", text).replace("::", ".").strip("*&'\"").split()
    ).removeprefix("mut ")
