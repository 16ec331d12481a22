"""Measures the candidate files and their symbols. A signal has one value for each."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seagent.localization.clues import Clue, find_clues
from seagent.localization.mentions import find_mentions
from seagent.localization.queries import queries_of, searched_part
from seagent.v1 import index_pb2 as pb
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.localization_pb2 import LocalizeRequest

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]
Signals = dict[str, Floats]

_CANDIDATES = 100
_MAX_NAMED_FILES = 200
_OTHER_SYMBOL_LINES = 8  # a class's lines are mostly its methods', so it counts as a short function


@dataclass(frozen=True)
class Evidence:
    """Files and symbols are known by their numbers. A file's symbols follow each other."""

    queries: list[str]  # in the order of each file's scores
    files: list[pb.ScoredFile]
    clues: list[Clue]
    words: Sequence[Sequence[str]]  # of each query, if it explains itself

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {file.path: number for number, file in enumerate(self.files)}

    @cached_property
    def sizes(self) -> Numbers:
        return np.array([len(file.names) for file in self.files], np.intp)

    @cached_property
    def first_symbol(self) -> Numbers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def file_of_symbol(self) -> Numbers:
        return np.arange(len(self.files)).repeat(self.sizes)

    @cached_property
    def symbol_scores(self) -> Floats:
        """By query and symbol."""
        scores = np.zeros((len(self.queries), self.sizes.sum()))
        for file, first in zip(self.files, self.first_symbol.tolist(), strict=True):
            for row, each in zip(scores, file.scores, strict=True):
                row[first : first + len(each.symbols)] = each.symbols[:]
        return scores

    @cached_property
    def is_function(self) -> NDArray[np.bool_]:
        return np.equal(self.column("kinds"), pb.SYMBOL_KIND_FUNCTION)

    def column(self, name: str) -> Numbers:
        return np.concatenate([getattr(file, name)[:] for file in self.files])

    def place(self, symbol: int) -> tuple[pb.ScoredFile, int]:
        """Return a symbol's file, and its number there."""
        file = self.file_of_symbol[symbol]
        return self.files[file], int(symbol - self.first_symbol[file])

    def symbol(self, symbol: int) -> pb.Symbol:
        file, at = self.place(symbol)
        return pb.Symbol(
            path=file.path,
            name=file.names[at],
            kind=file.kinds[at],
            start_line=file.start_lines[at],
            end_line=file.end_lines[at],
        )


async def gather_evidence(index: IndexServiceStub, request: LocalizeRequest) -> Evidence:
    issue = searched_part(request.issue)
    mentions = find_mentions(issue)
    clues = await find_clues(index, request.snapshot, request.source_folder, mentions)
    queries = queries_of(issue, mentions, request.method)
    strongest = sorted(clues, key=lambda clue: -clue.strength)
    call = index.ScoreFiles(
        pb.ScoreFilesRequest(
            snapshot=request.snapshot,
            folder=request.source_folder,
            queries=queries.values(),
            limit=max(request.top, _CANDIDATES),
            paths=list(dict.fromkeys(clue.path for clue in strongest))[:_MAX_NAMED_FILES],
        )
    )
    batches = [batch async for batch in call]
    files = [file for batch in batches for file in batch.files]
    words = [each.words for each in batches[0].words] if batches else []
    return Evidence(list(queries), files, clues, words)


def file_signals(evidence: Evidence, symbol_scores: Floats) -> Signals:
    files, numbers = evidence.files, evidence.numbers
    roles = np.array([file.role for file in files])
    signals = {
        "is_test": 1.0 * (roles == pb.FILE_ROLE_TEST),
        "is_other": 1.0 * (roles == pb.FILE_ROLE_OTHER),
        "size": np.log(evidence.sizes),
        "best_symbol": np.maximum.reduceat(symbol_scores, evidence.first_symbol),
    }
    source = roles == pb.FILE_ROLE_SOURCE
    for number, name in enumerate(evidence.queries):
        whole = np.array([file.scores[number].file for file in files])
        best = np.maximum.reduceat(evidence.symbol_scores[number], evidence.first_symbol)
        signals[name] = _scaled(whole, source)
        signals[f"best_{name}"] = _scaled(best, source)
    for clue in evidence.clues:
        if clue.path in numbers:
            _credit(signals, clue, numbers[clue.path], len(files))
    if "words" in signals:
        match = signals["words"] + signals["best_words"] + signals["title"]
        signals["imported"] = _imported(files, numbers, match, source)
        signals["tested"] = _imported(files, numbers, match, roles == pb.FILE_ROLE_TEST)
    return signals


def symbol_signals(evidence: Evidence) -> Signals:
    """Measure each symbol by itself, whatever its file's score."""
    files, sizes = evidence.files, evidence.sizes
    lines = evidence.column("end_lines") - evidence.column("start_lines")
    signals = {"length": np.log1p(np.where(evidence.is_function, lines, _OTHER_SYMBOL_LINES))}
    source = np.repeat([file.role == pb.FILE_ROLE_SOURCE for file in files], sizes)
    for name, scores in zip(evidence.queries, evidence.symbol_scores, strict=True):
        signals[name] = _scaled(scores, source)
    for clue in evidence.clues:
        file = evidence.numbers.get(clue.path)
        if file is not None and (at := symbol_at(files[file], clue.line)) is not None:
            _credit(signals, clue, evidence.first_symbol[file] + at, len(lines))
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
