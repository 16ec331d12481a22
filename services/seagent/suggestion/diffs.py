"""Writes the unified diff between two versions of some files, as git would."""

import difflib
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from seagent.suggestion.tree import split_lines, to_bytes


def unified_diff(before: Mapping[str, str], after: Mapping[str, str]) -> bytes:
    """Diff each file of `after` against `before`, where a new file is absent."""
    changed = [path for path in sorted(after) if after[path] != before.get(path)]
    lines = (line for path in changed for line in _file_diff(path, before.get(path), after[path]))
    return to_bytes("".join(lines))


def _file_diff(path: str, before: str | None, after: str) -> Iterator[str]:
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old} {new}\n"
    if before is None:
        yield "new file mode 100644\n"
        if not after:
            return
    tab = "\t" if " " in path else ""  # tells `patch` where a name with spaces ends
    yield "--- /dev/null\n" if before is None else f"--- {old}{tab}\n"
    yield f"+++ {new}{tab}\n"
    for line in islice(
        difflib.unified_diff(split_lines(before or ""), split_lines(after)), 2, None
    ):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\{ord(match[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
