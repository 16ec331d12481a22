"""The JSON of a mining run."""

from typing import Any

from seagent.reports.funnel import fate, funnel, in_order, tasks
from seagent.v1 import evaluation_pb2 as pb


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    steps = {
        "changes": run.provenance.dataset_size,
        **{name: dropped for name, dropped, _, _ in funnel(run, results)},
        "tasks": len(tasks(results)),
    }
    return {"funnel": steps, "candidates": list(map(_candidate, in_order(results)))}


def _candidate(result: pb.Result) -> dict[str, Any]:
    finding = result.finding
    return {
        "instance_id": result.instance_id,
        "fix_commit": finding.fix_commit,
        "subject": finding.subject,
        "created_at": finding.commit_time.ToJsonString(),
        "result": fate(result),
        "reason": result.verdict.reason or None,
        "fail_to_pass": finding.fail_to_pass,
        "pass_to_pass": finding.pass_to_pass,
        "flaky": finding.flaky,
        "instruction_source": finding.instruction_source or None,
        "flags": list(finding.flags),
        "image": result.image or None,
        "cached": result.cached,
        "test_runs": finding.test_runs,
        "test_seconds": round(result.verdict.seconds, 3),
        "artifacts": {artifact.name: artifact.location for artifact in result.artifacts},
    }
