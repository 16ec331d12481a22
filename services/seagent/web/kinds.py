"""How each kind of run is shown. To show a new kind, add its templates and a line here."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.web import answers, funnels, outcomes, solutions
from seagent.web.reader import Opened
from seagent.web.tables import View

Values = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    template: str  # of the run's page
    overview: Callable[[Opened, View], Values]  # that template's values, with a "table"
    result_template: str  # of one result's page
    details: Callable[[EvaluationServiceStub, pb.Run, pb.GetResultResponse, int], Awaitable[Values]]
    pair_template: str  # of two runs' results, side by side


_TASKS = Kind(
    template="run/tasks",
    overview=outcomes.overview,
    result_template="result/solution",
    details=solutions.details,
    pair_template="pair/patches",
)
_KINDS: dict[int, Kind] = {
    pb.RUN_KIND_QUESTIONS: Kind(
        template="run/questions",
        overview=answers.overview,
        result_template="result/case",
        details=solutions.details,
        pair_template="pair/answers",
    ),
    pb.RUN_KIND_MINING: Kind(
        template="run/mining",
        overview=funnels.overview,
        result_template="result/candidate",
        details=funnels.details,
        pair_template="pair/candidates",
    ),
}


def kind_of(run: pb.Run) -> Kind:
    return _KINDS.get(run.kind, _TASKS)  # a newer server may know more kinds
