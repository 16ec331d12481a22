"""The JSON of a run over a dataset's instances."""

from collections.abc import Iterable
from typing import Any

from seagent.core import artifacts
from seagent.core.messages import enum_name, fields_of
from seagent.core.usage import usage_document
from seagent.families.swebench import classic
from seagent.reports import accuracy, controls, rewards, scores
from seagent.reports.artifacts import has_artifact
from seagent.stats.controls import is_broken
from seagent.stats.rewards import reward_of, rewards_of
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    return {
        "localization": accuracy.document(run, results),
        "pass_at_k": scores.pass_at_k(run, results),
        **rewards.document(run, results),
        "classic": classic_report(first_attempts(run, results)),
        "instances": list(map(result_document, results)),
    }


def result_document(result: pb.Result) -> dict[str, Any]:
    verdict = result.verdict
    files = {artifact.name: artifact.location for artifact in result.artifacts}
    return {
        "instance_id": result.instance_id,
        "outcome": scores.outcome(verdict),
        "resolved": verdict.outcome == execution.OUTCOME_RESOLVED,
        "strict_resolved": result.strict_resolved if result.HasField("strict_resolved") else None,
        "reward": reward_of(result),
        "rewards": rewards_of(result),
        "cached": result.cached,
        "log": result.source or files.get(artifacts.LOG),
        "reason": verdict.reason or None,
        "suspicion": verdict.suspicion or None,
        "failed_tests": list(verdict.failed_tests),
        "missing_tests": list(verdict.missing_tests),
        "strict_paths": list(result.strict_paths),
        "strict_reason": scores.strict_reason(result) or None,
        "broken": is_broken(result),
        "control_reason": controls.reason(result) or None,
        "submitted": not result.unsubmitted,
        "sample": result.sample,
        "repo": result.repo,
        "image": result.image or None,
        "image_digest": verdict.image_digest or None,
        "grader_version": verdict.grader_version or None,
        "faults": result.faults,
        "earlier_outcomes": [
            enum_name(execution.Outcome, each) for each in result.earlier_outcomes
        ],
        "usage": usage_document(result.usage),
        "solve_seconds": round(result.solve_seconds, 3),
        "test_seconds": round(verdict.seconds, 3),
        "artifacts": files,
        "warnings": list(result.warnings),
        "gold_files": list(map(fields_of, result.gold_ranks.files)),
        "gold_functions": list(map(fields_of, result.gold_ranks.functions)),
    }


def first_attempts(run: pb.Run, results: list[pb.Result]) -> list[pb.Result]:
    return [result for result in results if not (run.spec.attempts and result.sample)]


def classic_report(results: Iterable[pb.Result]) -> dict[str, list[str]]:
    def was_generated(result: pb.Result) -> bool:
        # A log with no patch, from regrading or from `--predictions none`, counts too.
        has_files = has_artifact(result, artifacts.PATCH) or has_artifact(result, artifacts.LOG)
        return has_files and result.verdict.outcome != execution.OUTCOME_NO_GENERATION

    return classic.report(
        classic.Graded(result.instance_id, was_generated(result), result.verdict.outcome)
        for result in results
        if not result.unsubmitted
    )
