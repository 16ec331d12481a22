"""An EvaluationRun's spec as a RunSpec. The CRD has already checked it and set its defaults."""

import base64
import json
import math
import re
from typing import Any

from google.protobuf.json_format import ParseDict
from kubernetes.utils.quantity import parse_quantity

from seagent.cluster import Cluster, Object
from seagent.core.errors import InvalidInputError, NotFoundError, NotReadyError
from seagent.core.limits import MIB
from seagent.core.messages import enum_value
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import SANDBOX_KUBERNETES, Limits, Scheduling
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.suggestion_pb2 import Solver, Strategy

_CONFIG_MAP = re.compile(r"configmap://([a-z0-9][a-z0-9.-]*)/([\w.-]+)")


def parallelism_of(spec: Object) -> pb.Parallelism:
    grading: int = spec["parallelism"]
    return pb.Parallelism(grading=grading, solving=spec.get("solverParallelism") or grading)


def run_spec(spec: Object) -> pb.RunSpec:
    dataset, resources = spec["dataset"], spec.get("resources", {})
    run = pb.RunSpec(
        dataset=pb.DatasetSource(
            uri=dataset["uri"],
            split=dataset["split"],
            revision=dataset.get("revision", ""),
            instance_ids=dataset.get("instanceIds"),
        ),
        sandbox=SANDBOX_KUBERNETES,
        limits=Limits(
            timeout_seconds=spec["timeoutSeconds"],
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
        no_cache=not spec["cache"],
        max_cost=spec.get("runBudget", 0),
    )
    if "predictions" in spec:
        run.predictions.uri = spec["predictions"]["uri"]
    else:
        run.solver.CopyFrom(_solver(spec["solver"]))
        run.stop_after = enum_value(pb.Stage, spec["solver"]["stopAfter"])
        run.attempts = spec["solver"].get("attempts", 0)
    return run


async def upload_config_maps(
    run: pb.RunSpec, cluster: Cluster, stub: EvaluationServiceStub
) -> None:
    """Turn configmap:// inputs into uploads. Evaluation knows nothing of Kubernetes."""
    if (data := await _content(cluster, run.dataset.uri)) is not None:
        dataset = pb.UploadDatasetRequest(file_name=run.dataset.uri, data=data)
        run.dataset.uri = (await stub.UploadDataset(iter([dataset]))).name
    if (data := await _content(cluster, run.predictions.uri)) is not None:
        predictions = pb.UploadPredictionsRequest(file_name=run.predictions.uri, data=data)
        run.predictions.uri = (await stub.UploadPredictions(iter([predictions]))).name


async def _content(cluster: Cluster, uri: str) -> bytes | None:
    place = _CONFIG_MAP.fullmatch(uri)
    if not place:
        return None
    name, key = place.groups()
    try:
        found = await cluster.call("GET", f"configmaps/{name}")
    except NotFoundError:  # it may be next in the file that is being applied
        raise NotReadyError(f"there is no ConfigMap {name} in {cluster.namespace}") from None
    text, binary = found.get("data", {}), found.get("binaryData", {})
    if key not in text | binary:
        raise NotFoundError(
            f"the ConfigMap {name} has no key {key}, only {', '.join(text | binary)}"
        )
    return str(text[key]).encode() if key in text else base64.b64decode(binary[key])


def _solver(solver: Object) -> Solver:
    """Most fields are Solver's own, in camel case."""
    own = {"strategy", "method", "parameters", "stopAfter", "attempts"}
    plain = ParseDict({name: solver[name] for name in solver.keys() - own}, Solver())
    plain.strategy = enum_value(Strategy, solver["strategy"])
    plain.localization = enum_value(LocalizationMethod, solver["method"])
    plain.parameters = json.dumps(solver["parameters"]) if "parameters" in solver else ""
    return plain


def _amounts(quantities: Object) -> dict[str, Any]:
    def mib(name: str) -> int:
        amount = math.ceil(parse_quantity(quantities.get(name, 0)) / MIB)
        if amount >= 2**31:
            raise InvalidInputError(f"resources: {quantities[name]} of {name} is too much")
        return int(amount)

    cpus = float(parse_quantity(quantities.get("cpu", 0)))
    return {"cpus": cpus, "memory_mib": mib("memory"), "disk_mib": mib("ephemeral-storage")}
