"""Tells a fix from what a solver left lying about."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

_LITTER = re.compile(
    r"(^|/)(__pycache__|\.pytest_cache|\.mypy_cache|\.hypothesis|node_modules|[^/]*\.egg-info)/"
    r"|(^|/)repro(duce|duction|ducer)?([-_\d][^/]*)?\.\w+$|^(repro|scratch)/"
    r"|(\.(orig|rej|bak|backup|swp|log|tmp|out|pyc)|~)$"
    r"|^((test|debug|tmp|temp|scratch)[-_.][^/]*|[^/]*\.(patch|diff)|patch\.txt)$",
    re.IGNORECASE,
)
# Not Go or C, whose files are part of a program without being named by another.
_LOOSE = re.compile(r"[^/]*\.(py|sh|js|txt|md|json|csv)")


@dataclass(frozen=True)
class _FileDiff:
    text: bytes

    @property
    def path(self) -> str:
        names = self.text.partition(b"\n")[0].removeprefix(b"diff --git ")
        return names[: len(names) // 2].strip(b'"').removeprefix(b"a/").decode(errors="replace")

    @property
    def is_new(self) -> bool:
        return self.text.partition(b"\n")[2].startswith(b"new file")

    @property
    def is_binary(self) -> bool:
        return b"\nBinary files " in self.text or b"\nnew file mode 160000" in self.text


def without_scratch(diff: bytes) -> tuple[bytes, list[str]]:
    """Return git's diff without binaries and scratch files, and the paths of those.

    A new file is scratch by its name. Beside edits, so is a top-level script that none names.
    """
    files = [_FileDiff(text) for text in re.split(rb"(?m)^(?=diff --git )", diff) if text]
    edits = [file for file in files if not file.is_new]
    edited, retyped = b"".join(f.text for f in edits if not f.is_binary), {f.path for f in edits}

    def is_scratch(file: _FileDiff) -> bool:
        if not file.is_new or file.path in retyped:  # a file that became a link is both
            return False
        stem = re.escape(PurePosixPath(file.path).stem.encode())
        stray = (
            edited
            and _LOOSE.fullmatch(file.path)
            and not re.search(rb"(?m)^\+.*\b%b\b" % stem, edited)
        )
        return bool(stray or _LITTER.search(file.path))

    dropped = {file for file in files if file.is_binary or is_scratch(file)}
    patch = b"".join(file.text for file in files if file not in dropped)
    return patch, sorted({file.path for file in dropped})
