"""Names whatever made a run's patches or answers."""

from seagent.core.messages import chosen_name
from seagent.v1.evaluation_pb2 import RUN_KIND_LOCALIZATION, Run
from seagent.v1.suggestion_pb2 import Strategy


def strategy_name(run: Run) -> str:
    """A run that only localizes follows no strategy, whatever its spec says."""
    solves = run.kind != RUN_KIND_LOCALIZATION
    return chosen_name(Strategy, run.spec.solver.strategy) if solves else ""


def solver_name(run: Run) -> str:
    source = run.provenance
    agent = source.agent or source.assistant or strategy_name(run)
    return " with ".join(filter(None, [agent, source.model])) or source.predictions or source.logs
