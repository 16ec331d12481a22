"""The index and grep say where to look. What is shown is read from the workspace, edits and all."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from pydantic import Field

from seagent.core.words import abridged, plural
from seagent.languages.chunks import Chunk
from seagent.languages.roles import role_of
from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action, ToolError
from seagent.solvers.tools.files import TextFile, read_file
from seagent.solvers.tools.grep import Hit, changed_paths, grep
from seagent.solvers.tools.listings import clipped, numbered
from seagent.v1 import index_pb2 as index

_NAME = re.compile(r"(?:(?:def|class|func|function|fn) )?(\w+(?:(?:\.|::)\w+)*)(?:\(\)?)?")
_DEFINES = r"\b(?:def|class|func|function|fn|struct|enum|trait|interface|type) (?:\(.*?\) )?"
_FILES = 10  # that are read, of each origin
_WITH_CODE, _WITHOUT_CODE, _HITS = 3, 7, 25
_CODE = 6000  # characters, shared by the definitions


@dataclass(frozen=True)
class _Found:
    file: TextFile
    chunk: Chunk

    @property
    def place(self) -> str:
        chunk = self.chunk
        return f"{self.file.path}:{chunk.start_line}-{chunk.end_line} {chunk.name}".rstrip()

    def code(self, characters: int) -> str:
        return numbered(self.file.lines, self.chunk.start_line, self.chunk.end_line, characters)


class Search(Action):
    """Given a name, such as `Parser.parse`, shows its definition and the lines that use it.
    Given other text, shows the lines that hold it and the code that best matches its words.
    """

    query: str = Field(pattern=r"\S", description="Plain text, not a regular expression.")

    async def perform(self, session: ModelSession) -> str:
        query = self.query.strip()[:1000]
        if named := _NAME.fullmatch(query):
            name = named[1].replace("::", ".")
            hits = await grep(session.workspace, name.rpartition(".")[2], "-w")
            found = await _definitions(session, name, hits)
        else:
            hits, found = await grep(session.workspace, query.partition("\n")[0]), []
        if not found and not (named and hits):
            found = await _by_words(session, query)
        return "\n\n".join([*_show_code(found), *_show_hits(hits)]) or "Nothing matches."


async def _definitions(session: ModelSession, name: str, hits: Sequence[Hit]) -> list[_Found]:
    defines = re.compile(rf"{_DEFINES}{name.rpartition('.')[2]}\b")
    paths = sorted((hit.path for hit in hits if defines.search(hit.text)), key=role_of)
    if not session.options.in_place:
        request = index.FindSymbolsRequest(
            snapshot=session.snapshot, folder=session.options.source_folder, names=[name]
        )
        known = await session.stubs.index.FindSymbols(request)
        paths = [each.symbol.path for each in known.symbols] + paths
    chunks = await _chunks_in(session, paths)
    return [each for each in chunks if f".{each.chunk.name}".endswith(f".{name}")]


async def _by_words(session: ModelSession, query: str) -> list[_Found]:
    """Code that the index has not seen comes first, but must hold every word."""
    if not (words := re.findall(r"\w+", query.lower())):
        return []
    if session.options.in_place:
        hits = await grep(session.workspace, max(words, key=len), "-i")
        unseen, ranked = [path for path, _ in Counter(hit.path for hit in hits).most_common()], []
    else:
        unseen, ranked = await changed_paths(session.workspace), await _ranked(session, query)
    whole = [
        each
        for each in await _chunks_in(session, unseen)
        if all(word.encode() in each.chunk.text.lower() for word in words)
    ]
    return list({each.place: each for each in whole + ranked}.values())


async def _ranked(session: ModelSession, query: str) -> list[_Found]:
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
    symbols = [each.symbol for each in matches[: _WITH_CODE + _WITHOUT_CODE]]
    chunks = await _chunks_in(session, (symbol.path for symbol in symbols))
    return [found for symbol in symbols if (found := _as_it_is_now(symbol, chunks))]


def _as_it_is_now(symbol: index.Symbol, chunks: Sequence[_Found]) -> _Found | None:
    """An edit may have moved a definition, or removed it."""
    namesakes = (c for c in chunks if (c.file.path, c.chunk.name) == (symbol.path, symbol.name))
    return min(namesakes, key=lambda c: abs(c.chunk.start_line - symbol.start_line), default=None)


async def _chunks_in(session: ModelSession, paths: Iterable[str]) -> list[_Found]:
    found = []
    for path in list(dict.fromkeys(paths))[:_FILES]:
        with suppress(ToolError):  # deleted, or not text
            file = await read_file(session.workspace, path)
            found += [_Found(file, chunk) for chunk in await file.chunks()]
    return found


def _show_code(found: Sequence[_Found]) -> list[str]:
    best, rest = found[:_WITH_CODE], [each.place for each in found[_WITH_CODE:]]
    parts = [f"{each.place}\n{each.code(_CODE // len(best))}" for each in best]
    return [*parts, f"Also: {abridged(rest, _WITHOUT_CODE)}"] if rest else parts


def _show_hits(hits: Sequence[Hit]) -> list[str]:
    hits = sorted(hits, key=lambda hit: role_of(hit.path))  # source, then tests, then the rest
    lines = [f"It is on {plural(len(hits), 'line')}:"]
    for path, group in groupby(hits[:_HITS], lambda hit: hit.path):
        lines += [path, *(f"{hit.line}\t{clipped(hit.text, 160)}" for hit in group)]
    if rest := Counter(hit.path for hit in hits[_HITS:]):
        counts = [f"{path} ({count})" for path, count in rest.items()]
        lines.append(f"[The rest are in {abridged(counts, _FILES)}. To see them, use grep.]")
    return ["\n".join(lines)] if hits else []
