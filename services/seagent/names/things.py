"""What a name can stand for."""

from dataclasses import dataclass, field, replace

from seagent.names.python import Scope


@dataclass(frozen=True)
class Module:
    path: str  # without .py or /__init__.py


@dataclass(frozen=True)
class Class:
    """A class, or an instance of it."""

    file: str
    name: str
    body: Scope = field(compare=False)
    exact: bool = True  # else it is what something is said to hold, and may be a subclass


@dataclass(frozen=True)
class Function:
    file: str
    returns: str


@dataclass(frozen=True)
class Standard:
    """A class of the standard library."""

    kind: type


# None is something that is there, but that nothing more is known of.
Thing = Module | Class | Function | Standard | None


def loosened(thing: Thing) -> Thing:
    return replace(thing, exact=False) if isinstance(thing, Class) else thing
