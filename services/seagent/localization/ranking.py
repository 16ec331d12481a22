"""Weighs the signals into a ranking of the candidate files, and one of their symbols."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seagent.localization import weights
from seagent.localization.signals import (
    Evidence,
    Floats,
    Numbers,
    Signals,
    file_signals,
    symbol_signals,
)


@dataclass(frozen=True)
class Weighed:
    weights: Mapping[str, float]
    gains: Signals
    scores: Floats  # in a Ranking, logarithms of shares

    @cached_property
    def order(self) -> Numbers:
        return np.argsort(-self.scores, kind="stable")


@dataclass(frozen=True)
class Ranking:
    evidence: Evidence
    files: Weighed
    symbols: Weighed

    def symbols_in(self, file: int) -> Numbers:
        """Return a file's symbols, best first."""
        order = self.symbols.order
        return order[np.equal(self.evidence.file_of_symbol[order], file)]


def rank(evidence: Evidence, meaning: float | None = None) -> Ranking:
    """A file gains from its best symbol. Its symbols then divide its share among them."""
    if meaning is None:
        meaning = weights.HYBRID_WEIGHT if "words" in evidence.queries else weights.SEMANTIC_WEIGHT
    symbols = _weigh(symbol_signals(evidence), {"meaning": meaning, **weights.SYMBOL_WEIGHTS})
    of_files = file_signals(evidence, symbols.scores)
    files = _weigh(of_files, {"meaning": meaning, **weights.FILE_WEIGHTS})
    shares = files.scores - np.logaddexp.reduce(files.scores)
    shifts = shares - np.logaddexp.reduceat(symbols.scores, evidence.first_symbol)
    return Ranking(
        evidence,
        replace(files, scores=shares),
        replace(symbols, scores=symbols.scores + shifts[evidence.file_of_symbol]),
    )


def _weigh(signals: Signals, fitted: Mapping[str, float]) -> Weighed:
    gains = {name: weight * signals[name] for name, weight in fitted.items() if name in signals}
    return Weighed(fitted, gains, np.sum(list(gains.values()), axis=0))
