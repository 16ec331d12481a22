"""Cuts patches, logs and trajectories into what a page shows. Any of them may be malformed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

PATCH_BYTES = 300_000
_PATCH_LINES = 3000
_STEPS = 1000
_STEP_CHARACTERS = 20_000
_FILES = 10
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_SIGNS = {"+": "added", "-": "removed"}
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_FAILURE = re.compile(r"\b(FAIL(ED)?|ERROR)\b|^E {3}|^Traceback |^\w+(Error|Exception)\b")


def patch_lines(data: bytes, size: int) -> list[tuple[str, str]]:
    """Return each line with its kind. Only within a hunk is `--- x` a removed line."""
    lines, left, shown = data.decode(errors="replace").removesuffix("\n").split("\n"), 0, []
    for line in lines[:_PATCH_LINES] if data else ():
        if hunk := _HUNK.match(line):
            kind, left = "hunk", int(hunk[1] or 1) + int(hunk[2] or 1)
        elif line.startswith("diff ") or (left <= 0 and line.startswith(("--- ", "+++ "))):
            kind, left = "file", 0
        else:
            kind = _SIGNS.get(line[:1], "")
            left -= 1 if kind else 2 * (not line.startswith("\\"))
        shown.append((line, kind))
    is_cut = size > len(data) or len(lines) > _PATCH_LINES
    return shown + [(f"[... cut here, of {size:,} bytes ...]", "hunk")] * is_cut


def log_lines(data: bytes) -> list[tuple[str, bool]]:
    """Return runs of lines, each with whether it reports a failure."""
    lines = _COLOURS.sub("", data.decode(errors="replace")).splitlines(keepends=True)
    groups = groupby(lines, lambda line: bool(_FAILURE.search(line)))
    return [("".join(group), is_failure) for is_failure, group in groups]


def ranked_files(data: bytes) -> list[dict[str, Any]]:
    return list(json.loads(data or b"{}").get("files", []))[:_FILES]


def steps(data: bytes) -> list[dict[str, Any]]:
    """Return a trajectory's steps, or none if it is not in ATIF. An outside agent's may not be."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [
            {"source": _text(step["source"])[:20], "parts": list(_parts(step))}
            for step in json.loads(data)["steps"][:_STEPS]
        ]
    return []


def _parts(step: dict[str, Any]) -> Iterator[tuple[str, str]]:
    parts = [("Reasoning", step.get("reasoning_content")), ("Message", step.get("message"))]
    for call in step.get("tool_calls") or ():
        arguments = call["arguments"].items()
        parts.append((call["function_name"], "\n".join(f"{k}: {_text(v)}" for k, v in arguments)))
    results = (step.get("observation") or {}).get("results") or ()
    parts += [("Result", result.get("content")) for result in results]
    return ((_text(title)[:100], _text(text)) for title, text in parts if text)


def _text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, indent=1)
    half, over = _STEP_CHARACTERS // 2, len(text) - _STEP_CHARACTERS
    return f"{text[:half]}\n[... {over:,} characters ...]\n{text[-half:]}" if over > 0 else text
