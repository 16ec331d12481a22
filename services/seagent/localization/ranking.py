"""Weighs the signals into a ranking of files, and then of the best files' symbols."""

from collections.abc import Iterable, Mapping

import numpy as np

from seagent.core.messages import grouped
from seagent.localization import weights
from seagent.localization.clues import Clue
from seagent.localization.signals import (
    Evidence,
    Floats,
    Signals,
    file_signals,
    symbol_at,
    symbol_signals,
)
from seagent.v1 import localization_pb2 as pb
from seagent.v1.index_pb2 import Symbol

SYMBOL_FILES = 20  # symbols are ranked in this many of the best files
_NOTABLE = 0.6  # a signal is a reason from this share of the best candidate's value
_MAX_REASONS = 4


def rank(evidence: Evidence, top: int) -> pb.Locations:
    if not evidence.files:
        return pb.Locations()
    clues = grouped(evidence.clues, lambda clue: clue.path)
    files = _Ranking(file_signals(evidence), weights.FILE_WEIGHTS, evidence.queries)
    locations = pb.Locations()
    for at in files.order[:top]:
        path = evidence.files[at].path
        locations.files.add(
            path=path, score=np.exp(files.scores[at]), reasons=files.reasons(at, clues[path])
        )
    best = {at: files.scores[at] for at in files.order[:SYMBOL_FILES]}
    symbols = _Ranking(symbol_signals(evidence, best), weights.SYMBOL_WEIGHTS, evidence.queries)
    places = [(at, number) for at in best for number in range(len(evidence.files[at].names))]
    for at in symbols.order[:top]:
        file, number = evidence.files[places[at][0]], places[at][1]
        symbol = Symbol(
            path=file.path,
            name=file.names[number],
            kind=file.kinds[number],
            start_line=file.start_lines[number],
            end_line=file.end_lines[number],
        )
        own = [clue for clue in clues[file.path] if symbol_at(file, clue.line) == number]
        reasons = symbols.reasons(at, own, otherwise="in a likely file")
        locations.symbols.add(symbol=symbol, score=np.exp(symbols.scores[at]), reasons=reasons)
    return locations


class _Ranking:
    def __init__(self, signals: Signals, fitted: Mapping[str, float], queries: list[str]) -> None:
        meaning = weights.HYBRID_WEIGHT if "words" in queries else weights.SEMANTIC_WEIGHT
        self._weights = {"meaning": meaning, **fitted}
        self._gains = {
            name: weight * signals[name]
            for name, weight in self._weights.items()
            if name in signals
        }
        total = np.sum(list(self._gains.values()), axis=0)
        self.scores: Floats = total - np.logaddexp.reduce(total)  # logarithms of shares
        self.order: list[int] = np.argsort(-total, kind="stable").tolist()
        self._notable = {
            name: max(_NOTABLE * gains.max(), 0.1)
            for name, gains in self._gains.items()
            if name in weights.REASONS
        }

    def reasons(
        self, at: int, clues: Iterable[Clue], otherwise: str = "shares words with the issue"
    ) -> list[str]:
        """Return what the issue says outright, and then the signals that count the most."""
        named = sorted(clues, key=lambda c: -c.strength * self._weights.get(c.signal, 0))
        notable = [name for name, least in self._notable.items() if self._gains[name][at] >= least]
        notable.sort(key=lambda name: -self._gains[name][at])
        reasons = [
            *(clue.reason for clue in named if clue.signal in self._weights),
            *(weights.REASONS[name] for name in notable),
        ]
        fallback = otherwise if "words" in self._gains else weights.REASONS["meaning"]
        return list(dict.fromkeys(reasons))[:_MAX_REASONS] or [fallback]
