"""Readies a task's image for a sandbox: builds it, and finds out whether it holds the commit."""

import secrets

from cachetools import TTLCache
from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.core.errors import AbortedError
from seagent.core.messages import content_hash
from seagent.evaluation import images
from seagent.families import CHECK_OUT
from seagent.rpc.channels import Stubs
from seagent.runs.sandboxes import release
from seagent.sdk.sandboxes import LOG, run_sandbox
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.records_pb2 import Instance

_PUBLISHED = "sweb.eval."  # in the name of each of SWE-bench's images
_PUBLISHED_SUBJECT = "SWE-bench"  # of their one commit on top of the base
_READ_HEAD = """cd /testbed && git config --global --add safe.directory /testbed &&
git log -1 --format='head %H %P%n%s'"""
_NO_SUCH_COMMIT = StatusCode.NOT_FOUND, StatusCode.INVALID_ARGUMENT, StatusCode.FAILED_PRECONDITION

_heads: TTLCache[tuple[str, str], tuple[list[str], str]] = TTLCache(maxsize=10_000, ttl=3600)


async def ready_task(stubs: Stubs, run: Run, instance: Instance) -> pb.Task:
    """Return the instance's task, marked if its commit has to be put into the image."""
    task = pb.Task()
    task.CopyFrom(instance.task)
    if run.spec.sandbox == pb.SANDBOX_DOCKER:
        for wanted in instance.needs.builds:
            await images.build(stubs.execution, instance, wanted)
    is_doubtful = (
        not task.family and _PUBLISHED not in task.image and task.repo and task.base_commit
    )
    if is_doubtful and run.spec.sandbox != pb.SANDBOX_LOCAL and await _lacks(stubs, run, task):
        task.details[CHECK_OUT] = "yes"
    return task


async def _lacks(stubs: Stubs, run: Run, task: pb.Task) -> bool:
    """An image holds a commit if it is its HEAD, or lies below one that only the image has."""
    image = await stubs.execution.InspectImage(pb.InspectImageRequest(image=task.image))
    if (key := (task.image, image.digest or run.uid)) not in _heads:
        _heads[key] = await _read_head(stubs, run, task)
    (head, *parents), subject = _heads[key]
    is_parent = any(parent.startswith(task.base_commit) for parent in parents)
    if head.startswith(task.base_commit) or (is_parent and subject == _PUBLISHED_SUBJECT):
        return False
    if not await _has(stubs, task.repo, task.base_commit):  # the image is all that there is
        return False
    return not is_parent or await _has(stubs, task.repo, head)


async def _has(stubs: Stubs, repo: str, commit: str) -> bool:
    try:
        await resolve_snapshot(stubs.snapshot, repo, commit)
    except AioRpcError as error:
        if error.code() in _NO_SUCH_COMMIT:
            return False
        raise
    return True


async def _read_head(stubs: Stubs, run: Run, task: pb.Task) -> tuple[list[str], str]:
    """Return the image's HEAD followed by its parents, and its subject."""
    purpose = f"head-{secrets.token_hex(4)}"
    spec = pb.SandboxSpec(
        key=pb.ExecutionKey(run_uid=run.uid, instance_id=task.instance_id, purpose=purpose),
        environment=pb.Environment(image=task.image, folder="/"),
        command=_READ_HEAD,
        fingerprint=content_hash(task.image)[:32],
        limits=run.spec.limits,
        sandbox=run.spec.sandbox,
        run_id=run.run_id,
        scheduling=run.spec.scheduling,
        owner=run.owner,
    )
    try:
        async with run_sandbox(stubs.execution, spec, {}) as (report, outputs):
            said = outputs[LOG].read(10_000).decode(errors="replace")
    finally:
        await release(stubs.execution, run, task.instance_id, purpose)
    if report.cause != pb.EXIT_CAUSE_EXITED:
        raise AbortedError(report.fault or f"the commit in {task.image} could not be read")
    commits, _, subject = f"\n{said}".partition("\nhead ")[2].partition("\n")
    return commits.split() or [""], subject.strip()
