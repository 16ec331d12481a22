"""Lines as the tools show them: numbered, and cut only at their ends."""

from collections.abc import Sequence
from itertools import accumulate

_LINE = 1000  # characters


def clipped(line: str, most: int = _LINE) -> str:
    if len(line) <= most:
        return line
    return f"{line[:most]}[... {len(line) - most:,} more characters]"


def fitting(lines: Sequence[str], characters: int) -> Sequence[str]:
    """Return as many of the first lines as fit."""
    sizes = accumulate(len(line) + 1 for line in lines)
    return lines[: sum(size <= characters for size in sizes)]


def numbered(lines: Sequence[str], first: int, last: int, characters: int) -> str:
    """Show the lines from `first` to `last`, counted from 1, and name those that do not fit."""
    first, last = max(first, 1), min(last, len(lines))
    wanted = [f"{n}\t{clipped(line)}" for n, line in enumerate(lines[first - 1 : last], first)]
    shown = list(fitting(wanted, characters))
    if (start := first + len(shown)) <= last:
        shown.append(left_out(start, last))
    return "\n".join(shown)


def left_out(first: int, last: int) -> str:
    return f"[Lines {first}-{last} are left out. To see them, view from {first}.]"
