"""Chooses the code that the model sees, within a budget of tokens."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from seagent.llm.prompts import estimate_tokens
from seagent.solvers.tree import as_shown, split_lines
from seagent.v1.localization_pb2 import Locations

_MARGIN_LINES = 5
_HEAD_LINES = 40  # where the imports are


@dataclass(frozen=True)
class Excerpt:
    path: str
    text: str


def choose_code(texts: Mapping[str, str], locations: Locations, tokens: int) -> list[Excerpt]:
    """Spend half of the budget on the best symbols, and the rest on their files, best first."""
    lines = {path: list(map(as_shown, split_lines(text))) for path, text in texts.items()}
    chosen: dict[str, set[int]] = {path: set() for path in lines}
    spent = 0

    def take(path: str, first: int, last: int, budget: int) -> None:
        nonlocal spent
        rows = set(range(max(first, 1) - 1, min(last, len(lines[path])))) - chosen[path]
        cost = estimate_tokens("\n".join([path, *(lines[path][row] for row in rows)]))
        if rows and spent + cost <= budget:
            chosen[path] |= rows
            spent += cost

    def take_symbols(margin: int, budget: int) -> None:
        for ranked in locations.symbols:
            symbol = ranked.symbol
            if symbol.path in lines:
                take(symbol.path, symbol.start_line - margin, symbol.end_line + margin, budget)

    take_symbols(_MARGIN_LINES, tokens // 2)
    for path, file_lines in lines.items():
        take(path, 1, len(file_lines), tokens)
        if chosen[path]:
            take(path, 1, _HEAD_LINES, tokens)
    take_symbols(_HEAD_LINES, tokens)
    return [
        Excerpt(path, "\n".join(_excerpt(lines[path], rows)))
        for path, rows in chosen.items()
        if rows
    ]


def _excerpt(lines: list[str], rows: set[int]) -> Iterator[str]:
    for shown, group in groupby(range(len(lines)), rows.__contains__):
        span = list(group)
        if shown:
            yield from lines[span[0] : span[-1] + 1]
        else:
            yield f"[... lines {span[0] + 1} to {span[-1] + 1} are not shown ...]"
