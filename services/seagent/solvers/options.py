"""Checks a solver, and fills in its defaults."""

import math

from seagent.core.errors import InvalidInputError, NotReadyError, abridged
from seagent.core.limits import bounded
from seagent.core.messages import require_known
from seagent.core.settings import Settings
from seagent.llm.chat import read_parameters
from seagent.v1 import suggestion_pb2 as pb

_DEFAULTS_AND_LIMITS = {
    "context_tokens": (24_000, 10_000_000),
    "reply_tokens": (0, 10_000_000),
    "samples": (1, 100),
    "max_steps": (100, 1000),
    "max_seconds": (3600, 12 * 3600),
    "command_seconds": (120, 3600),
}


def completed_solver(asked: pb.Solver, settings: Settings) -> pb.Solver:
    solver = pb.Solver()
    solver.CopyFrom(asked)
    require_known(pb.Strategy, solver.strategy, "solver.strategy")
    solver.strategy = solver.strategy or pb.STRATEGY_PIPELINE
    for field, (default, most) in _DEFAULTS_AND_LIMITS.items():
        setattr(solver, field, bounded(field, getattr(solver, field), default, most))
    if not 0 <= solver.max_cost < math.inf:
        raise InvalidInputError(f"max_cost must be a number of dollars, not {solver.max_cost}")
    if solver.samples > 1 and solver.strategy != pb.STRATEGY_PIPELINE:
        raise InvalidInputError("samples are for the pipeline. For pass@k, use attempts.")
    read_parameters(solver.parameters)
    solver.needs_workspace = solver.strategy != pb.STRATEGY_PIPELINE or solver.samples > 1
    if solver.server and solver.server not in settings.solvers:
        known = abridged(list(settings.solvers)) or "none"
        raise InvalidInputError(f"SEAGENT_SOLVERS has no {solver.server[:100]!r}. It has: {known}.")
    if is_ours(solver):
        solver.model = solver.model or settings.model
        if not solver.model:
            raise NotReadyError(
                "no model is chosen. Pass --model or set SEAGENT_MODEL. "
                "To grade patches that you already have, pass --predictions."
            )
    return solver


def is_ours(solver: pb.Solver) -> bool:
    return not solver.server and solver.strategy != pb.STRATEGY_EXTERNAL


def require_price(solver: pb.Solver, settings: Settings) -> None:
    if solver.model not in settings.prices:
        raise NotReadyError(
            f"a budget needs the price of {solver.model}, in dollars for a million tokens. Set "
            f'SEAGENT_PRICES=\'{{"{solver.model}": {{"input": 1, "cached": 0.1, "output": 8}}}}\''
        )
