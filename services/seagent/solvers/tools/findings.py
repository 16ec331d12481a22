"""Words what a search has found: the best code in full, and then the other places."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from seagent.core.words import abridged, plural
from seagent.languages.roles import role_of
from seagent.solvers.tools.files import TextFile
from seagent.solvers.tools.grep import Hit
from seagent.solvers.tools.listings import clipped, left_out, numbered

WITH_CODE, WITHOUT_CODE = 3, 7
_LONE_CODE, _CODE = 10_000, 2500  # characters
_HITS, _FILES = 15, 10
_LEAD_LINES = 8


@dataclass(frozen=True)
class Finding:
    file: TextFile
    name: str
    first: int
    last: int
    words: Sequence[str] = ()  # that it was found by, in lower case

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.first}-{self.last} {self.name}".rstrip()

    def holds(self, hit: Hit) -> bool:
        return hit.path == self.file.path and self.first <= hit.line <= self.last

    def code(self, characters: int) -> str:
        """If it is too long, start near the words. Its top may be nothing but documentation."""
        lines, start, parts = self.file.lines, self.first, [self.place]
        if self.words and sum(map(len, lines[start - 1 : self.last])) > characters:
            start = max(start, self._best_line() - _LEAD_LINES)
        if start > self.first:
            parts.append(left_out(self.first, start - 1))
        return "\n".join([*parts, numbered(lines, start, self.last, characters)])

    def _best_line(self) -> int:
        """Of those with the most words, take the last, since code follows its documentation."""
        lines = enumerate(self.file.lines[self.first - 1 : self.last], self.first)
        most, number = max((sum(w in line.lower() for w in self.words), n) for n, line in lines)
        return number if most else self.first


def worded(best: Sequence[Finding], hits: Sequence[Hit], rest: Sequence[Finding] = ()) -> str:
    """Of the `rest`, only the places are given."""
    best, rest = best[:WITH_CODE], [*best[WITH_CODE:], *rest]
    parts = [each.code(_LONE_CODE if len(best) == 1 else _CODE) for each in best]
    if rest:
        places = abridged([each.place for each in rest], WITHOUT_CODE)
        parts.append(f"Also: {places}" if best else f"No line holds it. Similar: {places}")
    if others := [hit for hit in hits if not any(each.holds(hit) for each in best)]:
        near = {each.file.path for each in best}
        others.sort(key=lambda hit: (role_of(hit.path), hit.path not in near))  # source first
        count = plural(len(others), "other line" if len(others) < len(hits) else "line")
        parts.append("\n".join([f"It is on {count}:", *_listed(others)]))
    return "\n\n".join(parts) or "Nothing matches."


def _listed(hits: Sequence[Hit]) -> Iterator[str]:
    for path, group in groupby(hits[:_HITS], lambda hit: hit.path):
        yield path
        yield from (f"{hit.line}\t{clipped(hit.text, 160)}" for hit in group)
    if rest := Counter(hit.path for hit in hits[_HITS:]):
        counts = [f"{path} ({count})" for path, count in rest.items()]
        yield f"[The rest are in {abridged(counts, _FILES)}. To see them, use grep.]"
