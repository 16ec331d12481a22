"""How each kind of run is shown. To show a new kind, add its templates and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from seagent.v1 import evaluation_pb2 as pb
from seagent.web import answers, funnels, outcomes
from seagent.web.tables import View


@dataclass(frozen=True)
class Kind:
    template: str  # of the run's page
    overview: Callable[[pb.Run, list[pb.Result], View], dict[str, Any]]  # that template's values
    pair_template: str  # of one result, beside another run's


_KINDS: dict[int, Kind] = {
    pb.RUN_KIND_SWE_BENCH: Kind("run", outcomes.overview, "pair/patch.html"),
    pb.RUN_KIND_LOCALIZATION: Kind("run", outcomes.overview, "pair/ranks.html"),
    pb.RUN_KIND_QUESTIONS: Kind("questions", answers.overview, "pair/transcript.html"),
    pb.RUN_KIND_MINING: Kind("mining", funnels.overview, "pair/patch.html"),
}


def kind_of(run: pb.Run) -> Kind:
    return _KINDS.get(run.kind, _KINDS[pb.RUN_KIND_SWE_BENCH])  # a newer server may know more
