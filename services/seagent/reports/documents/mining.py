"""The JSON of a mining run."""

from typing import Any

from seagent.reports import mining
from seagent.v1 import evaluation_pb2 as pb


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    funnel = {
        "changes": run.provenance.dataset_size,
        **{name: dropped for name, dropped, _, _ in mining.funnel(run, results)},
        "tasks": len(mining.tasks(results)),
    }
    return {"funnel": funnel, "candidates": list(map(_candidate, mining.in_order(results)))}


def _candidate(result: pb.Result) -> dict[str, Any]:
    finding = result.finding
    return {
        "instance_id": result.instance_id,
        "fix_commit": finding.fix_commit,
        "subject": finding.subject,
        "created_at": finding.commit_time.ToJsonString(),
        "result": mining.fate(result),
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
