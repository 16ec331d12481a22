"""What a Python file imports, and which files that may mean."""

import re
from collections.abc import Iterator

_IMPORT = re.compile(
    rb"^[ \t]*(?:from ([\w.]{1,200}) import (\([^()]*\)|[^\n#]*)|import ([\w.]{1,200}))", re.M
)
_NAME = re.compile(rb"(?:^|[,(])\s*(\w{1,100})")


def imports_of(source: bytes) -> Iterator[bytes]:
    """Return each import as its module, then the names taken from it, with spaces between."""
    for package, names, module in _IMPORT.findall(source):
        yield b" ".join([package or module, *_NAME.findall(names)])


def module_names(path: str) -> list[str]:
    """Return the names that a file goes by, with and without a folder such as src."""
    if not path.endswith(".py"):
        return []
    name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return [name, name.partition(".")[2]] if name.startswith(("src.", "lib.")) else [name]


def imported_modules(path: str, statement: str) -> list[str]:
    """Return the absolute names of the modules that one of `imports_of` may load."""
    module, *names = statement.split()
    if levels := len(module) - len(module.lstrip(".")):
        module = ".".join(filter(None, [*path.split("/")[:-levels], module[levels:]]))
    return [module, *(f"{module}.{name}" for name in names)]
