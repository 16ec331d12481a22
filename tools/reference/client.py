"""The page of the Python client, from its signatures and docstrings."""

import inspect
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import griffe
from typer.main import get_command

from seagent import cli, client
from seagent.client import options, results
from tools.reference.markdown import code, fenced, link, table
from tools.reference.source import definition, description

_INTRODUCTION = """\
This page lists the functions and classes of `seagent.client`. [The Python client](../client.md)
shows how to use them. In the signatures, `Source` is a local path, or a name or URL that the server
can resolve."""
_OPTIONS = """\
Methods take these as keyword arguments. Each one does the same as an option of
[`seagent run`](commands.md#seagent-run), and None leaves it unset."""
_BLOCKING = client.Client, client.Workspace, client.Episode, client.Assignment
_WIDTH = 80


def blocks() -> Iterator[str]:
    yield "# Python client reference"
    yield _INTRODUCTION
    yield "## Connecting"
    for function in (client.connect, client.connect_async):
        yield from _function(function.__name__, function)
    for kind in _BLOCKING:
        yield f"## {kind.__name__}"
        yield from _introduction(kind)
        for name, method in _methods(kind).items():
            yield from _function(f"{kind.__name__}.{name}", method, blocking=True)
    yield from _asyncio()
    yield from _options()
    yield "## Results"
    for each in vars(results).values():
        if isinstance(each, type) and is_dataclass(each):
            yield f"### {each.__name__}"
            yield from _introduction(each)
            rows = ([code(f.name), code(str(f.annotation)), description(f)] for f in _fields(each))
            yield table(["Field", "Type", "Description"], rows)


def _asyncio() -> Iterator[str]:
    yield "## Asyncio"
    yield (
        "Each class above has a counterpart for asyncio with the same methods: "
        f"{', '.join(code(f'Async{kind.__name__}') for kind in _BLOCKING)}. "
        "Await each method, or use `async for` if it returns an iterator. `agent_token` stays a "
        "plain function. Only the methods below are new or different."
    )
    for kind in _BLOCKING:
        counterpart = getattr(client, f"Async{kind.__name__}")
        for name, method in _methods(counterpart).items():
            is_context_manager = hasattr(method, "__wrapped__")
            if is_context_manager or not hasattr(kind, name):
                yield from _function(f"{counterpart.__name__}.{name}", method)


def _options() -> Iterator[str]:
    yield "## Options"
    yield _OPTIONS
    app: Any = get_command(cli.app)
    flags = {each.name: each for each in app.commands["run"].params}
    for kind in (options.EpisodeOptions, options.LocalizeOptions, options.RunOptions):
        yield f"### {kind.__name__}"
        yield from _introduction(kind)
        rows = (
            [f.name, str(f.annotation).removesuffix(" | None"), flags[f.name].opts[0]]
            for f in _fields(kind)
        )
        yield table(["Keyword", "Type", "Option"], (list(map(code, row)) for row in rows))


def _introduction(kind: type) -> Iterator[str]:
    source = definition(kind)
    assert isinstance(source, griffe.Class)
    yield description(source)
    if bases := [link(str(base)) for base in source.bases if str(base) != "TypedDict"]:
        yield f"It also has all the members of {' and '.join(bases)}."


def _methods(kind: type) -> dict[str, Any]:
    return {n: m for n, m in vars(kind).items() if inspect.isfunction(m) and not n.startswith("_")}


def _fields(kind: type) -> list[griffe.Attribute]:
    return [m for m in definition(kind).members.values() if isinstance(m, griffe.Attribute)]


def _function(heading: str, function: Any, blocking: bool = False) -> Iterator[str]:
    """Most blocking methods wrap an asynchronous one, which has the signature and docstring."""
    source = definition(inspect.unwrap(function))
    assert isinstance(source, griffe.Function)
    signature = _signature(source)
    if blocking:
        signature = f"def {signature.replace('AsyncIterator', 'Iterator')}"
    else:
        keyword = "async def" if "async" in source.labels else "def"
        signature = "".join(f"@{d.value}\n" for d in source.decorators) + f"{keyword} {signature}"
    yield f"### {heading}"
    yield fenced("python", signature)
    yield description(source)


def _signature(function: griffe.Function) -> str:
    parts: list[str] = []
    for each in function.parameters:
        if each.kind == griffe.ParameterKind.keyword_only and "*" not in parts:
            parts.append("*")
        if each.kind == griffe.ParameterKind.var_keyword:
            parts.append(f"**{each.name}: {each.annotation}")
        elif each.name != "self":
            default = "" if each.default is None else f" = {each.default}"
            parts.append(f"{each.name}: {each.annotation}{default}")
    line = f"{function.name}({', '.join(parts)}) -> {function.returns}"
    lines = "".join(f"    {part},\n" for part in parts)
    return line if len(line) <= _WIDTH else f"{function.name}(\n{lines}) -> {function.returns}"
