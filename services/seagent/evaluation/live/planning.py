"""What a spec must be for tasks that are graded in place."""

from seagent.core.errors import InvalidInputError
from seagent.evaluation import specs
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import SANDBOX_LOCAL
from seagent.v1.suggestion_pb2 import STRATEGY_AGENT, STRATEGY_PIPELINE


def adapt(run: pb.Run) -> None:
    """Change the spec before its defaults are filled in."""
    spec, solver, family = run.spec, run.spec.solver, run.provenance.family
    if specs.has_predictions_file(spec):
        raise InvalidInputError(
            f"{family} tasks are graded in place, not from patches: "
            "use a solver, or --predictions gold or none"
        )
    if not specs.grades(spec) or solver.rerank or solver.samples > 1:
        raise InvalidInputError(
            f"{family} tasks have no repository, which --stop-after, --rerank and --samples need"
        )
    spec.overrides.CopyFrom(pb.Overrides(limits=spec.limits, max_seconds=solver.max_seconds))
    if not specs.solves(spec):
        return
    solver.ClearField("localization")
    solver.in_place = True
    if solver.strategy == STRATEGY_PIPELINE and not solver.server:
        run.warnings.append("The pipeline needs a repository, so the agent solves these tasks.")
    if solver.strategy in (0, STRATEGY_PIPELINE) and not (
        solver.HasField("agent") or solver.server
    ):
        solver.strategy = STRATEGY_AGENT


def require_images(spec: pb.RunSpec, family: str) -> None:
    if spec.sandbox == SANDBOX_LOCAL:
        raise InvalidInputError(
            f"the local sandbox cannot run {family} tasks, which need their images. Use Docker."
        )
