"""A run and its results as JSON. Keys are only ever added."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from seagent.core.messages import enum_name, fields_of
from seagent.core.usage import usage_document
from seagent.reports import rewards, scores
from seagent.reports.documents import instances, mining, questions
from seagent.stats import wilson_interval
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution

# Any other kind has instances.
_KINDS = {pb.RUN_KIND_QUESTIONS: questions.document, pb.RUN_KIND_MINING: mining.document}


def report_document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    return run_document(run) | _KINDS.get(run.kind, instances.document)(run, results)


def run_document(run: pb.Run) -> dict[str, Any]:
    counts, resolved, rated = run.counts, scores.resolved(run), scores.is_rated(run)
    sandboxed = bool(run.spec.sandbox)
    return {
        "version": 1,
        "run_id": run.run_id,
        "kind": enum_name(pb.RunKind, run.kind),
        "infra_errors": scores.faults(run),
        "state": enum_name(pb.RunState, run.state),
        "error": run.error or None,
        "total": counts.total,
        "done": counts.done,
        "resolved": resolved,
        "strict_resolved": counts.strict_resolved,
        "strict_unknown": counts.strict_unknown,
        "rate": resolved / counts.total if rated else None,
        "interval": wilson_interval(resolved, counts.total) if rated else None,
        "rates": {
            over: {"of": of, "rate": resolved / of, "interval": wilson_interval(resolved, of)}
            for over, of in scores.denominators(run).items()
        },
        "broken": counts.broken if run.spec.control else None,
        "mean_reward": rewards.mean(run),
        "rewarded": rewards.rewarded(run),
        "unsupported": {i: each.reason for each in run.unsupported for i in each.instance_ids},
        "outcomes": dict(sorted(counts.outcomes.items())),
        "cached": counts.cached,
        "retried": counts.retried,
        "usage": usage_document(counts.usage),
        "warnings": list(run.warnings),
        "created": run.create_time.ToJsonString(),
        "ended": run.end_time.ToJsonString() if run.HasField("end_time") else None,
        "provenance": fields_of(run.provenance)
        | {
            "completed_from": list(run.provenance.completed_from),
            "sandbox": enum_name(execution.Sandbox, run.spec.sandbox) if sandboxed else None,
            "limits": fields_of(run.spec.limits) if sandboxed else None,
        },
        "spec": MessageToDict(run.spec, preserving_proto_field_name=True),
    }
