"""The families of benchmarks, each of which judges its own tasks."""

from collections.abc import Iterable
from typing import Protocol

from seagent.core.messages import content_hash
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance


class Verifier(Protocol):
    """Files in, a command, files out; and then a pure function from those to a verdict.

    An `Execution` names one task, one patch, and the paths whose changes must not count.
    """

    @property
    def version(self) -> str:
        """It changes whenever a verdict can, which retires the cached ones."""

    def check(self, log_parsers: Iterable[str]) -> None:
        """Raise an error unless this process can judge such tasks."""

    def command(self, task: pb.Task) -> pb.SandboxSpec:
        """Return the environment, the command and the names of its outputs."""

    def inputs(self, execution: pb.Execution, patch: bytes) -> Files: ...

    def verdict(self, execution: pb.Execution, report: pb.ExitReport, files: Files) -> pb.Verdict:
        """Its outcome is infra_error if the sandbox is to blame."""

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
    return spec
