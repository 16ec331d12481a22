"""The index and grep say where to look. What is shown is read from the workspace, edits and all."""

import re
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import Field

from seagent.languages.chunks import Chunk
from seagent.languages.roles import role_of
from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action, ToolError
from seagent.solvers.tools.files import TextFile, read_file
from seagent.solvers.tools.findings import WITH_CODE, WITHOUT_CODE, Finding, worded
from seagent.solvers.tools.grep import Hit, changed_paths, grep
from seagent.v1 import index_pb2 as index

_NAME = re.compile(r"(?:(?:def|class|func|function|fn) )?(\w+(?:(?:\.|::)\w+)*)(?:\(\)?)?")
# A method such as a constructor is used by its class's name.
_IMPLICIT = re.compile(r"\.(__\w+__|constructor)$")
_DEFINES = r"\b(?:def|class|func|function|fn|struct|enum|trait|interface|type) (?:\(.*?\) )?"
_FILES = 10  # that are read, of each origin
_MARGIN_LINES = 8


class Search(Action):
    """Given a name, such as `Parser.parse`, shows its definition and the lines that use it.
    Given other text, shows the lines that hold it and the code that best matches its words.
    """

    query: str = Field(pattern=r"\S", description="Plain text, not a regular expression.")

    async def perform(self, session: ModelSession) -> str:
        query = self.query.strip()[:1000]
        hits: list[Hit] = []
        if named := _NAME.fullmatch(query):
            name = named[1].replace("::", ".")
            word = _IMPLICIT.sub("", name).rpartition(".")[2]
            hits = await grep(session.workspace, word, "-w")
            if hits and (defined := await _definitions(session, name, word, hits)):
                return worded(defined, hits)
        hits = hits or await grep(session.workspace, query.partition("\n")[0])
        exact, similar = await _around(session, hits), await _by_words(session, query)
        if exact or (named and not hits):  # that is the answer, and more code would bury it
            return worded(exact, hits, similar)
        return worded(similar, hits)


async def _definitions(
    session: ModelSession, name: str, word: str, hits: Sequence[Hit]
) -> list[Finding]:
    defines = re.compile(rf"{_DEFINES}{word}\b")
    paths = sorted((hit.path for hit in hits if defines.search(hit.text)), key=role_of)
    if not session.options.in_place:
        request = index.FindSymbolsRequest(
            snapshot=session.snapshot, folder=session.options.source_folder, names=[name]
        )
        known = await session.stubs.index.FindSymbols(request)
        paths = [each.symbol.path for each in known.symbols] + paths
    return await _chunks(session, paths, lambda chunk: f".{chunk.name}".endswith(f".{name}"))


async def _around(session: ModelSession, hits: Sequence[Hit]) -> list[Finding]:
    """If only a few lines of source match, the model would ask for their surroundings next."""
    few = [hit for hit in hits if role_of(hit.path) == index.FILE_ROLE_SOURCE]
    found: list[Finding] = []
    async for file in _files(session, [hit.path for hit in few] if len(few) <= WITH_CODE else []):
        for hit in few:
            if hit.path == file.path and not any(each.holds(hit) for each in found):
                first, last = max(hit.line - _MARGIN_LINES, 1), hit.line + _MARGIN_LINES
                found.append(Finding(file, "", first, min(last, len(file.lines))))
    return found


async def _by_words(session: ModelSession, query: str) -> list[Finding]:
    """Code that the index has not seen comes first, but must hold every word."""
    if not (words := re.findall(r"\w\w+", query.lower())):
        return []
    if session.options.in_place:
        hits = await grep(session.workspace, max(words, key=len), "-i")
        unseen, ranked = [path for path, _ in Counter(hit.path for hit in hits).most_common()], []
    else:
        unseen, ranked = await changed_paths(session.workspace), await _ranked(session, query)
    whole = await _chunks(
        session, unseen, lambda chunk: all(word.encode() in chunk.text.lower() for word in words)
    )
    whole.sort(key=lambda each: each.last - each.first)  # a long one may hold them by chance
    return list({each.place: replace(each, words=words) for each in whole + ranked}.values())


async def _ranked(session: ModelSession, query: str) -> list[Finding]:
    request = index.SearchIndexRequest(
        snapshot=session.snapshot,
        folder=session.options.source_folder,
        query=[index.Phrase(text=query)],
        role_weights=[
            index.RoleWeight(role=role, weight=0.5)
            for role in (index.FILE_ROLE_TEST, index.FILE_ROLE_OTHER)
        ],
    )
    files = (await session.stubs.index.SearchIndex(request)).files
    matches = sorted((each for file in files for each in file.symbols), key=lambda m: -m.score)
    symbols = [each.symbol for each in matches[: WITH_CODE + WITHOUT_CODE]]
    chunks = await _chunks(session, (symbol.path for symbol in symbols), lambda _: True)
    return [found for symbol in symbols if (found := _as_it_is_now(symbol, chunks))]


def _as_it_is_now(symbol: index.Symbol, chunks: Sequence[Finding]) -> Finding | None:
    """An edit may have moved a definition, or removed it."""
    namesakes = (c for c in chunks if (c.file.path, c.name) == (symbol.path, symbol.name))
    return min(namesakes, key=lambda each: abs(each.first - symbol.start_line), default=None)


async def _chunks(
    session: ModelSession, paths: Iterable[str], is_wanted: Callable[[Chunk], bool]
) -> list[Finding]:
    return [
        Finding(file, chunk.name, chunk.start_line, chunk.end_line)
        async for file in _files(session, paths)
        for chunk in filter(is_wanted, await file.chunks())
    ]


async def _files(session: ModelSession, paths: Iterable[str]) -> AsyncIterator[TextFile]:
    for path in list(dict.fromkeys(paths))[:_FILES]:
        with suppress(ToolError):  # deleted, or not text
            yield await read_file(session.workspace, path)
