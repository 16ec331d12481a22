"""What a run's spec asks for, and the checks that need nothing but the spec."""

import math
from collections.abc import Collection, Iterable

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.messages import enum_name, require_known
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import SANDBOX_DOCKER, Outcome
from seagent.v1.localization_pb2 import LOCALIZATION_METHOD_LEXICAL, LocalizationMethod

GOLD, NONE = "gold", "none"

# Outcomes that the machine may be to blame for. Trying any other again would be cherry-picking.
RETRYABLE = (
    Outcome.OUTCOME_INFRA_ERROR,
    Outcome.OUTCOME_TEST_TIMEOUT,
    Outcome.OUTCOME_OUT_OF_MEMORY,
)
_MAX_PARALLELISM = 10_000
_MAX_RETRIES = 10
_MAX_ATTEMPTS = 100
_MAX_WAIT_SECONDS = 7 * 24 * 3600


def solves(spec: pb.RunSpec) -> bool:
    return not spec.HasField("predictions")


def only_localizes(spec: pb.RunSpec) -> bool:
    return spec.stop_after == pb.STAGE_LOCALIZE


def needs_sandbox(spec: pb.RunSpec) -> bool:
    return grades(spec) or (spec.solver.needs_workspace and not only_localizes(spec))


def purpose(step: str, sample: int) -> str:
    """Return ExecutionKey.purpose, which tells the sandboxes of an instance's attempts apart."""
    return f"{step}-{sample}" if sample else step


def grades(spec: pb.RunSpec) -> bool:
    return spec.stop_after == pb.STAGE_GRADE


def removes_images(spec: pb.RunSpec) -> bool:
    return spec.remove_images and spec.sandbox == SANDBOX_DOCKER


def has_predictions_file(spec: pb.RunSpec) -> bool:
    return not solves(spec) and spec.predictions.uri not in (GOLD, NONE)


def completed_spec(asked: pb.RunSpec) -> pb.RunSpec:
    """Check a spec, and return a copy with the defaults that are Evaluation's own."""
    spec = pb.RunSpec()
    spec.CopyFrom(asked)
    require_known(pb.Stage, spec.stop_after, "stop_after")
    require_known(LocalizationMethod, spec.solver.localization, "solver.localization")
    if solves(spec):
        spec.solver.localization = spec.solver.localization or LOCALIZATION_METHOD_LEXICAL
    spec.stop_after = spec.stop_after or pb.STAGE_GRADE
    if not solves(spec) and not grades(spec):
        raise InvalidInputError("stop_after needs a solver: predictions are only graded")
    if spec.predictions.uri.lower() in (GOLD, NONE):
        spec.predictions.uri = spec.predictions.uri.lower()
    spec.parallelism.CopyFrom(completed_parallelism(spec.parallelism))
    spec.retries = spec.retries if spec.HasField("retries") else 2
    if not 0 <= spec.retries <= _MAX_RETRIES:
        raise InvalidInputError(f"retries must be from 0 to {_MAX_RETRIES}, not {spec.retries}")
    checked_budget(spec.max_cost)
    if bounded("attempts", spec.attempts, 1, _MAX_ATTEMPTS) == 1:
        spec.attempts = 0  # one spelling, for the fingerprint
    elif not solves(spec) or only_localizes(spec):
        raise InvalidInputError("attempts are for a solver that makes patches")
    waits = spec.scheduling
    if not all(
        0 <= value <= _MAX_WAIT_SECONDS for value in (waits.schedule_seconds, waits.pull_seconds)
    ):
        raise InvalidInputError(f"scheduling: a wait must be at most {_MAX_WAIT_SECONDS:,} s")
    return spec


def checked_budget(dollars: float) -> float:
    if not 0 <= dollars < math.inf:
        raise InvalidInputError(f"the run's max_cost must be a number of dollars, not {dollars}")
    return dollars


def completed_parallelism(asked: pb.Parallelism) -> pb.Parallelism:
    grading = bounded("parallelism", asked.grading, 4, _MAX_PARALLELISM)
    solving = bounded("solving parallelism", asked.solving, grading, _MAX_PARALLELISM)
    return pb.Parallelism(grading=grading, solving=solving)


def is_retried(result: pb.Result, retry: Collection[Outcome.ValueType]) -> bool:
    return result.verdict.outcome in retry or result.strict_verdict.outcome in retry


def require_retryable(outcomes: Iterable[Outcome.ValueType]) -> None:
    if not set(outcomes) <= set(RETRYABLE):
        allowed = ", ".join(enum_name(Outcome, outcome) for outcome in RETRYABLE)
        raise InvalidInputError(f"retry: only these outcomes can be tried again: {allowed}")
