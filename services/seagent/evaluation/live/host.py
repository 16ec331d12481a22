"""Opens a trial's workspaces, within the limits of its run."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from seagent.evaluation import images, specs
from seagent.evaluation.workspaces import request_for
from seagent.families.live import Container
from seagent.sdk.workspaces import Workspace, fresh_workspace, open_workspace
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from seagent.v1.records_pb2 import Instance

_SLACK_SECONDS = 1800


class RunHost:
    """The `Host` of one attempt or episode. Its workspaces share one place among the sandboxes."""

    def __init__(
        self,
        stub: ExecutionServiceStub,
        run: Run,
        instance: Instance,
        variables: Mapping[str, str],
        attempt: int = 0,
    ) -> None:
        self.variables = variables
        self.overrides = run.spec.overrides.limits
        self.expendable: Workspace | None = None  # closed once nothing needs it
        self._stub, self._run, self._instance = stub, run, instance
        self.purpose = specs.purpose("workspace", attempt)

    async def open_for_solver(self, container: Container, idle_seconds: int) -> Workspace:
        if self._run.spec.sandbox == pb.SANDBOX_DOCKER:
            for wanted in self._instance.needs.builds:
                await images.build(self._stub, self._instance, wanted)
        return await open_workspace(self._stub, self._request(container, idle_seconds))

    @asynccontextmanager
    async def open(self, container: Container, is_last: bool) -> AsyncIterator[Workspace]:
        if is_last and self.expendable:
            await self.expendable.close()
        request = self._request(container, _SLACK_SECONDS)
        request.ClearField("agent_files")
        async with fresh_workspace(self._stub, request) as workspace:
            yield workspace

    def _request(self, container: Container, idle_seconds: int) -> pb.OpenWorkspaceRequest:
        instance_id = self._instance.task.instance_id
        request = request_for(self._run, instance_id, self.purpose, container.environment)
        request.limits.MergeFrom(container.limits)
        request.limits.MergeFrom(self.overrides)
        request.limits.timeout_seconds, request.online = idle_seconds, container.online
        return request
