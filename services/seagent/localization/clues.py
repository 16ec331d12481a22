"""Looks an issue's mentions up in the index, and weighs what each one points at."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from seagent.localization.mentions import Mentions
from seagent.v1 import index_pb2 as pb
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.snapshot_pb2 import Snapshot

# On the scale of a search, whose best file scores about 1.
_PATH_WEIGHT = 0.4
_FRAME_WEIGHT = 0.3
_FRAME_DECAY = 0.7  # for each frame further out
_MODULE_WEIGHT = 0.2
_SYMBOL_WEIGHT = 0.2
_RARE = 3  # a mention that fits more files than this points at none


@dataclass(frozen=True)
class Clue:
    kind: str  # of one kind, further clues about a file count less and less
    reason: str
    weight: float
    path: str
    role: pb.FileRole.ValueType
    symbol: pb.Symbol | None = None


async def find_clues(index: IndexServiceStub, snapshot: Snapshot, mentions: Mentions) -> list[Clue]:
    paths = {*mentions.paths, *(frame.path for frame in mentions.frames)}
    paths.update(map(_module_path, mentions.modules))
    names = {*mentions.names, *(frame.function for frame in mentions.frames)}
    found_files, found_symbols = await asyncio.gather(
        index.FindFiles(pb.FindFilesRequest(snapshot=snapshot, paths=paths)),
        index.FindSymbols(pb.FindSymbolsRequest(snapshot=snapshot, names=names)),
    )
    files: dict[str, list[pb.FoundFile]] = defaultdict(list)
    for file in found_files.files:
        files[file.query].append(file)
    symbols: dict[str, list[pb.FoundSymbol]] = defaultdict(list)
    for symbol in found_symbols.symbols:
        symbols[symbol.query].append(symbol)
    return [
        *_frame_clues(mentions, files, symbols),
        *_path_clues(mentions, files),
        *_symbol_clues(mentions, symbols),
    ]


def _frame_clues(
    mentions: Mentions,
    files: dict[str, list[pb.FoundFile]],
    symbols: dict[str, list[pb.FoundSymbol]],
) -> Iterator[Clue]:
    weight = _FRAME_WEIGHT
    for frame in mentions.frames:
        # A file name alone does not make a frame ours: other packages have a utils.py too.
        ours = [f for f in files[frame.path] if f.shared_components > 1 or "/" not in f.path]
        if len(ours) == 1:
            (file,) = ours
            defined = [s.symbol for s in symbols[frame.function] if s.symbol.path == file.path]
            symbol = defined[0] if len(defined) == 1 else None
            yield Clue("frame", "named in the traceback", weight, file.path, file.role, symbol)
            weight *= _FRAME_DECAY


def _path_clues(mentions: Mentions, files: dict[str, list[pb.FoundFile]]) -> Iterator[Clue]:
    for path in mentions.paths:
        if len(files[path]) <= _RARE:
            for file in files[path]:
                weight = _PATH_WEIGHT / len(files[path])
                yield Clue("path", "its path is in the issue", weight, file.path, file.role)
    for module in mentions.modules:
        whole = [f for f in files[_module_path(module)] if f.shared_components > module.count(".")]
        for file in whole:
            reason = f"the issue names the module {module}"
            yield Clue("module", reason, _MODULE_WEIGHT / len(whole), file.path, file.role)


def _symbol_clues(mentions: Mentions, symbols: dict[str, list[pb.FoundSymbol]]) -> Iterator[Clue]:
    for name in mentions.names:
        found = [symbol for symbol in symbols[name] if symbol.role == pb.FILE_ROLE_SOURCE]
        if len(found) <= _RARE:
            for one in found:
                reason, weight = f"defines {name}, which the issue names", _SYMBOL_WEIGHT
                yield Clue(
                    "symbol", reason, weight / len(found), one.symbol.path, one.role, one.symbol
                )


def _module_path(module: str) -> str:
    return module.replace(".", "/") + ".py"
