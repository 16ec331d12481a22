"""Grading in place: the tests run in the solver's own workspace, with what it left running."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from seagent.sdk.workspaces import Workspace
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance


@runtime_checkable
class LiveVerifier(Protocol):
    @property
    def version(self) -> str: ...

    def check(self, log_parsers: Iterable[str]) -> None:
        """As for a `Verifier`."""

    def trial(self, instance: Instance, host: "Host") -> "Trial": ...


@dataclass(frozen=True)
class Container:
    environment: pb.Environment
    limits: pb.Limits  # zero where the task names none
    online: bool


@dataclass(frozen=True)
class Step:
    instruction: str
    seconds: int  # for the solver; zero if the task names none


class Host(Protocol):
    """What a run or an episode lends to a trial."""

    @property
    def variables(self) -> Mapping[str, str]:
        """Those that the user passed by name."""

    @property
    def overrides(self) -> pb.Limits:
        """The limits that the user gave."""

    def open(self, container: Container, is_last: bool) -> AbstractAsyncContextManager[Workspace]:
        """Open a second workspace. With `is_last`, the solver's is no longer needed."""


class Trial(Protocol):
    """One task's steps, each of which is begun, solved and verified. A fault raises."""

    @property
    def container(self) -> Container:
        """The solver's workspace."""

    @property
    def steps(self) -> Sequence[Step]: ...

    async def begin(self, workspace: Workspace, step: int) -> pb.Verdict | None:
        """Make ready for the solver. Return a verdict if its earlier work prevents that."""

    async def run_reference(
        self, workspace: Workspace, step: int, seconds: int
    ) -> pb.RunCommandResponse:
        """Run the task's own solution in the solver's place."""

    async def verify(self, workspace: Workspace, step: int) -> tuple[pb.Verdict, bytes]:
        """Return the step's verdict, and its tests' output."""

    def goes_on(self, verdicts: Sequence[pb.Verdict]) -> bool:
        """Tell whether another step follows those that ended so."""

    def verdict(self, verdicts: Sequence[pb.Verdict]) -> pb.Verdict:
        """Return the task's verdict from those of its steps."""
