"""A control grades a task's own solution where an attempt has failed. If that fails too, the task
is broken here, and the attempt's failure says nothing of the solver.
"""

from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Result

_NO_FAILURE = (pb.OUTCOME_UNSPECIFIED, pb.OUTCOME_RESOLVED, pb.OUTCOME_INFRA_ERROR)


def has_failed(result: Result) -> bool:
    return result.verdict.outcome not in _NO_FAILURE and not result.unsubmitted


def is_broken(result: Result) -> bool | None:
    """Return None where it is not known."""
    if pb.OUTCOME_RESOLVED in (result.verdict.outcome, result.control_verdict.outcome):
        return False
    return None if result.control_verdict.outcome in _NO_FAILURE else True


def awaits_control(result: Result) -> bool:
    return has_failed(result) and is_broken(result) is None
