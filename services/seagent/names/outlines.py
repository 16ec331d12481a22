"""What one file adds to a snapshot's glossary. It depends on the content alone, not the path."""

import json
import re
from typing import NamedTuple

from seagent.languages.chunks import chunk_file, source_of
from seagent.languages.grammars import TEXT
from seagent.names.python import Scope, python_scope
from seagent.names.syntax import WORD, non_code
from seagent.v1.index_pb2 import SYMBOL_KIND_CLASS

FORMAT_VERSION = 2

_PAIR = re.compile(r"\b(?=(\w{1,80})(?:\.|::)(\w{1,80})( = )?)")
_MADE = re.compile(r"\b([a-z_]\w{0,80}) :?= (?:new |\w{1,80}\.)?([A-Z]\w{0,80})\(")
_FILE = re.compile(r"\b\w{1,80}\.(?:py|js|ts|go|rs|java)\b")
_PACKAGE = re.compile(r"^package (\w+)$", re.MULTILINE)
_PARENTS = re.compile(r"\b(?:extends|implements)\b[^{]{0,300}|\b(?:class|struct) \w+ ?:[^{]{0,300}")
_EMBEDDED = re.compile(r"^\s+\*?([\w.]+)\s*$", re.MULTILINE)
_GENERIC = re.compile(r"<[^<>]*>")
_NOT_PARENTS = {"extends", "implements", "class", "struct", "public", "private", "protected"}


class Outline(NamedTuple):
    """The first four fields are words, with spaces between."""

    words: str  # of its code and strings
    prose: str  # its other words: those of comments and docstrings
    # Its usages. The field keeps the name of its column in existing caches.
    #   a.b, a.b=, a=B   it reads a.b, assigns to a.b, or has `a = B(...)`
    #   file=x           it mentions the file x
    #   package=x        it is in the Go package x
    #   import=x         it imports the name x
    #   needs=x          it imports from the top-level package x
    habits: str
    defined: str  # the names in its scope that it does not import
    scope: str  # a Scope, as JSON


def outline_of(language: str, content: bytes) -> Outline:
    text = source_of(content).decode(errors="replace")
    usages = {f"file={name}" for name in _FILE.findall(text)}
    if language == TEXT:
        return Outline(" ".join(set(WORD.findall(text))), "", " ".join(usages), "", "{}")
    code = _without_comments(language, text)
    words = set(WORD.findall(code))
    pairs = {f"{owner}.{name}{stored.strip()}" for owner, name, stored in set(_PAIR.findall(code))}
    usages |= pairs | {pair.removesuffix("=") for pair in pairs}
    usages |= {f"{variable}={kind}" for variable, kind in _MADE.findall(code)}
    usages |= {f"package={name}" for name in _PACKAGE.findall(code)}
    scope = python_scope(content, text) if language == "python" else None
    if scope is None:
        scope = _rough_scope(language, content)
    imports = {n: v for n, v in scope.items() if isinstance(v, str) and v.startswith("import ")}
    usages |= {f"import={name}" for name in imports}
    usages |= {f"needs={value.split()[1].partition('.')[0]}" for value in imports.values()}
    return Outline(
        " ".join(words),
        " ".join(set(WORD.findall(text)) - words),
        " ".join(usages),
        " ".join(scope.keys() - imports.keys()),
        json.dumps(scope, separators=(",", ":")),
    )


def _without_comments(language: str, text: str) -> str:
    return non_code(language).sub(lambda found: " " if found["comment"] else found[0], text)


def _rough_scope(language: str, content: bytes) -> Scope:
    """Assume that a type's members are its methods and every other word in its body."""
    scope: Scope = {"*": ["?"]}  # a file has more at its top level than definitions
    for chunk in chunk_file(language, content):
        *owners, name = chunk.name.split(".")
        if owners and isinstance(owner := scope.setdefault(owners[-1], _type(language)), dict):
            owner["members"][name] = ""
        if chunk.kind == SYMBOL_KIND_CLASS:
            body = _without_comments(language, chunk.text.decode(errors="replace"))
            if not isinstance(scope.get(name), dict):
                scope[name] = _type(language)
            scope[name]["members"] |= dict.fromkeys(WORD.findall(body), "")
            scope[name]["bases"] += _parents(language, name, body)
        elif name and not owners:
            scope.setdefault(name, "")
    return scope


def _type(language: str) -> Scope:
    # Elsewhere a type can get members from anywhere: traits, macros, prototypes.
    return {"members": {} if language in ("go", "java") else {"*": ""}, "bases": []}


def _parents(language: str, name: str, body: str) -> list[str]:
    if language == "go":
        header = body.lstrip().partition("\n")[0]
        return [*_EMBEDDED.findall(body), *["?"] * ("struct" not in header and "{" not in header)]
    header = _GENERIC.sub("", _GENERIC.sub("", body.partition("{")[0]))
    named = re.findall(r"[\w.]+", " ".join(_PARENTS.findall(header)))
    implied = ["?"] * bool("{" not in body or re.search(r"\b(enum|record) ", header))
    return [*(each for each in named if each not in _NOT_PARENTS and each != name), *implied]
