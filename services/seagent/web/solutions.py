"""What an instance's page shows of the solver's work."""

import asyncio
import json
from typing import Any

from seagent.core import artifacts
from seagent.core.limits import MIB
from seagent.core.usage import total_usage
from seagent.reports import controls
from seagent.reports.artifacts import read_artifact
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.web.patches import Lines, patch_lines, patch_of
from seagent.web.trajectories import steps

_READ_BYTES = {
    artifacts.EXPLANATION: 100_000,
    artifacts.LOCATIONS: 4 * MIB,
    artifacts.TRAJECTORY: 32 * MIB,
}


async def details(
    stub: EvaluationServiceStub, run: pb.Run, found: pb.GetResultResponse, step_page: int
) -> dict[str, Any]:
    result = found.result
    explanation, locations, trajectory = await asyncio.gather(
        *(read_artifact(stub, run.run_id, result, name, limit=n) for name, n in _READ_BYTES.items())
    )
    return {
        "issue": found.problem_statement,
        "broken": controls.reason(result),
        "attempts": found.attempts,
        "usage_of_all": total_usage(each.usage for each in found.attempts),
        "ranked": json.loads(locations.data or b"{}").get("files", []),
        "patch": await patch_of(stub, run, result),
        "gold": _gold(found),
        "explanation": explanation,
        "trajectory": trajectory,
        "steps": steps(trajectory.data, step_page),
    }


def _gold(found: pb.GetResultResponse) -> Lines | str:
    if found.gold_patch_withheld:
        return "It is withheld until every attempt at this instance has ended."
    return patch_lines(found.gold_patch, found.gold_patch_size) or "The dataset has none."
