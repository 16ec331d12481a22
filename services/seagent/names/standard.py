"""Names from Python's standard library, which answers use without importing them."""

import builtins
import importlib
import keyword
import sys
from functools import cache

RESERVED = {*vars(builtins), *keyword.kwlist, *sys.stdlib_module_names, "self", "cls", "this"}
# Only the modules listed here are imported, since importing others can have side effects.
# Common modules, whose names may appear unqualified:
_MODULES = (
    "abc argparse asyncio base64 builtins collections collections.abc concurrent.futures"
    " configparser contextlib contextvars copy csv dataclasses datetime decimal enum fractions"
    " functools heapq http importlib inspect io itertools json logging logging.handlers math"
    " operator os os.path pathlib pickle queue random re secrets shutil string subprocess sys"
    " tempfile textwrap threading time traceback types typing unittest unittest.mock urllib.parse"
    " uuid warnings weakref"
)
_WITH_MEMBERS = ("builtins", "collections", "datetime", "pathlib", "unittest", "unittest.mock")
# Modules whose classes are inspected, to learn what a subclass inherits:
_WITH_BASES = (
    "abc argparse ast builtins collections collections.abc contextlib datetime decimal enum"
    " functools io json logging numbers pathlib threading typing unittest"
)


@cache
def standard_names() -> frozenset[str]:
    names = set[str]()
    for module in map(importlib.import_module, _MODULES.split()):
        public = getattr(module, "__all__", dir(module))
        names.update(public)
        if module.__name__ in _WITH_MEMBERS:
            values = map(vars(module).get, public)
            names.update(*(dir(each) for each in values if isinstance(each, type)))
    return frozenset(name for name in names if not name.startswith("_"))


def standard_class(dotted: str) -> type | None:
    module, _, name = dotted.rpartition(".")
    if module not in _WITH_BASES.split():
        return None
    found = getattr(importlib.import_module(module), name, None)
    kind = getattr(found, "__origin__", found)
    return kind if isinstance(kind, type) else None
