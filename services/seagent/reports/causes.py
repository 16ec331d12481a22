"""Sorts failed results into a few problems, and each problem's results by their error."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from seagent.reports import scores
from seagent.stats.controls import is_broken
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution

PROBLEMS = {
    "infra_error": "The infrastructure failed",
    "broken": "The task is broken here, since gold fails too",
    "environment": "The log hints at a fault of the environment",
    "no_generation": "There is no patch",
    "no_apply": "The patch does not apply",
    "install_fail": "The project does not install",
    "reset_failed": "The task's tests cannot be put in place",
    "test_timeout": "The tests run out of time",
    "out_of_memory": "The tests run out of memory",
    "not_run": "The tests do not run, or give no result",
    "not_fixed": "The tests for the issue still fail",
    "regression": "The issue is fixed, but other tests break",
    "low_reward": "The reward is below 1",
    "unread": "The log has not been read yet",
}
_IN_THE_LOG = (execution.OUTCOME_UNRESOLVED, execution.OUTCOME_TEST_ERRORED)
_NUMBER = re.compile(r"\b(0x[0-9a-f]+|[0-9a-f]{12,}|\d[\d,]*)\b")
_MODULE = re.compile(r"^([a-z_]\w*\.)+(?=[A-Z_])")
_ASSERTION = re.compile(r"assert |AssertionError\b")


class Cause(NamedTuple):
    problem: str = ""  # a key of PROBLEMS, or nothing for a result that did not fail
    error: str = ""


def needs_diagnosis(result: pb.Result) -> bool:
    return result.verdict.outcome in _IN_THE_LOG


def causes_of(
    results: Sequence[pb.Result], diagnoses: Sequence[pb.Diagnosis | None]
) -> list[Cause]:
    """A message that several instances share points to one cause. Others are grouped by type."""
    found = list(map(_cause, results, diagnoses))
    instances = defaultdict(set)
    for result, cause in zip(results, found, strict=True):
        instances[cause].add(result.instance_id)
    rare = {cause: _without_message(cause) for cause, ids in instances.items() if len(ids) == 1}
    alike = Counter(rare.values())
    merged = {cause: general for cause, general in rare.items() if alike[general] > 1}
    return [merged.get(each, each) for each in found]


def _cause(result: pb.Result, diagnosis: pb.Diagnosis | None) -> Cause:
    verdict, outcome = result.verdict, scores.outcome(result.verdict)
    if outcome in (None, "resolved"):
        return Cause()
    if is_broken(result):
        return Cause("broken", f"gold is {scores.outcome(result.control_verdict)}")
    if outcome == "no_apply":  # its reason starts with a file's name
        return Cause(outcome, _masked(verdict.reason.rpartition(": ")[2]))
    if verdict.suspicion:
        return Cause("environment", _raised(diagnosis or pb.Diagnosis()) or verdict.suspicion)
    if outcome in PROBLEMS:
        own_id = rf"(?<![\w-]){re.escape(result.instance_id)}(?![\w-])"
        return Cause(outcome, _masked(re.sub(own_id, "…", verdict.reason)))
    if diagnosis is None:
        return Cause("unread")
    reason = verdict.reason if outcome == "test_errored" else ""
    return Cause(_problem(verdict, diagnosis), _raised(diagnosis) or _masked(reason))


def _raised(diagnosis: pb.Diagnosis) -> str:
    """Each wrong fix fails an assertion in its own words, so those words group nothing."""
    error = diagnosis.first.error
    return "AssertionError" if _ASSERTION.match(error) else _masked(_MODULE.sub("", error))


def _problem(verdict: execution.Verdict, diagnosis: pb.Diagnosis) -> str:
    if verdict.HasField("reward"):
        return "low_reward"
    if verdict.outcome == execution.OUTCOME_TEST_ERRORED:
        return "not_run"
    if not diagnosis.failures:
        return "not_fixed"
    foremost = diagnosis.failures[0]  # regressions come last
    if not foremost.ran:
        return "not_run"
    return "regression" if foremost.regression else "not_fixed"


def _masked(error: str) -> str:
    return _NUMBER.sub("N", error.partition("\n")[0][:160]).removesuffix(":")


def _without_message(cause: Cause) -> Cause:
    kind, colon, _ = cause.error.partition(": ")
    return Cause(cause.problem, f"{kind}: …") if colon else cause
