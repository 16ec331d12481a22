"""Looks an issue's mentions up in the index, to learn what each one points at."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from seagent.core.messages import grouped
from seagent.localization.mentions import Mentions
from seagent.v1 import index_pb2 as pb
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.snapshot_pb2 import Snapshot

_FRAME_DECAY = 0.85  # for each frame further out
_RARE = 5  # a mention that fits more places than this points at none

Files = dict[str, list[pb.FoundFile]]
Symbols = dict[str, list[pb.FoundSymbol]]


@dataclass(frozen=True)
class Clue:
    signal: str
    reason: str
    strength: float  # up to 1
    path: str
    line: int = 0  # in the symbol that it points at, if any


async def find_clues(
    index: IndexServiceStub, snapshot: Snapshot, folder: str, mentions: Mentions
) -> list[Clue]:
    paths = {*mentions.paths, *(frame.path for frame in mentions.frames), *dict(mentions.lines)}
    names = {*mentions.names, *(frame.function for frame in mentions.frames)}
    found_files, found_symbols = await asyncio.gather(
        index.FindFiles(pb.FindFilesRequest(snapshot=snapshot, folder=folder, paths=paths)),
        index.FindSymbols(pb.FindSymbolsRequest(snapshot=snapshot, folder=folder, names=names)),
    )
    files = grouped(found_files.files, lambda file: file.query)
    symbols = grouped(found_symbols.symbols, lambda symbol: symbol.query)
    return [
        *_frame_clues(mentions, files, symbols),
        *_path_clues(mentions, files),
        *_symbol_clues(mentions, symbols),
    ]


def _frame_clues(mentions: Mentions, files: Files, symbols: Symbols) -> Iterator[Clue]:
    strength = 1.0
    for frame in mentions.frames:
        if path := _surely_ours(files[frame.path]):
            defined = [s.symbol for s in symbols[frame.function] if s.symbol.path == path]
            for line in [symbol.start_line for symbol in defined] or [0]:
                yield Clue("traceback", "named in the traceback", strength, path, line)
            strength *= _FRAME_DECAY


def _path_clues(mentions: Mentions, files: Files) -> Iterator[Clue]:
    for written in mentions.paths:
        if len(files[written]) <= _RARE:
            for file in files[written]:
                strength = 1 / len(files[written])
                yield Clue("named_path", "its path is in the issue", strength, file.path)
    for written, line in mentions.lines:
        if path := _surely_ours(files[written]):
            yield Clue("named_line", f"the issue points at line {line}", 1, path, line)


def _symbol_clues(mentions: Mentions, symbols: Symbols) -> Iterator[Clue]:
    for name in mentions.names:
        found = [each.symbol for each in symbols[name] if each.role == pb.FILE_ROLE_SOURCE]
        if len(found) <= _RARE:
            signal = "named_member" if "." in name else "named_symbol"
            reason = f"defines {name}, which the issue names"
            for symbol in found:
                yield Clue(signal, reason, 1 / len(found), symbol.path, symbol.start_line)


def _surely_ours(files: list[pb.FoundFile]) -> str:
    """A file name alone proves nothing: other packages have a utils.py too."""
    ours = [
        file
        for file in files
        if file.shared_components > 1
        or "/" not in file.path
        or file.query == file.path.rpartition("/")[2]
    ]
    return ours[0].path if len(ours) == 1 else ""
