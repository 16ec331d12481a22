"""Copies functions out of an installed package, with all that they use, into one module."""

import ast
import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any


def excerpt(functions: Iterable[Callable[..., Any]], supplied: Collection[str] = ()) -> str:
    """Return source that imports only the standard library, and leaves out the `supplied` names.

    It has no annotations, which would keep older Pythons from running it.
    """
    taken: dict[str, str] = {}

    def take(module: str, name: str) -> None:
        if name in supplied or name not in vars(sys.modules[module]):
            return
        node = _top_level(module)[name]
        if isinstance(node, ast.ImportFrom) and not _is_standard(node.module or ""):
            take(node.module or "", name)
            return
        source = ast.unparse(node)
        if name in taken:
            assert taken[name] == source, f"two modules define {name}"
            return
        taken[name] = source
        for used in ast.walk(node):
            if isinstance(used, ast.Name):
                take(module, used.id)
        taken[name] = taken.pop(name)  # it goes after what it uses

    for function in functions:
        take(function.__module__, function.__name__)
    return "\n\n".join(dict.fromkeys(taken.values())) + "\n"


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


@cache
def _top_level(module: str) -> dict[str, ast.stmt]:
    """Return the statement that binds each of a module's names."""
    found: dict[str, ast.stmt] = {}
    for node in _Unannotated().visit(ast.parse(inspect.getsource(sys.modules[module]))).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found[name] = node
            case ast.Assign(targets=[target]):
                found |= {each.id: node for each in ast.walk(target) if isinstance(each, ast.Name)}
            case ast.Import(names=names):
                found |= {each.asname or each.name: ast.Import([each]) for each in names}
            case ast.ImportFrom(module=origin, names=names):
                found |= {e.asname or e.name: ast.ImportFrom(origin, [e], 0) for e in names}
    return found


class _Unannotated(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)
