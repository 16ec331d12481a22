"""What a Python file binds, and to what.

A Scope maps each name to one of:
  "import a.b"         an imported name, with leading dots if it is relative
  "def a.b"            a function, with the type that it returns if that is known
  "a.b.().c"           the value of an expression, where "()" is a call
  ""                   an unknown value
  {"bases", "members"} a class, whose bases are expressions and whose members are a Scope
Under "*" it lists the modules that it imports * from, or "?" if it defines names at run time.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

from seagent.languages.definitions import parse_python

Scope = dict[str, Any]

CALL = "()"
_OWN = re.compile(r"\b(?:self|cls|obj|new_class|instance)\.(\w+)")
_QUOTED = re.compile(r"""["'](\w+)["']""")
_SET_BY_NAME = re.compile(r"""(?:setattr|add_to_class)\([^()]{0,80}?["'](\w+)["']""")
_MAKES_NAMES = re.compile(r"\b(?:globals|locals|vars)\(\)(?:\[|\.update)|^\s{0,8}exec\(", re.M)


def python_scope(content: bytes, text: str) -> Scope | None:
    """Return None for a file that this Python cannot parse."""
    if not (tree := parse_python(content)):
        return None
    try:
        scope = _Reader(text.split("\n")).scope(tree.body)
    except RecursionError:
        return None
    if _MAKES_NAMES.search(text):
        scope.setdefault("*", []).append("?")
    return scope


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def scope(self, body: list[ast.stmt]) -> Scope:
        scope: Scope = {}
        for node in _statements(body):
            for name, value in self._bindings(node):
                if name == "*":
                    scope.setdefault("*", []).append(value.removeprefix("import ")[:-1])
                elif not scope.get(name) or isinstance(value, dict):
                    scope[name] = value
        return scope

    def _bindings(self, node: ast.AST) -> Iterator[tuple[str, Any]]:
        match node:
            case ast.Import(names):
                for alias in names:
                    target = alias.name if alias.asname else alias.name.partition(".")[0]
                    yield alias.asname or target, f"import {target}"
            case ast.ImportFrom(module, names, level):
                source = "." * level + (f"{module}." if module else "")
                yield from ((a.asname or a.name, f"import {source}{a.name}") for a in names)
            case ast.ClassDef(name):
                yield name, self._class(node)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                is_property = any("property" in _dotted(each) for each in node.decorator_list)
                yield name, f"{'' if is_property else 'def '}{_dotted(node.returns)}"
                if name == "__getattr__":
                    yield from ((word, "") for word in _QUOTED.findall(self._text(node)))
            case ast.AnnAssign(ast.Name(name), annotation):
                yield name, _dotted(annotation)
            case ast.Assign(targets, value):
                for each in targets:
                    yield from _stored(each, _dotted(value))
                    if _dotted(each) == "__slots__":
                        yield from ((word, "") for word in _QUOTED.findall(self._text(node)))
            case ast.For(stored):
                yield from _stored(stored, "")

    def _class(self, node: ast.ClassDef) -> Scope:
        members, text = self.scope(node.body), self._text(node)
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name == "__init__":
                members |= {k: v for k, v in _attributes(method) if not members.get(k)}
        used = dict.fromkeys([*_OWN.findall(text), *_SET_BY_NAME.findall(text)], "")
        # A base such as `Base.from_other(Other)` inherits from each class that it names.
        bases = [
            _dotted(part)
            for base in (*node.bases, *(k.value for k in node.keywords if k.arg == "metaclass"))
            for part in (_parts_of_call(base) if isinstance(base, ast.Call) else [base])
        ]
        return {"bases": [base or "?" for base in bases], "members": used | members}

    def _text(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[node.lineno - 1 : node.end_lineno])


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Return the statements of a scope, from inside its branches and loops too."""
    for node in body:
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for block in ("body", "orelse", "handlers", "finalbody"):
                yield from _statements(getattr(node, block, ()))


def _stored(target: ast.expr, value: str) -> Iterator[tuple[str, str]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple | ast.List):
        yield from ((each.id, "") for each in ast.walk(target) if isinstance(each, ast.Name))


def _attributes(constructor: ast.FunctionDef) -> Iterator[tuple[str, str]]:
    for node in _statements(constructor.body):
        match node:
            case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), annotation):
                yield name, _dotted(annotation)
            case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Call() as value):
                yield name, _dotted(value)


def _parts_of_call(call: ast.Call) -> list[ast.expr]:
    owner = call.func.value if isinstance(call.func, ast.Attribute) else call.func
    return [owner, *call.args]


def _dotted(node: ast.expr | None) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(value, name) if owner := _dotted(value):
            return f"{owner}.{name}"
        case ast.Call(function) if called := _dotted(function):
            return f"{called}.{CALL}"
        case ast.Subscript(generic):
            return _dotted(generic)
        case ast.Constant(str(quoted)) if quoted.isidentifier() and quoted[0].isupper():
            return quoted  # a type that is named before it is defined
    return ""
