"""The workspace of a task, for an attempt or an episode."""

from collections.abc import Awaitable, Callable

from seagent.evaluation.shared_images import ready_task
from seagent.families import CHECK_OUT
from seagent.families.registry import patch_verifier
from seagent.rpc.channels import Stubs
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.records_pb2 import Instance
from seagent.v1.snapshot_pb2 import Snapshot


async def workspace_request(
    stubs: Stubs,
    run: Run,
    instance: Instance,
    purpose: str,
    idle_seconds: int,
    snapshot: Callable[[], Awaitable[Snapshot]],
) -> pb.OpenWorkspaceRequest:
    """The repository is cloned only if no image holds its commit."""
    task = await ready_task(stubs, run, instance)
    environment = patch_verifier(task.family).workspace(task)
    request = request_for(run, task.instance_id, purpose, environment)
    request.limits.timeout_seconds = idle_seconds
    request.check_out = CHECK_OUT in task.details
    if request.check_out or run.spec.sandbox == pb.SANDBOX_LOCAL:
        request.snapshot.CopyFrom(await snapshot())
    return request


def request_for(
    run: Run, instance_id: str, purpose: str, environment: pb.Environment
) -> pb.OpenWorkspaceRequest:
    return pb.OpenWorkspaceRequest(
        key=pb.ExecutionKey(run_uid=run.uid, instance_id=instance_id, purpose=purpose),
        image=environment.image,  # for an older replica, during an upgrade
        environment=environment,
        limits=run.spec.limits,
        sandbox=run.spec.sandbox,
        run_id=run.run_id,
        scheduling=run.spec.scheduling,
        owner=run.owner,
        agent_files=run.spec.solver.agent.files if run.spec.solver.HasField("agent") else None,
    )
