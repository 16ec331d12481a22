"""Applies a gold patch in memory, to learn what it changes. Grading never uses this."""

import codecs
import re
from dataclasses import dataclass, field

from seagent.formats.patches import QUOTED_NAME

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_FUZZ = 3  # lines of context that may differ at each end, as `patch` allows


@dataclass
class Hunk:
    start: int  # in the old file, from 0
    lines: list[tuple[bytes, bytes]] = field(default_factory=list)  # each with its mark


def read_hunks(patch: bytes) -> dict[str, list[Hunk]]:
    """Return the hunks of each file that the patch edits or deletes, by its old path."""
    files: dict[str, list[Hunk]] = {}
    hunks: list[Hunk] = []
    old = new = 0  # lines of the hunk that are still to come
    for line in patch.replace(b"\r\n", b"\n").split(b"\n"):
        mark = line[:1] or b" "
        if (old > 0 or new > 0) and mark in b" +-":
            hunks[-1].lines.append((mark, line[1:].removeprefix(codecs.BOM_UTF8)))
            old, new = old - (mark != b"+"), new - (mark != b"-")
        elif header := _HUNK.match(line):
            old, new = int(header[2] or 1), int(header[3] or 1)
            hunks.append(Hunk(int(header[1]) - bool(old)))
        elif line.startswith(b"--- "):
            path = _path(line[4:])
            hunks = files.setdefault(path, []) if path else []
        elif mark != b"\\":
            old = new = 0
    return files


def apply_hunks(source: bytes, hunks: list[Hunk]) -> bytes | None:
    """Return the patched source, or None if a hunk fits nowhere."""
    lines, shift = source.split(b"\n")[:-1], 0
    for hunk in hunks:
        for fuzz in range(_FUZZ + 1):
            kept = _without_context(_without_context(hunk.lines, fuzz)[::-1], fuzz)[::-1]
            old = [text for mark, text in kept if mark != b"+"]
            places = [at for at in range(len(lines) + 1) if lines[at : at + len(old)] == old]
            if places and (old or not fuzz):
                break
        else:
            return None
        at = min(places, key=lambda at: abs(at - hunk.start - shift))
        new = [text for mark, text in kept if mark != b"-"]
        lines[at : at + len(old)] = new
        shift += len(new) - len(old)
    return b"".join(line + b"\n" for line in lines)


def _without_context(lines: list[tuple[bytes, bytes]], most: int) -> list[tuple[bytes, bytes]]:
    first_change = next((at for at, (mark, _) in enumerate(lines) if mark != b" "), 0)
    return lines[min(first_change, most) :]


def _path(header: bytes) -> str:
    name = header.partition(b"\t")[0].rstrip()
    if quoted := QUOTED_NAME.fullmatch(name):
        name = codecs.escape_decode(quoted[1])[0]
    return "" if name == b"/dev/null" else name.split(b"/", 1)[-1].decode(errors="replace")
