"""The families of benchmarks. Each reads its own datasets, and judges its own tasks.

A task is solved either by a patch, which a `Verifier` tests in a fresh sandbox, or in place, where
a `LiveVerifier` tests the workspace itself.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from seagent.core.messages import content_hash
from seagent.families.live import LiveVerifier
from seagent.formats.rows import Row
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance

# A key of Task.details: the image is shared, so each sandbox has the base commit put in first.
CHECK_OUT = "check_out"


class Published(NamedTuple):
    """A dataset on Hugging Face."""

    hub_id: str
    split: str = "test"  # taken unless the user names another
    revision: str = ""  # likewise; empty means the newest


class Family(Protocol):
    @property
    def name(self) -> str:
        """What --family calls it, in lower case."""

    @property
    def published(self) -> Mapping[str, Published]:
        """Its datasets, by the names that --dataset takes."""

    @property
    def verifier(self) -> "Verifier | LiveVerifier": ...

    def recognizes(self, row: Row) -> bool: ...

    def instance(self, row: Row) -> Instance:
        """Read a row, or raise its `error`."""

    def lacks(self, instance: Instance) -> list[str]:
        """Name what some runs need and it lacks. evaluation/selection.py lists those names."""


class Verifier(Protocol):
    """Files in, a command, files out; and then a pure function from those to a verdict.

    An `Execution` names one task, one patch, and the paths whose changes must not count.
    """

    @property
    def version(self) -> str:
        """It changes whenever a verdict can, which retires the cached ones."""

    @property
    def has_entry_point(self) -> bool:
        """Whether its images have one, which would keep another harness from starting them."""

    def check(self, log_parsers: Iterable[str]) -> None:
        """Raise an error unless this process can judge such tasks."""

    def workspace(self, task: pb.Task) -> pb.Environment:
        """Return where a solver makes its patch."""

    def command(self, task: pb.Task) -> pb.SandboxSpec:
        """Return the environment, the command and the names of its outputs."""

    def inputs(self, execution: pb.Execution, patch: bytes) -> Files:
        """The patch is `patch.diff`. If that is empty, the command tests the folder as it is."""

    def verdict(self, execution: pb.Execution, report: pb.ExitReport, files: Files) -> pb.Verdict:
        """Its outcome is infra_error if the sandbox is to blame."""

    def grader(self, task: pb.Task) -> Files:
        """Return `verdict` as a program that needs only Python 3.6, for a converted task.

        `grader.py FOLDER STATUS` prints 1 or 0, or fails if it cannot judge. The folder has the
        inputs, the outputs and `log`. STATUS is the command's exit status, or "killed".
        """

    def regrade(self, task: pb.Task, saved: bytes, name: str) -> pb.Verdict:
        """Judge a log that we or the family's own harness saved."""

    def suspect_paths(self, instance: Instance, patch: bytes) -> list[str]:
        """Return the patch's files that the strict verdict leaves out."""


def sandbox_spec(verifier: Verifier, execution: pb.Execution) -> pb.SandboxSpec:
    # Running sandboxes carry this hash. If it changed, an upgrade could not adopt them.
    fingerprint = content_hash(
        execution.task, execution.limits, execution.patch_sha256, *execution.restore_paths
    )
    spec = pb.SandboxSpec(
        key=execution.key,
        fingerprint=fingerprint[:32],
        limits=execution.limits,
        sandbox=execution.sandbox,
        run_id=execution.run_id,
        scheduling=execution.scheduling,
        owner=execution.owner,
    )
    spec.MergeFrom(verifier.command(execution.task))
    spec.environment.check_out = CHECK_OUT in execution.task.details
    return spec
