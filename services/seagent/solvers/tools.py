"""The agent's tools. Each answers in words, its own failures included."""

import shlex

from seagent.core.limits import MIB
from seagent.llm import Call, Tool
from seagent.sdk.workspaces import described
from seagent.solvers.edits import EditError, replaced
from seagent.solvers.replies import Edit
from seagent.solvers.session import ModelSession
from seagent.solvers.tree import to_bytes
from seagent.v1 import index_pb2 as index
from seagent.v1.suggestion_pb2 import Solver

_MAX_FILE_BYTES = 2 * MIB
_MAX_ARGUMENT = 250_000
_TOOLS = {
    "bash": (
        "Runs a command in a new shell, in the task's folder. Background jobs run on.",
        ["command"],
    ),
    "edit": (
        "Replaces whole lines of a file. `search` must match one place. "
        "With an empty `search`, it creates the file.",
        ["path", "search", "replace"],
    ),
    "search": (
        "Finds the definitions that match some words, as they were before any edit.",
        ["query"],
    ),
    "submit": ("Ends the work. Say what was wrong and how you fixed it.", ["explanation"]),
}
TOOLS = [
    Tool(
        name,
        purpose,
        {"type": "object", "properties": {n: {"type": "string"} for n in names}, "required": names},
    )
    for name, (purpose, names) in _TOOLS.items()
]


def offered(options: Solver) -> list[Tool]:
    """Without a repository there is no index to search."""
    return [tool for tool in TOOLS if tool.name != "search" or not options.in_place]


def fault_of(call: Call, tools: list[Tool]) -> str:
    """Say what is wrong with a call, if anything."""
    if call.tool not in (known := [tool.name for tool in tools]):
        return f"There is no tool {call.tool}. The tools are {', '.join(known)}."
    names = _TOOLS[call.tool][1]
    if not all(isinstance(call.arguments.get(name), str) for name in names):
        return f"The arguments of {call.tool} must be a JSON object of strings: {', '.join(names)}."
    if any(len(call.arguments[name]) > _MAX_ARGUMENT for name in names):
        return f"An argument may have {_MAX_ARGUMENT:,} characters at most."
    return ""


async def use(session: ModelSession, call: Call) -> str:
    arguments = [call.arguments[name] for name in _TOOLS[call.tool][1]]
    with session.timed():
        if call.tool == "bash":
            seconds = session.options.command_seconds
            ran = await session.workspace.run(arguments[0], seconds=seconds, keep_background=True)
            return described(ran)
        if call.tool == "edit":
            return await _edit(session, *arguments)
        return await _search(session, *arguments) if call.tool == "search" else "Submitted."


async def _edit(session: ModelSession, path: str, search: str, replace: str) -> str:
    quoted = shlex.quote(path)
    read = await session.workspace.run(f"cat -- {quoted}", most=_MAX_FILE_BYTES)
    if read.exit_code and search.strip():
        return f"Nothing was changed. {described(read)}"
    if read.omitted_bytes or b"\0" in read.output:
        return "Nothing was changed: the file is binary or too large. Use bash."
    text = "" if read.exit_code else read.output.decode(errors="surrogateescape")
    try:
        edited = replaced(Edit(path, _lines(search), _lines(replace)), text)
    except EditError as error:
        return f"Nothing was changed: {error}"
    write = f'mkdir -p -- "$(dirname -- {quoted})" && cat >{quoted}'
    written = await session.workspace.run(write, to_bytes(edited))
    return described(written) if written.exit_code else f"Edited {path}."


async def _search(session: ModelSession, query: str) -> str:
    found = await session.stubs.index.SearchIndex(
        index.SearchIndexRequest(
            snapshot=session.snapshot,
            folder=session.options.source_folder,
            query=[index.Phrase(text=query)],
            role_weights=[
                index.RoleWeight(role=role, weight=0.5)
                for role in (index.FILE_ROLE_TEST, index.FILE_ROLE_OTHER)
            ],
        )
    )
    symbols = [match.symbol for file in found.files for match in file.symbols[:3]]
    return "\n".join(map(place_of, symbols)) or "Nothing matches."


def place_of(symbol: index.Symbol) -> str:
    return f"{symbol.path}:{symbol.start_line}-{symbol.end_line} {symbol.name}".rstrip()


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
