"""An EvaluationRun's spec as a RunSpec. The CRD has already checked it and set its defaults."""

import json
import math
from typing import Any

from google.protobuf.json_format import ParseDict
from kubernetes.utils.quantity import parse_quantity

from seagent.cluster import Object
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB
from seagent.core.messages import enum_value
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import SANDBOX_KUBERNETES, Limits, Scheduling
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.questions_pb2 import Assistant, Questions
from seagent.v1.suggestion_pb2 import STRATEGY_INSTALLED, Solver, Strategy


def parallelism_of(spec: Object) -> pb.Parallelism:
    grading: int = spec["parallelism"]
    return pb.Parallelism(grading=grading, solving=spec.get("solverParallelism") or grading)


def run_spec(spec: Object) -> pb.RunSpec:
    dataset, resources = spec["dataset"], spec.get("resources", {})
    run = pb.RunSpec(
        dataset=pb.DatasetSource(
            uri=dataset["uri"],
            family=dataset.get("family", ""),
            split=dataset["split"],
            revision=dataset.get("revision", ""),
            instance_ids=dataset.get("instanceIds"),
            sample=dataset.get("sample", 0),
            seed=dataset.get("seed", 0),
        ),
        sandbox=SANDBOX_KUBERNETES,
        limits=Limits(
            # The CRD's default is the server's too, and must not replace a task's own time-out.
            timeout_seconds=0 if spec["timeoutSeconds"] == 1800 else spec["timeoutSeconds"],
            no_network=not spec["network"],
            **_amounts(resources.get("limits", {})),
        ),
        scheduling=Scheduling(
            schedule_seconds=spec["scheduleTimeoutSeconds"],
            pull_seconds=spec["pullTimeoutSeconds"],
            **_amounts(resources.get("requests", {})),
        ),
        parallelism=parallelism_of(spec),
        retries=spec["retries"],
        variables=spec.get("env"),
        control=spec.get("control", False),
        no_cache=not spec["cache"],
        max_cost=spec.get("runBudget", 0),
    )
    if "questions" in spec:
        run.MergeFrom(_questions(spec["questions"]))
    elif "predictions" in spec:
        run.predictions.uri = spec["predictions"]["uri"]
    else:
        run.solver.CopyFrom(_solver(spec["solver"]))
        run.stop_after = enum_value(pb.Stage, spec["solver"]["stopAfter"])
        run.attempts = spec["solver"].get("attempts", 0)
    return run


def _questions(asked: Object) -> pb.RunSpec:
    assistant = "recorded" if "answers" in asked else asked["assistant"]
    return pb.RunSpec(
        questions=Questions(
            assistant=enum_value(Assistant, assistant),
            model=asked.get("model", ""),
            judge_model=asked.get("judgeModel", ""),
        ),
        solver=Solver(
            api=_api(asked),
            context_tokens=asked.get("contextTokens", 0),
            reply_tokens=asked.get("replyTokens", 0),
            parameters=_parameters(asked),
        ),
        attempts=asked["repeat"],
    )


def _api(section: Object) -> ModelApi.ValueType:
    return ModelApi.ValueType(enum_value(ModelApi, section.get("api", "unspecified")))


def _parameters(section: Object) -> str:
    return json.dumps(section["parameters"]) if "parameters" in section else ""


def _solver(solver: Object) -> Solver:
    """Most fields are Solver's own, in camel case."""
    own = {"strategy", "method", "api", "agent", "parameters", "stopAfter", "attempts"}
    plain = ParseDict({name: solver[name] for name in solver.keys() - own}, Solver())
    plain.strategy = enum_value(Strategy, solver["strategy"])
    if "agent" in solver:  # the CRD gives every solver a strategy
        plain.agent.name, plain.strategy = solver["agent"], STRATEGY_INSTALLED
    plain.localization = enum_value(LocalizationMethod, solver["method"])
    plain.parameters, plain.api = _parameters(solver), _api(solver)
    return plain


def _amounts(quantities: Object) -> dict[str, Any]:
    def mib(name: str) -> int:
        amount = math.ceil(parse_quantity(quantities.get(name, 0)) / MIB)
        if amount >= 2**31:
            raise InvalidInputError(f"resources: {quantities[name]} of {name} is too much")
        return int(amount)

    cpus = float(parse_quantity(quantities.get("cpu", 0)))
    return {"cpus": cpus, "memory_mib": mib("memory"), "disk_mib": mib("ephemeral-storage")}
