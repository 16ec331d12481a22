"""Follows a dotted name through a snapshot's modules, imports and classes."""

import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from seagent.names.glossary import Glossary
from seagent.names.python import CALL, Scope
from seagent.names.standard import standard_class

_MAX_DEPTH = 20  # imports and aliases can go round in circles
_JAVA_OBJECT = {"equals", "hashCode", "toString", "getClass", "class", "clone", "new", "this"}


@dataclass(frozen=True)
class Module:
    path: str  # without .py or /__init__.py


@dataclass(frozen=True)
class Class:
    """A class, or an instance of it."""

    file: str
    name: str
    body: Scope = field(compare=False)
    exact: bool = True  # False for a variable's type, since its value may be of a subclass


@dataclass(frozen=True)
class Function:
    file: str
    returns: str


@dataclass(frozen=True)
class Standard:
    """A class of the standard library."""

    kind: type


# What a name resolves to. None means that it exists, but nothing more is known about it.
Target = Module | Class | Function | Standard | None


def or_subclass(target: Target) -> Target:
    return replace(target, exact=False) if isinstance(target, Class) else target


class Doubt(IntEnum):
    """Which names a module or class may have that its source does not show."""

    NONE = 0
    OURS = 1  # names that are written somewhere in the snapshot
    ANYTHING = 2


class Scopes:
    """`member` and `follow` return every target that a name may have. If they find none, `doubt`
    says whether the name could still exist."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._following: set[tuple[str, str]] = set()
        self.doubt = Doubt.NONE

    def defined(self, name: str) -> list[Target]:
        """Return what any file defines under a name."""
        files = self._glossary.definers(name)[:50]
        return [target for file in files for target in self._bound(file, name)]

    def imported(self, root: str) -> list[Target]:
        path = self._glossary.roots.get(root)
        return [Module(path)] if path else []

    def classes_named(self, name: str) -> list[Target]:
        return [each for each in self.defined(name) if isinstance(each, Class)]

    def modules_named(self, name: str) -> list[Target]:
        files = (
            *self._glossary.endings(f"{name}.py"),
            *self._glossary.endings(f"{name}/__init__.py"),
        )
        return [Module(_module_of(file)) for file in files if file in self._glossary.sources]

    def follow(self, targets: Sequence[Target], parts: Iterable[str]) -> list[Target]:
        for part in parts:
            targets = [found for target in targets for found in self.member(target, part)]
        return list(dict.fromkeys(targets))

    def member(self, target: Target, name: str) -> list[Target]:
        match target:
            case Class() if name == CALL:
                return [target]
            case Function(file, returns) if name == CALL:
                return self._held(file, returns)
            case Module(path) if name != CALL:
                return self._of_module(path, name, set())
            case Class():
                return self._of_class(target, name)
        return [None]

    def _of_module(self, path: str, name: str, seen: set[str]) -> list[Target]:
        files, inner = self._glossary.files, f"{path}/{name}".lstrip("/")
        is_module = inner in self._glossary.folders or any(
            f"{inner}.{suffix}" in files for suffix in ("py", "pyi", "pyx")
        )
        found: list[Target] = [Module(inner)] if is_module else []
        own = (f"{path}{ending}" for ending in ("/__init__.py", ".py", ".pyi", ".pyx"))
        for file in set(filter(files.__contains__, own)) - seen:
            seen.add(file)
            scope = self._glossary.scope(file)
            if name in scope and not (is_module and scope[name] == f"import .{name}"):
                return found + self._bound(file, name)
            for source in scope.get("*", ()):
                if (other := self._module_at(file, source)) is None:
                    self.doubt = max(self.doubt, Doubt.OURS if source == "?" else Doubt.ANYTHING)
                else:
                    found += self._of_module(other, name, seen)
        return found or ([None] if name.startswith("__") else [])

    def _of_class(self, start: Class, name: str) -> list[Target]:
        for each in self.with_ancestors(start):
            if isinstance(each, Class):
                members = each.body["members"]
                if name in members:
                    return self._value(each.file, name, members[name], start)
                if "__getattr__" in members or "__getattribute__" in members:
                    self.doubt = max(self.doubt, Doubt.OURS if start.exact else Doubt.ANYTHING)
                elif "*" in members:
                    self.doubt = max(self.doubt, Doubt.OURS)
            elif isinstance(each, Standard):
                made = getattr(getattr(each.kind, "__init__", None), "__code__", None)
                if hasattr(each.kind, name) or (made and name in made.co_names):
                    return [None]
            else:
                self.doubt = Doubt.ANYTHING
        is_java = start.file.endswith(".java") and name in _JAVA_OBJECT
        return [None] if is_java or hasattr(type, name) else []

    def with_ancestors(self, start: Class) -> Iterator[Target]:
        """Yield a class, and then everything that it inherits from."""
        pending: list[Target] = [start]
        if not start.file.endswith(".py"):  # its methods may stand in other files
            pending += self.classes_named(start.name)
        seen = set()
        while pending:
            if (each := pending.pop(0)) not in seen:
                seen.add(each)
                yield each
                if isinstance(each, Class):
                    for base in each.body["bases"]:
                        pending += self._base(each, base)

    def _base(self, subclass: Class, base: str | Target) -> list[Target]:
        if not isinstance(base, str):
            return [base]
        if not subclass.file.endswith(".py"):
            return self.classes_named(base) or [None]
        found = [each for each in self._evaluate(subclass.file, base) if each != subclass]
        return found or [None]

    def _bound(self, file: str, name: str) -> list[Target]:
        value = self._glossary.scope(file)[name]
        return self._value(file, name, "" if name == "*" else value, None)

    def _value(self, file: str, name: str, value: str | Scope, owner: Class | None) -> list[Target]:
        if isinstance(value, dict):
            return [Class(file, name, value)]
        if not value or (file, name) in self._following or len(self._following) > _MAX_DEPTH:
            return [None]
        if value.startswith("def "):
            return [Function(file, value.removeprefix("def "))]
        self._following.add((file, name))
        if value.startswith("import "):
            found = self._import(file, value.removeprefix("import "))
        elif not owner and name[:1].isupper() and CALL not in value:  # another name for a class
            found = self._evaluate(file, value) or [None]
        else:
            found = self._held(file, value, owner)
        self._following.remove((file, name))
        return found

    def _held(self, file: str, value: str, owner: Class | None = None) -> list[Target]:
        return list(map(or_subclass, self._evaluate(file, value, owner) or [None]))

    def _evaluate(self, file: str, expression: str, owner: Class | None = None) -> list[Target]:
        first, *rest = expression.split(".")
        doubt = self.doubt  # restored below: it describes only the name that was asked for
        start = [owner] if owner and first == "self" else []
        found = self.follow(start or self._of_module(_module_of(file), first, set()), rest)
        self.doubt = doubt
        if not found and first in vars(builtins):
            return _standard(f"builtins.{expression}")
        if found == [None] and isinstance(value := self._glossary.scope(file).get(first), str):
            return _standard(".".join([value.removeprefix("import "), *rest]))
        return found

    def _import(self, file: str, dotted: str) -> list[Target]:
        source, name = dotted[: dotted.rfind(".") + 1], dotted.rpartition(".")[2]
        path = self._module_at(file, source or name)
        if path is None:
            return _standard(dotted)
        if not source:
            return [Module(path)]
        doubt, found = self.doubt, self.member(Module(path), name)
        self.doubt = doubt
        return found or [None]

    def _module_at(self, file: str, dotted: str) -> str | None:
        """Return the path that an import means, or None if it lies outside the snapshot."""
        names = list(filter(None, dotted.split(".")))
        if level := len(dotted) - len(dotted.lstrip(".")):
            return "/".join([*file.split("/")[:-level], *names])
        root = self._glossary.roots.get(names[0])
        return root and "/".join([root, *names[1:]])


def _module_of(file: str) -> str:
    return file.rpartition(".")[0].removesuffix("/__init__")


def _standard(dotted: str) -> list[Target]:
    kind = standard_class(dotted)
    return [Standard(kind) if kind else None]
