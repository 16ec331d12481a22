"""How each kind of run is shown to people. Its JSON is in `documents`."""

from typing import Protocol

from seagent.reports import instances, mining, questions
from seagent.v1 import evaluation_pb2 as pb


class Kind(Protocol):
    NOUN: str  # for one item of such a run
    HAS_ARTIFACTS: bool  # which `seagent artifact` and `seagent export` read

    def print_summary(self, run: pb.Run, results: list[pb.Result], everything: bool) -> None:
        """Print the report, up to its provenance. `everything` lifts the limit on long lists."""


_KINDS: dict[int, Kind] = {
    pb.RUN_KIND_SWE_BENCH: instances,
    pb.RUN_KIND_LOCALIZATION: instances,
    pb.RUN_KIND_QUESTIONS: questions,
    pb.RUN_KIND_MINING: mining,
}


def kind_of(run: pb.Run) -> Kind:
    return _KINDS.get(run.kind, instances)  # a newer server may know more kinds
