"""A run's report, for people and as JSON."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from seagent.cli.terminal import out, print_json, print_table, printable
from seagent.runtime.errors import abridged
from seagent.runtime.messages import fields_of, word
from seagent.runtime.paging import every_result
from seagent.stats import wilson_interval
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.suggestion_pb2 import Strategy

_LISTED = 30  # instances in a summary


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def resolved(run: pb.Run) -> int:
    return run.counts.outcomes.get("resolved", 0)


def faults(run: pb.Run) -> int:
    return run.counts.outcomes.get("infra_error", 0)


def is_graded(run: pb.Run) -> bool:
    return run.spec.stop_after == pb.STAGE_GRADE


def is_sound(run: pb.Run) -> bool:
    """Tell whether all the work was done, whatever the score."""
    return run.state == pb.RUN_STATE_COMPLETE and not faults(run)


async def print_report(
    stub: EvaluationServiceStub, run: pb.Run, as_json: bool, everything: bool = False
) -> None:
    results = await every_result(stub, run.run_id)
    if as_json:
        print_json(run_document(run) | {"instances": list(map(_result_document, results))})
        return
    for line, style in _headlines(run):
        out.print(printable(line), style=style, soft_wrap=True)
    graders = sorted({result.verdict.grader_version for result in results} - {""})
    if len(graders) > 1:
        out.print(f"warning: graded by {' and by '.join(graders)}", style="yellow")
    _print_instances(run, results, everything)
    print()
    print_table(None, [[label, text] for label, text in _provenance(run).items() if text])


def run_document(run: pb.Run) -> dict[str, Any]:
    counts = run.counts
    rated = is_graded(run) and run.state == pb.RUN_STATE_COMPLETE
    return {
        "version": 1,
        "run_id": run.run_id,
        "infra_errors": faults(run),
        "state": word(pb.RunState, run.state),
        "error": run.error or None,
        "total": counts.total,
        "done": counts.done,
        "resolved": resolved(run),
        "strict_resolved": None if resolved(run) else 0,
        "rate": resolved(run) / counts.total if rated else None,
        "interval": wilson_interval(resolved(run), counts.total) if rated else None,
        "outcomes": dict(sorted(counts.outcomes.items())),
        "cached": counts.cached,
        "retried": counts.retried,
        "usage": fields_of(counts.usage),
        "warnings": list(run.warnings),
        "created": run.create_time.ToJsonString(),
        "ended": run.end_time.ToJsonString() if run.HasField("end_time") else None,
        "provenance": fields_of(run.provenance)
        | {
            "sandbox": word(execution.Sandbox, run.spec.sandbox) if is_graded(run) else None,
            "limits": fields_of(run.spec.limits) if is_graded(run) else None,
        },
        "spec": MessageToDict(run.spec, preserving_proto_field_name=True),
    }


def _result_document(result: pb.Result) -> dict[str, Any]:
    verdict = result.verdict
    artifacts = {artifact.name: artifact.location for artifact in result.artifacts}
    is_resolved = verdict.outcome == execution.OUTCOME_RESOLVED
    return {
        "instance_id": result.instance_id,
        "outcome": _outcome(result),
        "resolved": is_resolved,
        "strict_resolved": None if is_resolved or not verdict.outcome else False,
        "cached": result.cached,
        "log": artifacts.get("test_output.txt"),
        "reason": verdict.reason or None,
        "suspicion": verdict.suspicion or None,
        "failed_tests": list(verdict.failed_tests),
        "missing_tests": list(verdict.missing_tests),
        "repo": result.repo,
        "image": result.image or None,
        "image_digest": verdict.image_digest or None,
        "grader_version": verdict.grader_version or None,
        "faults": result.faults,
        "earlier_outcomes": [word(execution.Outcome, each) for each in result.earlier_outcomes],
        "usage": fields_of(result.usage),
        "solve_seconds": round(result.solve_seconds, 3),
        "test_seconds": round(verdict.seconds, 3),
        "artifacts": artifacts,
    }


def _outcome(result: pb.Result) -> str | None:
    return word(execution.Outcome, result.verdict.outcome) if result.verdict.outcome else None


def _headlines(run: pb.Run) -> list[tuple[str, str]]:
    counts, lines = run.counts, []
    if faults(run):
        lines.append(
            (
                f"{plural(faults(run), 'infrastructure error')}, counted as not resolved. "
                f"To run them again: seagent resume {run.run_id} --retry infra_error",
                "bold red",
            )
        )
    if run.state != pb.RUN_STATE_COMPLETE:
        state = word(pb.RunState, run.state) + (f" ({run.error})" if run.error else "")
        advice = "" if run.state == pb.RUN_STATE_RUNNING else " The same command resumes it."
        headline = f"{state}, with {counts.done:,} of {counts.total:,} done.{advice}"
    elif is_graded(run):
        headline = f"resolved {_rate(resolved(run), counts.total)}"
    else:
        stage = word(pb.Stage, run.spec.stop_after)
        headline = f"{plural(counts.total, 'instance')}, stopped after {stage} and not graded"
    lines.append((f"Run {run.run_id}: {headline}", "bold"))
    if counts.unsubmitted and run.state == pb.RUN_STATE_COMPLETE:
        made = counts.total - counts.unsubmitted
        lines.append((f"Over the predictions made: {_rate(resolved(run), made)}", ""))
    tally = [f"{count:,} {outcome}" for outcome, count in sorted(counts.outcomes.items())]
    if tally:
        cached = f" ({counts.cached:,} from the cache)" if counts.cached else ""
        lines.append((", ".join(tally) + cached, ""))
    if counts.retried:
        lines.append((f"{plural(counts.retried, 'instance')} ran again on request.", ""))
    return lines + [(f"warning: {warning}", "yellow") for warning in run.warnings]


def _rate(successes: int, trials: int) -> str:
    low, high = wilson_interval(successes, trials)
    return (
        f"{successes:,} of {trials:,} "
        f"({successes / trials:.1%}, 95% interval {low:.1%} to {high:.1%})"
    )


def _print_instances(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    def urgency(result: pb.Result) -> tuple[bool, bool]:
        outcome = result.verdict.outcome
        return outcome != execution.OUTCOME_INFRA_ERROR, outcome == execution.OUTCOME_RESOLVED

    listed = sorted((r for r in results if everything or not r.unsubmitted), key=urgency)
    shown = listed if everything else listed[:_LISTED]
    if shown:
        print()
        rows = [[r.instance_id, _outcome(r) or "not graded", _detail(r.verdict)] for r in shown]
        print_table(["INSTANCE", "OUTCOME", "DETAIL"], rows)
    if len(shown) < len(listed):
        print(f"... and {len(listed) - len(shown):,} more: seagent report {run.run_id} --all")


def _detail(verdict: execution.Verdict) -> str:
    details = [
        verdict.reason,
        verdict.failed_tests and f"failed: {abridged(list(verdict.failed_tests), 2)}",
        verdict.missing_tests and f"missing: {abridged(list(verdict.missing_tests), 2)}",
        verdict.suspicion and f"the log hints at {verdict.suspicion}",
    ]
    return "; ".join(str(detail) for detail in details if detail)


def _provenance(run: pb.Run) -> dict[str, str]:
    source, limits, usage = run.provenance, run.spec.limits, run.counts.usage
    sandbox = f"{word(execution.Sandbox, run.spec.sandbox)} ({source.engine})"
    resources = (
        f", {limits.cpus:g} CPUs, {limits.memory_mib:,} MiB of memory, "
        f"network {'off' if limits.no_network else 'on'}"
    )
    solver = run.spec.solver
    split = f" ({run.spec.dataset.split})" if run.spec.dataset.split not in ("", "test") else ""
    method = word(LocalizationMethod, solver.localization)
    return {
        "Dataset": f"{source.dataset}{split} at {source.dataset_revision[:19]}, "
        + plural(source.dataset_size, "instance"),
        "Predictions": source.predictions,
        "Model": source.model if source.model != source.predictions else "",
        "Solver": f"{word(Strategy, solver.strategy)}, {method} localization"
        if solver.model
        else "",
        "Embeddings": source.embedding_model,
        "Tokens": f"{usage.input_tokens:,} in, {usage.output_tokens:,} out" if usage.calls else "",
        "Sandbox": sandbox if is_graded(run) else "",
        "Limits": f"{limits.timeout_seconds:,} s{resources if limits.cpus else ''}"
        if is_graded(run)
        else "",
        "Grader": source.grader_version,
        "Files": f"seagent artifact {run.run_id} INSTANCE [NAME]",
    }
