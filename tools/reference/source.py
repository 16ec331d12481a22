"""Reads docstrings from the source, since Python discards those of fields."""

from functools import cache
from pathlib import Path

import griffe

from tools.reference.markdown import prose

_SERVICES = Path(__file__).parents[2] / "services"


def definition(thing: object) -> griffe.Object:
    """Return a class or function as its source has it."""
    found: griffe.Object = _module(thing.__module__)[thing.__qualname__]  # type: ignore[attr-defined]
    return found


def description(member: griffe.Object | griffe.Alias) -> str:
    return prose(member.docstring.value) if member.docstring else ""


@cache
def _module(name: str) -> griffe.Module:
    """Parse one file. Loading the whole package would take seconds."""
    path = _SERVICES.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return griffe.visit(name, path, path.read_text(encoding="utf-8"))
