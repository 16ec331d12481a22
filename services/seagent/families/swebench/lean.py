"""Loads single modules of the swebench package, unchanged, and without the rest of it.

`import swebench` takes seconds, since it brings in its whole harness, Modal and Hugging Face's
datasets. Grading needs none of those. The copies have names of their own, so a program that
imports swebench itself gets all of it.
"""

import builtins
import sys
import threading
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_UNUSED = ("datasets",)  # what is imported from these is None

_loading = threading.RLock()


def load(name: str) -> Any:
    """Return a module by its name inside the package, such as "harness.grading"."""
    own_name = f"{__name__}.{name}"
    with _loading:
        if own_name not in sys.modules:
            spec = spec_from_file_location(own_name, _file_of(name))
            assert spec and spec.loader
            module = sys.modules[own_name] = module_from_spec(spec)
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[own_name]
                raise
        return sys.modules[own_name]


def _file_of(name: str) -> Path:
    package = find_spec("swebench")
    assert package and package.origin
    path = Path(package.origin).parent.joinpath(*name.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _import(
    name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
) -> Any:
    if name.startswith("swebench."):
        return load(name.removeprefix("swebench."))
    if name in _UNUSED:
        return SimpleNamespace(**dict.fromkeys(names))
    return builtins.__import__(name, scope, local, names, level)
