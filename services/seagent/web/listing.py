"""The front page, which lists the runs."""

from typing import Any

from fastapi import APIRouter, Request, Response

from seagent.core.words import plural
from seagent.reports import rewards, scores
from seagent.sdk.paging import some_runs
from seagent.stats import rate
from seagent.v1 import evaluation_pb2 as pb
from seagent.web.pages import page
from seagent.web.reader import Reading

router = APIRouter()


@router.get("/")
async def runs(request: Request, reader: Reading, page_token: str = "") -> Response:
    found, older = await some_runs(reader.stub, token=page_token)
    shown = [(run, _rate(run), _remark(run)) for run in found]
    return page(request, "runs", runs=shown, older=older, is_first=not page_token)


def _rate(run: pb.Run) -> dict[str, Any] | None:
    counts, attempts = run.counts, run.spec.attempts
    if run.state != pb.RUN_STATE_COMPLETE or _has_repeated_logs(run):
        return None
    if scores.is_graded(run):
        what = "pass@1" if attempts else "resolved"
        return rate(scores.resolved(run), counts.total, attempts) | {"what": what}
    if judged := sum(counts.judgements.values()):
        return rate(counts.judgements.get("correct", 0), judged, attempts) | {"what": "correct"}
    if counts.turns and run.provenance.assistant:
        return rate(counts.passed_turns, counts.turns, attempts) | {"what": "passed"}
    return None


def _remark(run: pb.Run) -> str:
    """Return what stands beside a run's rate, or in its place."""
    if _has_repeated_logs(run):
        return "no score: an instance has several logs"
    if scores.is_in_place(run) and (mean := rewards.mean(run)) is not None:
        return f"mean reward {mean:.3f}"
    if run.counts.findings:
        return plural(run.counts.findings.get("task", 0), "task")
    return "" if _rate(run) else f"{run.counts.done:,} done"


def _has_repeated_logs(run: pb.Run) -> bool:
    return bool(run.provenance.logs and run.counts.repeated)
