"""Asks the Localization and Suggestion services, and joins the parts of the answer."""

from dataclasses import dataclass, field

from seagent.core.usage import add_usage
from seagent.rpc.channels import Stubs
from seagent.v1.localization_pb2 import LocalizeRequest, LocalizeResponse
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, SuggestResponse
from seagent.v1.usage_pb2 import Usage

_LOCATIONS = 100


@dataclass
class Suggestion:
    """Filled as parts arrive, so that it is right even if the call then fails."""

    explanation: bytearray = field(default_factory=bytearray)
    patch: bytearray = field(default_factory=bytearray)
    trajectory: bytearray = field(default_factory=bytearray)
    output: bytearray = field(default_factory=bytearray)
    failure: str = ""
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)

    def add(self, part: SuggestResponse) -> None:
        add_usage(self.usage, part.receipt.usage)
        self.warnings += part.receipt.warnings
        self.explanation += part.explanation
        self.patch += part.patch
        self.trajectory += part.trajectory
        self.output += part.output
        self.failure += part.failure


async def locate(
    stubs: Stubs, snapshot: Snapshot, issue: str, solver: Solver, require_model: bool = False
) -> LocalizeResponse:
    """Find the code to show a solver."""
    request = LocalizeRequest(
        snapshot=snapshot,
        issue=issue,
        method=solver.localization,
        top=_LOCATIONS,
        rerank=solver.rerank,
        model=solver.model,
        api=solver.api,
        require_model=require_model,
        source_folder=solver.source_folder,
    )
    return await stubs.localization.Localize(request)
