"""What the spec of a run of tasks asks for, and the checks that need nothing but the spec."""

from seagent.core.errors import InvalidInputError
from seagent.core.messages import require_known
from seagent.runs import specs
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.localization_pb2 import LOCALIZATION_METHOD_LEXICAL, LocalizationMethod

GOLD, NONE = "gold", "none"

_MAX_WAIT_SECONDS = 7 * 24 * 3600


def solves(spec: pb.RunSpec) -> bool:
    return not spec.HasField("predictions")


def only_localizes(spec: pb.RunSpec) -> bool:
    return spec.stop_after == pb.STAGE_LOCALIZE


def grades(spec: pb.RunSpec) -> bool:
    return spec.stop_after == pb.STAGE_GRADE


def needs_sandbox(spec: pb.RunSpec) -> bool:
    return grades(spec) or (spec.solver.needs_workspace and not only_localizes(spec))


def has_predictions_file(spec: pb.RunSpec) -> bool:
    return not solves(spec) and spec.predictions.uri not in (GOLD, NONE)


def purpose(step: str, attempt: int) -> str:
    """Return ExecutionKey.purpose, which tells the sandboxes of an instance's attempts apart."""
    return f"{step}-{attempt}" if attempt else step


def require_controllable(spec: pb.RunSpec) -> None:
    if spec.control and not grades(spec):
        raise InvalidInputError("--control is for a run that grades")


def completed_spec(asked: pb.RunSpec) -> pb.RunSpec:
    """Check a spec, and return a copy with the defaults that are Evaluation's own."""
    spec = specs.completed_spec(asked)
    require_known(pb.Stage, spec.stop_after, "stop_after")
    require_known(LocalizationMethod, spec.solver.localization, "solver.localization")
    spec.ClearField("overrides")
    if solves(spec):
        spec.solver.in_place, spec.solver.step = False, 0
        spec.solver.localization = spec.solver.localization or LOCALIZATION_METHOD_LEXICAL
    spec.stop_after = spec.stop_after or pb.STAGE_GRADE
    if not solves(spec) and not grades(spec):
        raise InvalidInputError("stop_after needs a solver: predictions are only graded")
    require_controllable(spec)
    if spec.predictions.uri.lower() in (GOLD, NONE):
        spec.predictions.uri = spec.predictions.uri.lower()
    if spec.solver.HasField("agent") and only_localizes(spec):
        raise InvalidInputError("an installed agent does not localize")
    if spec.attempts and (not solves(spec) or only_localizes(spec)):
        raise InvalidInputError("attempts are for a solver that makes patches")
    waits = spec.scheduling
    if not all(
        0 <= value <= _MAX_WAIT_SECONDS for value in (waits.schedule_seconds, waits.pull_seconds)
    ):
        raise InvalidInputError(f"scheduling: a wait must be at most {_MAX_WAIT_SECONDS:,} s")
    return spec
