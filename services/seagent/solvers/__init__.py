"""Who solves a task. A solver is given the issue and the code, and nothing else of an instance."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from seagent.sdk.workspaces import Workspace
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.localization_pb2 import Locations
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.usage_pb2 import Receipt


class Solver(Protocol):
    # It needs a key or an address that only Suggestion has, so a run calls it there.
    runs_in_suggestion: bool

    async def check(self, request: pb.CheckSolverRequest) -> pb.CheckSolverResponse:
        """Return the options with its own defaults, or raise an error that says what to fix."""

    async def solve(self, context: "SolveContext") -> "Solution": ...


@dataclass(frozen=True)
class Solution:
    """Where the options say `in_place`, the workspace is the solution, and there is no patch."""

    explanation: str = ""
    patch: bytes = b""
    failure: str = ""  # why there is no patch, or how the solver was stopped after making it
    left_out: Sequence[str] = ()  # new files of the workspace that the patch lacks


class SolveContext(Protocol):
    """One issue to solve. Nothing is cloned, localized or started until the solver asks for it."""

    issue: str
    run_uid: str  # empty outside a run's own process
    instance_id: str  # likewise

    @property
    def options(self) -> pb.Solver: ...

    @property
    def stored_replies(self) -> Sequence[Receipt]:
        """What earlier tries paid for, in order."""

    async def snapshot(self) -> Snapshot: ...

    async def locations(self) -> Locations: ...

    def workspace(self) -> AbstractAsyncContextManager[Workspace]:
        """Open a workspace. Its name is empty if the options call for none."""

    async def store_reply(self, reply: Receipt) -> None:
        """Account for a reply as soon as it is paid for."""

    async def store_trajectory(self, trajectory: bytes) -> None:
        """It is kept even if the solver then fails."""

    async def store_output(self, output: bytes) -> None:
        """Keep what an installed agent printed."""
