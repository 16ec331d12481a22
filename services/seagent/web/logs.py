"""The part of an instance's page that shows its failing tests beside a window on its log."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any

from fastapi import Depends, Query

from seagent.core import artifacts
from seagent.core.colours import plain_text
from seagent.core.errors import NotFoundError
from seagent.reports.artifacts import has_artifact, read_artifact
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import OUTCOME_RESOLVED, OUTCOME_UNSPECIFIED, Verdict
from seagent.web.diagnoses import FAILURES
from seagent.web.reader import Reader
from seagent.web.tables import Page

_TITLES = {
    artifacts.LOG: "Tests",
    artifacts.STRICT_LOG: "Strict run",
    artifacts.CONTROL_LOG: "Tests with gold",
    artifacts.AGENT_OUTPUT: "Agent's output",
}
_WINDOW_BYTES, _BYTES_BEFORE = 100_000, 2000  # a browser is slow to lay out more
_MATCHES = 50
_FAILURE = re.compile(r"\b(FAIL(ED)?|ERROR)\b|^E {3}|^Traceback |^[\w.]+(Error|Exception)\b")

Byte = Annotated[int | None, Query(ge=1, lt=2**62)]  # from 1, since a link leaves out a zero
Number = Annotated[int, Query(ge=1, le=10**7)]


@dataclass(frozen=True)
class LogView:
    log: str = ""
    log_from: Byte = None  # where the window starts
    at: Byte = None  # or else the line to show and mark
    find: str = ""
    match_page: Number = 1
    test_page: Number = 1


LogViewing = Annotated[LogView, Depends()]


async def panel(reader: Reader, run: pb.Run, result: pb.Result, view: LogView) -> dict[str, Any]:
    logs = {name: title for name, title in _TITLES.items() if has_artifact(result, name)}
    if view.log and view.log not in logs:
        raise NotFoundError(f"{result.instance_id} has no log {view.log[:100]}")
    name = view.log or next(iter(logs), artifacts.LOG)
    field = artifacts.VERDICTS.get(name)
    verdict: Verdict = getattr(result, field) if field else Verdict()
    diagnosis = pb.Diagnosis()
    if verdict.outcome not in (OUTCOME_UNSPECIFIED, OUTCOME_RESOLVED):
        diagnosis = await reader.diagnoses.of_log(run, result, name, view.test_page)
    matches = await _matches(reader, run, result, name, view)
    at = _place(view, matches, diagnosis)
    start = _start(view, at)
    window = await read_artifact(reader.stub, run.run_id, result, name, start, _WINDOW_BYTES)
    cut = len(window.data) if at is None else at - start
    marked, newline, after = window.data[cut:].partition(b"\n")
    return {
        "view": view,
        "name": name,
        "titles": logs,
        "missing": set(verdict.missing_tests),
        "failures": Page(diagnosis.failures, view.test_page, FAILURES, diagnosis.total),
        "crash": None if diagnosis.first.test else diagnosis.first,
        "matches": matches,
        "at": at,
        "window": window,
        "window_bytes": _WINDOW_BYTES,
        "before": _runs_of_lines(window.data[:cut]),
        "marked": plain_text(marked + newline),
        "after": _runs_of_lines(after),
    }


async def _matches(
    reader: Reader, run: pb.Run, result: pb.Result, name: str, view: LogView
) -> Page[pb.MatchingLine]:
    found = pb.SearchArtifactResponse()
    if view.find:
        request = pb.SearchArtifactRequest(
            run_id=run.run_id,
            instance_id=result.instance_id,
            sample=result.sample,
            name=name,
            text=view.find,
            skip=(view.match_page - 1) * _MATCHES,
            limit=_MATCHES,
        )
        found = await reader.stub.SearchArtifact(request)
    return Page(found.lines, view.match_page, _MATCHES, found.total)


def _place(view: LogView, matches: Page[pb.MatchingLine], diagnosis: pb.Diagnosis) -> int | None:
    """Return the offset of the line to mark: the one asked for, or else the likeliest."""
    if view.at:
        return view.at - 1
    if view.log_from:
        return None
    if matches.items:
        return matches.items[0].offset
    return diagnosis.first.offset if diagnosis.HasField("first") else None


def _start(view: LogView, at: int | None) -> int:
    """Return the window's offset. With nothing to mark, it is the log's end, where tests finish."""
    if at is not None:
        return max(0, at - _BYTES_BEFORE)
    return view.log_from - 1 if view.log_from else -_WINDOW_BYTES


def _runs_of_lines(data: bytes) -> list[tuple[str, bool]]:
    """Return runs of lines, each with whether it reports a failure."""
    lines = plain_text(data).splitlines(keepends=True)
    groups = groupby(lines, lambda line: bool(_FAILURE.search(line)))
    return [("".join(group), is_failure) for is_failure, group in groups]
