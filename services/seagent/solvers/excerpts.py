"""Chooses the code that the model sees, within a budget of tokens."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from seagent.llm.prompts import estimate_tokens
from seagent.solvers.tree import as_shown, split_lines
from seagent.v1.index_pb2 import Symbol
from seagent.v1.localization_pb2 import Locations

_MARGIN_LINES = 5
_HEAD_LINES = 40  # where the imports are
_LEAST_SCORE = 0.005
_LEAST_WORTH = 0.2  # a piece's score, over its share of the budget


@dataclass(frozen=True)
class Excerpt:
    path: str
    text: str


def code_by_score(texts: Mapping[str, str], locations: Locations, tokens: int) -> list[Excerpt]:
    """For a fix: take symbols and whole files by their score for each token, while that is high.

    So a sure ranking leaves much of the budget unspent.
    """
    chosen = _Selection(texts)
    symbols = [(each.score, *_span(each.symbol, _MARGIN_LINES)) for each in locations.symbols]
    files = [(each.score, each.path, 1, sys.maxsize) for each in locations.files]

    def worth(piece: tuple[float, str, int, int]) -> float:
        return piece[0] * tokens / chosen.cost(*piece[1:])

    likely = [each for each in symbols + files if each[0] >= _LEAST_SCORE]
    for piece in symbols[:1] + sorted(likely, key=worth, reverse=True):
        if worth(piece) >= _LEAST_WORTH or chosen.is_empty:
            chosen.take(*piece[1:], tokens)
    for path in texts:
        chosen.take_head(path, tokens)
    return chosen.excerpts() or choose_code(texts, locations, tokens)


def choose_code(texts: Mapping[str, str], locations: Locations, tokens: int) -> list[Excerpt]:
    """For a question: spend half of the budget on the best symbols, and the rest on their files."""
    chosen = _Selection(texts)
    for each in locations.symbols:
        chosen.take(*_span(each.symbol, _MARGIN_LINES), tokens // 2)
    for path in texts:
        chosen.take(path, 1, sys.maxsize, tokens)
        chosen.take_head(path, tokens)
    for each in locations.symbols:
        chosen.take(*_span(each.symbol, _HEAD_LINES), tokens)
    return chosen.excerpts()


def _span(symbol: Symbol, margin: int) -> tuple[str, int, int]:
    return symbol.path, symbol.start_line - margin, symbol.end_line + margin


class _Selection:
    """Some lines of some files, and the tokens that they take."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._lines = {path: list(map(as_shown, split_lines(text))) for path, text in texts.items()}
        self._rows: dict[str, set[int]] = {path: set() for path in texts}
        self._spent = 0

    @property
    def is_empty(self) -> bool:
        return not self._spent

    def cost(self, path: str, first: int, last: int) -> int:
        """Count the tokens that these lines would add."""
        rows = self._new_rows(path, first, last)
        return estimate_tokens("\n".join([path, *(self._lines[path][row] for row in rows)]))

    def take(self, path: str, first: int, last: int, budget: int) -> None:
        """Add the lines, if the whole then stays within the budget."""
        rows, cost = self._new_rows(path, first, last), self.cost(path, first, last)
        if rows and self._spent + cost <= budget:
            self._rows[path] |= rows
            self._spent += cost

    def take_head(self, path: str, budget: int) -> None:
        if self._rows[path]:
            self.take(path, 1, _HEAD_LINES, budget)

    def excerpts(self) -> list[Excerpt]:
        return [
            Excerpt(path, "\n".join(_excerpt(self._lines[path], rows)))
            for path, rows in self._rows.items()
            if rows
        ]

    def _new_rows(self, path: str, first: int, last: int) -> set[int]:
        if path not in self._lines:
            return set()
        return set(range(max(first, 1) - 1, min(last, len(self._lines[path])))) - self._rows[path]


def _excerpt(lines: list[str], rows: set[int]) -> Iterator[str]:
    for shown, group in groupby(range(len(lines)), rows.__contains__):
        span = list(group)
        if shown:
            yield from lines[span[0] : span[-1] + 1]
        else:
            yield f"[... lines {span[0] + 1} to {span[-1] + 1} are not shown ...]"
