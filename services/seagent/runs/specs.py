"""The part of a spec that every kind of run has: its checks, and its defaults."""

import math
from collections.abc import Iterable

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.messages import enum_name
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import SANDBOX_DOCKER, Outcome

# Outcomes that the machine may be to blame for. Trying any other again would be cherry-picking.
_RETRYABLE = (
    Outcome.OUTCOME_INFRA_ERROR,
    Outcome.OUTCOME_TEST_TIMEOUT,
    Outcome.OUTCOME_OUT_OF_MEMORY,
)
_MAX_PARALLELISM = 10_000
_MAX_RETRIES = 10
_MAX_ATTEMPTS = 100


def completed_spec(asked: pb.RunSpec) -> pb.RunSpec:
    """Check a spec, and return a copy with the defaults."""
    spec = pb.RunSpec()
    spec.CopyFrom(asked)
    spec.parallelism.CopyFrom(completed_parallelism(spec.parallelism))
    spec.retries = spec.retries if spec.HasField("retries") else 2
    if not 0 <= spec.retries <= _MAX_RETRIES:
        raise InvalidInputError(f"retries must be from 0 to {_MAX_RETRIES}, not {spec.retries}")
    checked_budget(spec.max_cost)
    if bounded("attempts", spec.attempts, 1, _MAX_ATTEMPTS) == 1:
        spec.attempts = 0  # one spelling, for the fingerprint
    return spec


def checked_budget(dollars: float) -> float:
    if not 0 <= dollars < math.inf:
        raise InvalidInputError(f"the run's max_cost must be a number of dollars, not {dollars}")
    return dollars


def completed_parallelism(asked: pb.Parallelism) -> pb.Parallelism:
    grading = bounded("parallelism", asked.grading, 4, _MAX_PARALLELISM)
    solving = bounded("solving parallelism", asked.solving, grading, _MAX_PARALLELISM)
    return pb.Parallelism(grading=grading, solving=solving)


def require_retryable(outcomes: Iterable[Outcome.ValueType]) -> None:
    if not set(outcomes) <= set(_RETRYABLE):
        allowed = ", ".join(enum_name(Outcome, outcome) for outcome in _RETRYABLE)
        raise InvalidInputError(f"retry: only these outcomes can be tried again: {allowed}")


def removes_images(spec: pb.RunSpec) -> bool:
    return spec.remove_images and spec.sandbox == SANDBOX_DOCKER


def is_worked_by_caller(run: pb.Run) -> bool:
    """Tell a run that came through RecordRun, of which only the caller knows what to do."""
    return run.kind == pb.RUN_KIND_QUESTIONS and not run.spec.HasField("questions")
