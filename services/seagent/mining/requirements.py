"""What a Python project needs to be installed and tested, read from its files and never run."""

import ast
import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from seagent.core.errors import InvalidInputError
from seagent.languages.definitions import parse_python

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
# Only the first of these that exists is taken. The later ones often hold linters too.
_TEST_GROUPS = ("tests", "test", "testing", "dev")
_TEST_FILES = [
    form.format(group)
    for group in _TEST_GROUPS
    for form in (
        *("requirements/{}.txt", "requirements-{}.txt", "requirements_{}.txt"),
        *("{}-requirements.txt", "{}_requirements.txt", "{}/requirements.txt"),
    )
]
# The files and folders that any of this is read from.
PATHS = (
    *(*_PROJECT_FILES, *_LOCKS, "Pipfile.lock", ".python-version"),
    *("requirements.txt", "requirements", *_TEST_FILES),
)

Groups = dict[str, list[Any]]


@dataclass(frozen=True)
class Needs:
    requirements: tuple[str, ...]
    pins: tuple[str, ...]  # from a lock file
    python: str  # a specifier
    is_package: bool


@dataclass
class _Declared:
    name: str
    python: str
    requirements: list[str]
    extras: Groups


def needs_of(contents: Mapping[str, bytes]) -> Needs | None:
    """Return None if it is no Python project."""
    files = {path: data.decode("utf-8-sig", errors="replace") for path, data in contents.items()}
    if not files.keys() & {*_PROJECT_FILES, "requirements.txt", "Pipfile.lock", *_TEST_FILES}:
        return None
    try:
        return _needs(files)
    except (ValueError, configparser.Error, TypeError, AttributeError, LookupError) as error:
        raise InvalidInputError(f"its Python metadata cannot be read: {error}"[:500]) from None


def _needs(files: Mapping[str, str]) -> Needs:
    toml = tomllib.loads(files.get("pyproject.toml", ""))
    sources = [_pyproject(toml), _poetry(toml), _setup_cfg(files), _setup_py(files)]
    name = canonicalize_name(next(filter(None, (each.name for each in sources)), ""))
    groups: Groups = {}
    for declared in (*(each.extras for each in sources), toml.get("dependency-groups", {})):
        for group, items in declared.items():
            groups.setdefault(canonicalize_name(group), []).extend(items)

    wanted: list[Any] = [item for each in sources for item in each.requirements]
    wanted += _listed(files, "requirements.txt")
    wanted += _pipfile(files)
    for group in _TEST_GROUPS:
        paths = [
            path for path in _TEST_FILES if path in files and group in re.split(r"[\W_]", path)
        ]
        if group in groups or paths:
            wanted += [{"include-group": group}, *(i for p in paths for i in _listed(files, p))]
            break
    if is_package := bool(name or "setup.py" in files):
        backend = toml.get("build-system", {}).get("requires", ["setuptools", "wheel"])
        wanted += [*backend, "pip", *["editables"] * bool(re.search("hatch|pdm", str(backend)))]
    requirements = {*_expanded(wanted, name, groups, set()), "pytest"}
    pinned = re.match(r"\s*(3\.\d+)", files.get(".python-version", ""))
    python = f"=={pinned[1]}.*" if pinned else next(filter(None, (s.python for s in sources)), "")
    return Needs(tuple(sorted(requirements)), _pins(files, requirements), python, is_package)


def _expanded(items: Iterable[Any], own: str, groups: Groups, seen: set[str]) -> Iterator[str]:
    """The project's own name stands for its extras: a release of it would hold later fixes."""
    for item in items:
        if isinstance(item, dict):
            names = [item["include-group"]]
        elif not (requirement := _parsed(item)):
            continue
        elif canonicalize_name(requirement.name) == own:
            names = list(requirement.extras)
        else:
            yield str(requirement)
            continue
        for name in set(map(canonicalize_name, names)) - seen:
            seen.add(name)
            yield from _expanded(groups.get(name, ()), own, groups, seen)


def _parsed(line: str) -> Requirement | None:
    with suppress(InvalidRequirement):  # such as an option, or a path
        requirement = Requirement(re.split(r"(^|\s)(#|--hash)", line)[0].strip())
        return None if (requirement.url or "").startswith("file:") else requirement
    return None


def _listed(files: Mapping[str, str], path: str, depth: int = 0) -> Iterator[str]:
    for line in re.sub(r"\\\r?\n", " ", files.get(path, "")).splitlines():
        if (included := re.match(r"\s*(?:-r|--requirement)[\s=]*(\S+)", line)) and depth < 5:
            named = posixpath.normpath(posixpath.join(posixpath.dirname(path), included[1]))
            yield from _listed(files, named, depth + 1)
        else:
            yield line


def _pyproject(toml: dict[str, Any]) -> _Declared:
    project = toml.get("project", {})
    for_uv = toml.get("tool", {}).get("uv", {}).get("dev-dependencies")
    return _Declared(
        project.get("name", ""),
        project.get("requires-python", ""),
        project.get("dependencies", []),
        ({"dev": for_uv} if for_uv else {}) | project.get("optional-dependencies", {}),
    )


def _poetry(toml: dict[str, Any]) -> _Declared:
    """Its own notation for versions is left out, since its lock file pins them."""

    def names(table: dict[str, Any]) -> list[str]:
        terms = {name: each if isinstance(each, dict) else {} for name, each in table.items()}
        return [
            f"{name}[{','.join(each.get('extras', ()))}]"
            for name, each in terms.items()
            if name != "python" and not each.keys() & {"optional", "path"}
        ]

    poetry = toml.get("tool", {}).get("poetry", {})
    tables = {name: each.get("dependencies", {}) for name, each in poetry.get("group", {}).items()}
    tables = {"dev": poetry.get("dev-dependencies", {})} | tables
    own = poetry.get("dependencies", {})
    python = re.sub(r"^\^", ">=", own.get("python", ""))
    groups = {name: names(table) for name, table in tables.items() if table}
    return _Declared(poetry.get("name", ""), python, names(own), groups)


def _setup_cfg(files: Mapping[str, str]) -> _Declared:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(files.get("setup.cfg", ""))
    extras: Mapping[str, str] = dict(config).get("options.extras_require") or {}
    return _Declared(
        config.get("metadata", "name", fallback=""),
        config.get("options", "python_requires", fallback=""),
        config.get("options", "install_requires", fallback="").splitlines(),
        {name: text.splitlines() for name, text in extras.items()},
    )


def _setup_py(files: Mapping[str, str]) -> _Declared:
    """Only literals are seen, and the variables at the top that hold them."""
    module = parse_python(files.get("setup.py", "")) or ast.Module([], [])
    values: dict[str, Any] = {}

    def value(node: ast.expr) -> Any:
        with suppress(ValueError):
            return values.get(node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)
        if isinstance(node, ast.Dict):
            return {
                key and value(key): value(v) for key, v in zip(node.keys, node.values, strict=True)
            }
        return None

    for node in module.body:
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            values[target.id] = value(node.value)
    given = {
        keyword.arg: value(keyword.value)
        for call in ast.walk(module)
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "setup"
        for keyword in call.keywords
    }
    extras = {"tests": given.get("tests_require")} | (given.get("extras_require") or {})
    return _Declared(
        given.get("name") or "",
        given.get("python_requires") or "",
        _lines(given.get("install_requires") or []),
        {name: _lines(items) for name, items in extras.items() if name and items},
    )


def _lines(value: str | Iterable[str]) -> list[str]:
    return value.splitlines() if isinstance(value, str) else list(value)


def _pipfile(files: Mapping[str, str]) -> Iterator[str]:
    lock = json.loads(files.get("Pipfile.lock", "{}"))
    for name, terms in (lock.get("default", {}) | lock.get("develop", {})).items():
        if "version" in terms:
            yield f"{name}{terms['version']}; {terms.get('markers', '')}".removesuffix("; ")


def _pins(files: Mapping[str, str], requirements: Iterable[str]) -> tuple[str, ...]:
    """Return the locked versions of what the tests need, so that no other update means a build."""
    lock = tomllib.loads(next((files[name] for name in _LOCKS if name in files), ""))
    locked: dict[str, list[dict[str, Any]]] = {}
    for package in lock.get("package", ()):
        if not package.get("source", {}).keys() & {
            "editable",
            "virtual",
            "directory",
            "git",
            "path",
        }:
            locked.setdefault(canonicalize_name(package["name"]), []).append(package)
    pending, pins = list(requirements), []
    while pending:
        requirement = _parsed(pending.pop())
        name = canonicalize_name(requirement.name) if requirement else ""
        packages = locked.pop(name, [])
        if len(packages) == 1:  # several are for different Pythons, and the date then decides
            pins.append(f"{name}=={packages[0]['version']}")
        for package in packages:
            extras = package.get("optional-dependencies", {}).values()
            used = [*package.get("dependencies", ()), *(each for e in extras for each in e)]
            pending += [each["name"] if isinstance(each, dict) else each for each in used]
    return tuple(sorted(pins))
