"""Cuts a patch, which may be malformed, into the lines that a page shows."""

import re

from seagent.core.artifacts import PATCH
from seagent.reports.artifacts import read_artifact
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR

_PATCH_BYTES, _PATCH_LINES = 300_000, 3000
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_SIGNS = {"+": "added", "-": "removed"}

Lines = list[tuple[str, str]]


async def patch_of(stub: EvaluationServiceStub, run: pb.Run, result: pb.Result) -> Lines | str:
    """Return a result's patch, or else why there is nothing to show."""
    patch = await read_artifact(stub, run.run_id, result, PATCH, limit=_PATCH_BYTES)
    if patch.size:
        return patch_lines(patch.data, patch.size)
    if run.provenance.logs:
        return "No patch was saved with this log."
    if run.spec.predictions.uri == "none":
        return "The tests ran with no patch, as the run asked."
    if result.unsubmitted:
        return "The predictions do not mention this instance."
    if result.verdict.outcome == OUTCOME_INFRA_ERROR:
        return "No patch was stored before the infrastructure failed."
    return "The patch is empty."


def patch_lines(data: bytes, size: int) -> Lines:
    """Return each line with its kind. Only within a hunk is `--- x` a removed line."""
    data = data[:_PATCH_BYTES]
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
