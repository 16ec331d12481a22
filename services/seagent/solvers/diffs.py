"""Writes the unified diff between two versions of some files, as git would."""

import difflib
import re
from collections.abc import Container, Iterator, Mapping
from itertools import islice

from seagent.solvers.tree import split_lines, to_bytes


def unified_diff(
    before: Mapping[str, str], after: Mapping[str, str | None], executables: Container[str] = ()
) -> bytes:
    """Diff each file of `after`, where None deletes it, against `before`, which lacks new ones."""
    lines = (
        line
        for path in sorted(after)
        if after[path] != before.get(path)
        for line in _file_diff(path, before.get(path), after[path], path in executables)
    )
    return to_bytes("".join(lines))


def _file_diff(path: str, before: str | None, after: str | None, executable: bool) -> Iterator[str]:
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old} {new}\n"
    if before is None:
        yield "new file mode 100644\n"
    if after is None:
        yield f"deleted file mode {100755 if executable else 100644}\n"
    if not before and not after:
        return
    tab = "\t" if " " in path else ""  # tells `patch` where a name with spaces ends
    yield "--- /dev/null\n" if before is None else f"--- {old}{tab}\n"
    yield "+++ /dev/null\n" if after is None else f"+++ {new}{tab}\n"
    for line in islice(
        difflib.unified_diff(split_lines(before or ""), split_lines(after or "")), 2, None
    ):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\{ord(match[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
