"""One EvaluationRun. Each pass observes its run, acts on it, and writes the status once."""

import time
from contextlib import suppress
from datetime import UTC, datetime

import structlog
from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.cluster import EVALUATION_RUN, Cluster, Object
from seagent.controller import specs, status
from seagent.controller.status import Standing
from seagent.controller.uploads import Uploads
from seagent.core.errors import (
    NotFoundError,
    SeagentError,
    blames_the_model,
    is_pull_limit,
    status_of,
)
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Owner

_HOPELESS = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.ALREADY_EXISTS)
_TRIES = 6  # about a minute, with the backoff
_IDLE_SECONDS = 30  # a finished run can still change: `seagent resume --retry`
_MAX_EVENTS = 50

log = structlog.get_logger()


class Reconciler:
    def __init__(
        self, resource: Object, cluster: Cluster, stub: EvaluationServiceStub, uploads: Uploads
    ) -> None:
        self._owner = Owner(name=resource["metadata"]["name"], uid=resource["metadata"]["uid"])
        self.run_id = f"{self._owner.name}-{self._owner.uid[:8]}"
        self._path = f"evaluationruns/{self._owner.name}"
        self._cluster = cluster
        self._stub = stub
        self._uploads = uploads
        self._status: Object = resource.get("status", {})  # newer than the watch's copy
        self._failures = 0
        self._events = 0

    async def reconcile(self, resource: Object) -> float:
        """Make one pass, and return the seconds until the next is due."""
        standing = await self._advance(resource["spec"], resource["metadata"]["generation"])
        if standing:
            await self._report(resource, standing)
        if self._status["phase"] in status.FINISHED:
            return await self._expire(resource["spec"])
        return _IDLE_SECONDS if self._status["phase"] == status.SUSPENDED else 2**self._failures

    async def _advance(self, spec: Object, generation: int) -> Standing | None:
        """Bring the run in line with the spec. None leaves a finished status as it is."""
        run = await self._find_run()
        stopped = run is None or run.state not in (pb.RUN_STATE_RUNNING, pb.RUN_STATE_COMPLETE)
        if stopped and self._status.get("phase") in status.FINISHED:
            return None
        if run is None and "runId" in self._status:
            return Standing(status.FAILED, "RunDeleted", f"The run {self.run_id} was deleted.")
        if run is None and spec["suspend"]:
            return Standing(status.SUSPENDED, status.SUSPENDED, "Not started.")
        try:
            if run is None:
                run = await self._create(spec)
            elif run.state == pb.RUN_STATE_FAILED and _is_out_of_money(run, spec):
                return Standing(
                    status.SUSPENDED, "BudgetSpent", "Raise spec.runBudget to go on.", run
                )
            elif self._awaits_its_owner(run, spec, generation):
                advice = f"To go on, run `seagent resume {self.run_id}`, or change the spec."
                reason = "PullLimit" if is_pull_limit(run.error) else "ModelUnusable"
                return Standing(status.SUSPENDED, reason, f"{run.error} {advice}", run)
            elif run.state == pb.RUN_STATE_FAILED and self._status.get("phase") == status.RUNNING:
                return self._setback("RunFailed", run.error)
            elif run.state != pb.RUN_STATE_COMPLETE:
                run = await self._steer(run, spec)
        except (AioRpcError, SeagentError) as error:
            code, message = status_of(error)
            if code in _HOPELESS:
                return Standing(status.FAILED, "InvalidSpec", message)
            return self._setback("CannotStart", message)
        if run.counts.done != self._status.get("done"):
            self._failures = 0
        return status.standing_of(run)

    def _awaits_its_owner(self, run: pb.Run, spec: Object, generation: int) -> bool:
        is_untouched = spec["suspend"] or self._status.get("observedGeneration") == generation
        lasts = blames_the_model(run.error) or is_pull_limit(run.error)
        return run.state == pb.RUN_STATE_FAILED and lasts and is_untouched

    def _setback(self, reason: str, message: str) -> Standing:
        self._failures += 1
        return Standing(
            status.PENDING if self._failures < _TRIES else status.FAILED, reason, message
        )

    async def _find_run(self) -> pb.Run | None:
        try:
            return (await self._stub.GetRun(pb.GetRunRequest(run_id=self.run_id))).run
        except AioRpcError as error:
            if error.code() != StatusCode.NOT_FOUND:
                raise
            return None

    async def _create(self, spec: Object) -> pb.Run:
        run = specs.run_spec(spec)
        await self._uploads.replace_uris(run, spec)
        request = pb.CreateRunRequest(
            run_id=self.run_id, spec=run, request_id=self._owner.uid, owner=self._owner
        )
        created = (await self._stub.CreateRun(request)).run
        for warning in created.warnings:
            await self._event("Warning", "Inputs", warning)
        return created

    async def _steer(self, run: pb.Run, spec: Object) -> pb.Run:
        parallelism, budget = specs.parallelism_of(spec), spec.get("runBudget", 0)
        if spec["suspend"]:  # on every pass: another replica of Execution may start a Job late
            return (await self._stub.CancelRun(pb.CancelRunRequest(run_id=self.run_id))).run
        if (
            run.state != pb.RUN_STATE_RUNNING
            or run.spec.parallelism != parallelism
            or run.owner != self._owner
            or run.spec.max_cost != budget
        ):
            request = pb.ResumeRunRequest(
                run_id=self.run_id,
                parallelism=parallelism,
                owner=self._owner,
                max_cost=budget,
                variables=spec.get("env"),
            )
            return (await self._stub.ResumeRun(request)).run
        return run

    async def _report(self, resource: Object, standing: Standing) -> None:
        earlier = self._status
        current = status.status_for(resource, earlier, standing, _now())
        if current == earlier:
            return
        patch = [
            {"op": "test", "path": "/metadata/uid", "value": self._owner.uid},  # not a namesake
            {"op": "add", "path": "/status", "value": current},
        ]
        await self._cluster.call("PATCH", f"{self._path}/status", patch)
        self._status = current
        if current["phase"] != earlier.get("phase") or current["message"] != earlier["message"]:
            fault = standing.phase == status.RUNNING and standing.run and standing.run.last_fault
            if fault and self._events < _MAX_EVENTS:
                await self._event("Warning", "Fault", fault)
            elif not fault:
                kind = "Warning" if standing.is_trouble else "Normal"
                await self._event(kind, standing.reason, standing.message)

    async def _expire(self, spec: Object) -> float:
        if "ttlSecondsAfterFinished" not in spec:
            return _IDLE_SECONDS
        finished = datetime.fromisoformat(self._status["completionTime"]).timestamp()
        left: float = finished + spec["ttlSecondsAfterFinished"] - time.time()
        if left <= 0:
            with suppress(NotFoundError):
                only_ours = {"preconditions": {"uid": self._owner.uid}}
                await self._cluster.call("DELETE", self._path, only_ours)
        return min(max(left, 1), _IDLE_SECONDS)

    async def _event(self, kind: str, reason: str, message: str) -> None:
        self._events += 1
        namespace = self._cluster.namespace
        about = {"name": self._owner.name, "uid": self._owner.uid, "namespace": namespace}
        event = {
            "metadata": {"generateName": f"{self._owner.name}."},
            "involvedObject": EVALUATION_RUN | about,
            "source": {"component": "seagent"},
            "type": kind,
            "reason": reason,
            "message": message[:1000],
            "firstTimestamp": _now(),
            "lastTimestamp": _now(),
            "count": 1,
        }
        try:
            await self._cluster.call("POST", "events", event)
        except SeagentError as error:  # the status says the same
            log.warning("cannot record an event", reason=str(error))


def _is_out_of_money(run: pb.Run, spec: Object) -> bool:
    return bool(0 < spec.get("runBudget", 0) <= run.counts.usage.cost)


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
