"""Ranks files and symbols: a search for the issue's text, plus what the issue points at."""

from collections import Counter
from collections.abc import Iterable

from seagent.localization.clues import Clue, find_clues
from seagent.localization.mentions import find_mentions
from seagent.v1 import index_pb2 as index
from seagent.v1 import localization_pb2 as pb
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.snapshot_pb2 import Snapshot

_TITLE_WEIGHT = 3
_ROLE_WEIGHTS = {index.FILE_ROLE_TEST: 0.3, index.FILE_ROLE_OTHER: 0.3}
_BLOCK_WEIGHT = 0.5  # most fixes are inside a definition
_CANDIDATES = 100
_MAX_REASONS = 6


async def localize(
    stub: IndexServiceStub, snapshot: Snapshot, issue: str, semantic: bool, top: int
) -> pb.Locations:
    title, _, body = issue.strip().replace("\r\n", "\n").partition("\n")
    search = await stub.SearchIndex(
        index.SearchIndexRequest(
            snapshot=snapshot,
            query=[index.Phrase(text=title, weight=_TITLE_WEIGHT), index.Phrase(text=body)],
            mode=index.SEARCH_MODE_SEMANTIC if semantic else index.SEARCH_MODE_LEXICAL,
            role_weights=[index.RoleWeight(role=r, weight=w) for r, w in _ROLE_WEIGHTS.items()],
            limit=max(top, _CANDIDATES),
        )
    )
    clues = await find_clues(stub, snapshot, find_mentions(f"{title}\n{body}"))
    matched = "close to the issue in meaning" if semantic else "shares words with the issue"
    return _combine(search.files, matched, clues, top)


def _combine(
    matches: Iterable[index.FileMatch], matched: str, clues: list[Clue], top: int
) -> pb.Locations:
    files: dict[str, pb.RankedFile] = {}
    symbols: dict[tuple[str, int], pb.RankedSymbol] = {}

    def credit_symbol(symbol: index.Symbol, score: float, reason: str) -> None:
        key = (symbol.path, symbol.start_line)
        _credit(symbols.setdefault(key, pb.RankedSymbol(symbol=symbol)), score, reason)

    for match in matches:
        files[match.path] = pb.RankedFile(path=match.path, score=match.score, reasons=[matched])
        for hit in match.symbols:
            weight = 1 if hit.symbol.name else _BLOCK_WEIGHT
            credit_symbol(hit.symbol, hit.score * weight, matched)
    earlier: Counter[tuple[str, str]] = Counter()
    for clue in sorted(clues, key=lambda clue: -clue.weight):
        weight = clue.weight * _ROLE_WEIGHTS.get(clue.role, 1)
        file = files.setdefault(clue.path, pb.RankedFile(path=clue.path))
        _credit(file, weight / 2 ** earlier[clue.path, clue.kind], clue.reason)
        earlier[clue.path, clue.kind] += 1
        if clue.symbol:
            credit_symbol(clue.symbol, weight, clue.reason)
    for ranked in symbols.values():
        ranked.score = (ranked.score + files[ranked.symbol.path].score) / 2
    return pb.Locations(
        files=sorted(files.values(), key=lambda file: -file.score)[:top],
        symbols=sorted(symbols.values(), key=lambda symbol: -symbol.score)[:top],
    )


def _credit(ranked: pb.RankedFile | pb.RankedSymbol, score: float, reason: str) -> None:
    ranked.score += score
    if reason not in ranked.reasons and len(ranked.reasons) < _MAX_REASONS:
        ranked.reasons.append(reason)
