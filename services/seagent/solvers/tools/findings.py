"""Words what a search has found: the best code in full, and then the other places."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from seagent.core.words import abridged, plural
from seagent.languages.roles import role_of
from seagent.solvers.tools.files import TextFile
from seagent.solvers.tools.grep import Hit
from seagent.solvers.tools.listings import clipped, numbered

WITH_CODE, WITHOUT_CODE = 3, 7
_LONE_CODE, _CODE = 10_000, 2500  # characters
_HITS, _FILES = 15, 10


@dataclass(frozen=True)
class Finding:
    file: TextFile
    name: str
    first: int
    last: int

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.first}-{self.last} {self.name}".rstrip()

    def holds(self, hit: Hit) -> bool:
        return hit.path == self.file.path and self.first <= hit.line <= self.last


def worded(findings: Sequence[Finding], hits: Sequence[Hit]) -> str:
    best, rest = findings[:WITH_CODE], [each.place for each in findings[WITH_CODE:]]
    size = _LONE_CODE if len(best) == 1 else _CODE
    parts = [f"{f.place}\n{numbered(f.file.lines, f.first, f.last, size)}" for f in best]
    if rest:
        parts.append(f"Also: {abridged(rest, WITHOUT_CODE)}")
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
