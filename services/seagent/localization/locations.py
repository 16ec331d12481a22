"""Turns a ranking into the response: the best files and symbols, each with its reasons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from seagent.core.messages import grouped
from seagent.localization.clues import Clue
from seagent.localization.ranking import Ranking, Weighed
from seagent.localization.reranking import Choice
from seagent.localization.signals import symbol_at
from seagent.v1 import localization_pb2 as pb

_NOTABLE = 0.6  # a signal is a reason from this share of the best candidate's value
_MAX_REASONS = 4
_MAX_WORDS = 4
_CHOSEN = "chosen by the model"
# A name in braces stands for the words that match in that query.
_TEXT = "its text has {words}"
_MEANING = "close to the issue in meaning"
_OF_FILES = {
    **dict.fromkeys(["title", "opening", "best_identifiers"], _TEXT),
    **dict.fromkeys(["best_names", "title_names"], "defines names with {names}"),
    "path": "its path has {path}",
    "history": "changed by commits like the issue",
    "imported": "imported by the best matches",
    "tested": "imported by matching tests",
    "meaning": _MEANING,
}
_OF_SYMBOLS = {
    **dict.fromkeys(["words", "title", "backticks"], _TEXT),
    **dict.fromkeys(["names", "title_names"], "its name has {names}"),
    "meaning": _MEANING,
}


def locations_of(ranking: Ranking, choice: Choice, top: int) -> pb.Locations:
    evidence, locations = ranking.evidence, pb.Locations()
    clues = grouped(evidence.clues, lambda clue: clue.path)

    def matched(bits: Iterable[int]) -> dict[str, str]:
        return dict(zip(evidence.queries, map(_named, evidence.words, bits), strict=True))

    reasons = _Reasons(ranking.files, choice.files, _OF_FILES)
    for at, score in _best(ranking.files, choice.files, top):
        file = evidence.files[at]
        words = matched(each.file_words for each in file.scores)
        why = reasons.of(at, clues[file.path], words) or ["a weak match"]
        locations.files.add(path=file.path, score=score, reasons=why)
    reasons = _Reasons(ranking.symbols, choice.symbols, _OF_SYMBOLS)
    for at, score in _best(ranking.symbols, choice.symbols, top):
        file, number = evidence.place(at)
        words = matched(s.symbol_words[number] if s.symbol_words else 0 for s in file.scores)
        own = [clue for clue in clues[file.path] if symbol_at(file, clue.line) == number]
        why = reasons.of(at, own, words) or ["in a likely file"]
        locations.symbols.add(symbol=evidence.symbol(at), score=score, reasons=why)
    return locations


def _best(weighed: Weighed, chosen: Sequence[int], top: int) -> Iterator[tuple[int, float]]:
    """Put the chosen first. Each place keeps its score, so that scores still descend."""
    order = weighed.order[:top].tolist()
    return zip(dict.fromkeys([*chosen, *order]), np.exp(weighed.scores[order]), strict=False)


class _Reasons:
    def __init__(self, weighed: Weighed, chosen: Sequence[int], wordings: dict[str, str]) -> None:
        self._weights, self._gains = weighed.weights, weighed.gains
        self._chosen, self._wordings = chosen, wordings
        self._notable = {
            name: max(_NOTABLE * gains.max(), 0.1)
            for name, gains in self._gains.items()
            if name in wordings
        }

    def of(self, at: int, clues: Iterable[Clue], words: Mapping[str, str]) -> list[str]:
        """Return what the issue says outright, and then the signals that count the most."""
        named = sorted(clues, key=lambda c: -c.strength * self._weights.get(c.signal, 0))
        notable = [name for name, least in self._notable.items() if self._gains[name][at] >= least]
        notable.sort(key=lambda name: -self._gains[name][at])
        reasons = [
            *(clue.reason for clue in named if clue.signal in self._weights),
            *(self._wordings[name].format_map(words) for name in notable),
        ]
        reasons = reasons or [_TEXT.format_map(words) if "words" in words else _MEANING]
        # A reason ends in a space if it has no word to name.
        said = [reason for reason in dict.fromkeys(reasons) if not reason.endswith(" ")]
        return [_CHOSEN] * (at in self._chosen) + said[:_MAX_REASONS]


def _named(words: Sequence[str], bits: int) -> str:
    """List the best of the words that the bits stand for. An identifier speaks for its parts."""
    held = [word for number, word in enumerate(words) if bits >> number & 1][: 3 * _MAX_WORDS]
    wholes = [word.lower() for word in held]
    kept = [word for word in held if sum(word.lower() in whole for whole in wholes) == 1]
    return ", ".join((kept or held)[:_MAX_WORDS])
