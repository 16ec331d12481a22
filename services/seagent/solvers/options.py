"""Checks a solver's options, and fills in their defaults."""

import math

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.limits import bounded
from seagent.core.messages import require_known
from seagent.core.settings import Settings
from seagent.llm.parameters import read_parameters
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.model_pb2 import ModelApi

_DEFAULTS_AND_LIMITS = {
    "context_tokens": (24_000, 10_000_000),
    "reply_tokens": (0, 10_000_000),
    "samples": (1, 100),
    "max_steps": (100, 1000),
    "max_seconds": (3600, 12 * 3600),
    "command_seconds": (120, 3600),
}


def completed_options(asked: pb.Solver) -> pb.Solver:
    solver = pb.Solver()
    solver.CopyFrom(asked)
    require_known(pb.Strategy, solver.strategy, "solver.strategy")
    require_known(ModelApi, solver.api, "solver.api")
    usual = pb.STRATEGY_INSTALLED if solver.HasField("agent") else pb.STRATEGY_PIPELINE
    solver.strategy = solver.strategy or usual
    if solver.HasField("agent") != (solver.strategy == pb.STRATEGY_INSTALLED):
        raise InvalidInputError("--agent goes with the installed strategy, and with no other")
    for field, (default, most) in _DEFAULTS_AND_LIMITS.items():
        setattr(solver, field, bounded(field, getattr(solver, field), default, most))
    if not 0 <= solver.max_cost < math.inf:
        raise InvalidInputError(f"max_cost must be a number of dollars, not {solver.max_cost}")
    if solver.samples > 1 and solver.strategy != pb.STRATEGY_PIPELINE:
        raise InvalidInputError("samples are for the pipeline. For pass@k, use attempts.")
    read_parameters(solver.parameters)
    solver.needs_workspace = solver.strategy != pb.STRATEGY_PIPELINE or solver.samples > 1
    return solver


def model_name(options: pb.Solver, settings: Settings) -> str:
    if not (name := options.model or settings.model):
        raise NotReadyError(
            "no model is chosen. Pass --model or set SEAGENT_MODEL. "
            "To grade patches that you already have, pass --predictions."
        )
    return name
