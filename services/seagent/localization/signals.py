"""Measures the candidate files and their symbols. A signal has one value for each."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seagent.localization.clues import Clue, find_clues
from seagent.localization.mentions import find_mentions
from seagent.localization.queries import queries_of, searched_part
from seagent.v1 import index_pb2 as pb
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.localization_pb2 import LocalizeRequest

Floats = NDArray[np.float64]
Signals = dict[str, Floats]

_CANDIDATES = 100
_MAX_NAMED_FILES = 200
_OTHER_SYMBOL_LINES = 8  # a class's lines are mostly its methods', so it counts as a short function


@dataclass(frozen=True)
class Evidence:
    queries: list[str]  # in the order of each file's scores
    files: list[pb.ScoredFile]
    clues: list[Clue]


async def gather_evidence(index: IndexServiceStub, request: LocalizeRequest) -> Evidence:
    issue = searched_part(request.issue)
    mentions = find_mentions(issue)
    clues = await find_clues(index, request.snapshot, request.source_folder, mentions)
    queries = queries_of(issue, mentions, request.method)
    strongest = sorted(clues, key=lambda clue: -clue.strength)
    batches = index.ScoreFiles(
        pb.ScoreFilesRequest(
            snapshot=request.snapshot,
            folder=request.source_folder,
            queries=queries.values(),
            limit=max(request.top, _CANDIDATES),
            paths=list(dict.fromkeys(clue.path for clue in strongest))[:_MAX_NAMED_FILES],
        )
    )
    return Evidence(list(queries), [f async for batch in batches for f in batch.files], clues)


def file_signals(evidence: Evidence) -> Signals:
    files = evidence.files
    roles = np.array([file.role for file in files])
    signals = {
        "is_test": 1.0 * (roles == pb.FILE_ROLE_TEST),
        "is_other": 1.0 * (roles == pb.FILE_ROLE_OTHER),
    }
    source = roles == pb.FILE_ROLE_SOURCE
    for number, name in enumerate(evidence.queries):
        scores = [file.scores[number] for file in files]
        whole = np.array([each.file for each in scores])
        best = np.array([max(each.symbols, default=0) for each in scores])
        signals[name] = _scaled(whole, source)
        signals[f"best_{name}"] = _scaled(best, source)
    numbers = {file.path: number for number, file in enumerate(files)}
    for clue in evidence.clues:
        if clue.path in numbers:
            _credit(signals, clue, numbers[clue.path], len(files))
    if "words" in signals:
        match = signals["words"] + signals["best_words"] + signals["title"]
        signals["imported"] = _imported(files, numbers, match, source)
        signals["tested"] = _imported(files, numbers, match, roles == pb.FILE_ROLE_TEST)
    return signals


def symbol_signals(evidence: Evidence, file_scores: Mapping[int, float]) -> Signals:
    """Measure the symbols of some files, one file after another."""
    files = [evidence.files[number] for number in file_scores]
    sizes = np.array([len(file.names) for file in files])
    starts, ends, kinds = (
        np.array([value for file in files for value in getattr(file, column)])
        for column in ("start_lines", "end_lines", "kinds")
    )
    is_function = kinds == pb.SYMBOL_KIND_FUNCTION
    signals = {
        "file": np.repeat(list(file_scores.values()), sizes),
        "neighbours": np.log(sizes).repeat(sizes),
        "length": np.log1p(np.where(is_function, ends - starts, _OTHER_SYMBOL_LINES)),
    }
    source = np.repeat([file.role == pb.FILE_ROLE_SOURCE for file in files], sizes)
    for number, name in enumerate(evidence.queries):
        columns = (file.scores[number].symbols or [0] * len(file.names) for file in files)
        signals[name] = _scaled(np.array([v for each in columns for v in each]), source)
    firsts = dict(zip((file.path for file in files), np.cumsum(sizes) - sizes, strict=True))
    by_path = {file.path: file for file in files}
    for clue in evidence.clues:
        if clue.path in by_path and (at := symbol_at(by_path[clue.path], clue.line)) is not None:
            _credit(signals, clue, firsts[clue.path] + at, len(kinds))
    return signals


def symbol_at(file: pb.ScoredFile, line: int) -> int | None:
    """Return the innermost symbol that holds a line."""
    for number in reversed(range(bisect_right(file.start_lines, line))):
        if line <= file.end_lines[number]:
            return number
    return None


def _scaled(scores: Floats, source: NDArray[np.bool_]) -> Floats:
    """Make the best source's score 1, since scores grow with the issue's length."""
    best = scores[source].max(initial=0) or scores.max(initial=0) or 1
    return np.minimum(scores / float(best), 1.5)


def _credit(signals: Signals, clue: Clue, at: int, size: int) -> None:
    values = signals.setdefault(clue.signal, np.zeros(size))
    values[at] = max(values[at], clue.strength)


def _imported(
    files: Sequence[pb.ScoredFile],
    numbers: dict[str, int],
    match: Floats,
    voters: NDArray[np.bool_],
) -> Floats:
    """Credit the files that the best matches import. A widely imported file gains less."""
    shares = np.exp(4 * match) * voters
    shares /= shares.sum() or 1
    votes, importers = np.zeros(len(files)), np.zeros(len(files))
    for file, share in zip(files, shares, strict=True):
        imported = [numbers[path] for path in file.imports]
        votes[imported] += share
        importers[imported] += 1
    return votes / np.log2(2 + importers)
