"""The workspace of a task, for an attempt or an episode."""

from collections.abc import Awaitable, Callable

from seagent.families.registry import patch_verifier
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.snapshot_pb2 import Snapshot


async def workspace_request(
    run: Run,
    task: pb.Task,
    purpose: str,
    idle_seconds: int,
    snapshot: Callable[[], Awaitable[Snapshot]],
) -> pb.OpenWorkspaceRequest:
    """The repository is cloned only for the local sandbox, which has no image that holds it."""
    request = pb.OpenWorkspaceRequest(
        key=pb.ExecutionKey(run_uid=run.uid, instance_id=task.instance_id, purpose=purpose),
        image=task.image,  # for an older replica, during an upgrade
        environment=patch_verifier(task.family).workspace(task),
        snapshot=await snapshot() if run.spec.sandbox == pb.SANDBOX_LOCAL else None,
        limits=run.spec.limits,
        sandbox=run.spec.sandbox,
        run_id=run.run_id,
        scheduling=run.spec.scheduling,
        owner=run.owner,
        agent_files=run.spec.solver.agent.files if run.spec.solver.HasField("agent") else None,
    )
    request.limits.timeout_seconds = idle_seconds
    return request
