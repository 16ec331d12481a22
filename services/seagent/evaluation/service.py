import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from datetime import UTC
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.limits import PIECE_BYTES
from seagent.core.messages import pieces
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.evaluation import specs
from seagent.evaluation.inputs import Inputs, Kind
from seagent.evaluation.inspection import result_in_context
from seagent.evaluation.planning import Planner
from seagent.evaluation.pruning import prune
from seagent.evaluation.recording import record
from seagent.evaluation.regrading import Regrader
from seagent.evaluation.selection import images_of, select
from seagent.evaluation.shared import Shared
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.runs.capacity import Capacity
from seagent.runs.catalog import Catalog, position
from seagent.runs.comparing import Finished, compare
from seagent.runs.lifecycle import Lifecycle
from seagent.runs.records import result_name
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import evaluation_pb2_grpc as rpc
from seagent.v1.records_pb2 import Instance, Manifest

M = TypeVar("M", bound=Message)

_IMAGES_AT_ONCE = 1000


class EvaluationService(rpc.EvaluationServiceServicer, Service):
    name = "seagent.v1.EvaluationService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._store = Store(settings)
        self._inputs = Inputs(self._store, settings.allowed_hosts)
        self._planner = Planner(self._store, self._inputs, stubs)
        capacity = Capacity(settings.max_sandboxes)
        self._shared = Shared(self._store, stubs, capacity, settings.outage_seconds)
        self._lifecycle = Lifecycle(settings.home, self._shared)
        self._catalog = Catalog(settings.home, self._store, self._lifecycle)
        self._regrader = Regrader(self._store, self._inputs, self._catalog)

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_EvaluationServiceServicer_to_server(self, server)

    async def recover(self) -> None:
        await self._catalog.resume_interrupted()

    async def close(self) -> None:
        await self._lifecycle.close()

    async def UploadDataset(
        self, request_iterator: AsyncIterator[pb.UploadDatasetRequest], context: Context
    ) -> pb.UploadDatasetResponse:
        name, instances = await self._upload("dataset", request_iterator)
        return pb.UploadDatasetResponse(name=name, instances=instances)

    async def UploadPredictions(
        self, request_iterator: AsyncIterator[pb.UploadPredictionsRequest], context: Context
    ) -> pb.UploadPredictionsResponse:
        name, instances = await self._upload("predictions", request_iterator)
        return pb.UploadPredictionsResponse(name=name, instances=instances)

    async def ListImages(
        self, request: pb.ListImagesRequest, context: Context
    ) -> AsyncIterator[pb.ListImagesResponse]:
        dataset = await self._inputs.dataset(request.dataset)
        images = images_of(select(dataset, request.dataset.instance_ids, None), dataset.source)
        for start in range(0, len(images), _IMAGES_AT_ONCE):
            yield pb.ListImagesResponse(images=images[start : start + _IMAGES_AT_ONCE])

    async def CreateRun(
        self, request: pb.CreateRunRequest, context: Context
    ) -> pb.CreateRunResponse:
        specs.require_retryable(request.retry)
        if request.run_id:
            self._catalog.journal(request.run_id)  # refuses a bad id before any download
        journal = await self._catalog.start(request, await self._planner.plan(request.spec))
        return pb.CreateRunResponse(run=await self._lifecycle.get(journal))

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.GetRunResponse:
        journal = await self._catalog.find(request.run_id)
        return pb.GetRunResponse(run=await self._lifecycle.get(journal))

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> pb.ListRunsResponse:
        runs = (
            await self._lifecycle.get(self._catalog.journal(run.run_id))
            for run in [plan.run for plan in await self._catalog.plans()]
            if not request.page_token or position(run) < request.page_token
        )
        page, token = await _page(runs, request.page_size, position)
        return pb.ListRunsResponse(runs=page, next_page_token=token)

    async def WatchRun(
        self, request: pb.WatchRunRequest, context: Context
    ) -> AsyncIterator[pb.WatchRunResponse]:
        async for run in self._lifecycle.watch(self._catalog.journal(request.run_id)):
            yield pb.WatchRunResponse(run=run)

    async def CancelRun(
        self, request: pb.CancelRunRequest, context: Context
    ) -> pb.CancelRunResponse:
        journal = self._catalog.journal(request.run_id)
        await self._lifecycle.cancel(journal)
        return pb.CancelRunResponse(run=await self._lifecycle.get(journal))

    async def ResumeRun(
        self, request: pb.ResumeRunRequest, context: Context
    ) -> pb.ResumeRunResponse:
        specs.require_retryable(request.retry)
        journal = self._catalog.journal(request.run_id)
        terms = pb.Run()
        terms.CopyFrom(await self._lifecycle.get(journal))
        terms.owner.CopyFrom(request.owner)
        if request.HasField("max_cost"):
            terms.spec.max_cost = specs.checked_budget(request.max_cost)
        if request.HasField("remove_images"):
            terms.spec.remove_images = request.remove_images
        if request.HasField("parallelism"):
            terms.spec.parallelism.CopyFrom(specs.completed_parallelism(request.parallelism))
        await self._lifecycle.resume(journal, request.retry, terms)
        return pb.ResumeRunResponse(run=await self._lifecycle.get(journal))

    async def DeleteRun(
        self, request: pb.DeleteRunRequest, context: Context
    ) -> pb.DeleteRunResponse:
        await self._lifecycle.delete(self._catalog.journal(request.run_id))
        return pb.DeleteRunResponse()

    async def ListResults(
        self, request: pb.ListResultsRequest, context: Context
    ) -> pb.ListResultsResponse:
        journal = self._catalog.journal(request.run_id)
        await journal.plan()  # an unknown run is an error, not an empty list
        results = journal.results(after=request.page_token)
        page, token = await _page(
            results, request.page_size, lambda r: result_name(r.instance_id, r.sample)
        )
        return pb.ListResultsResponse(results=page, next_page_token=token)

    async def GetResult(
        self, request: pb.GetResultRequest, context: Context
    ) -> pb.GetResultResponse:
        journal = self._catalog.journal(request.run_id)
        return await result_in_context(self._store, journal, request.instance_id, request.sample)

    async def CompareRuns(
        self, request: pb.CompareRunsRequest, context: Context
    ) -> pb.CompareRunsResponse:
        sides = []
        for name in (request.before, request.after):
            run = await self._lifecycle.get(journal := await self._catalog.find(name))
            sides.append(Finished(run, [result async for result in journal.results()]))
        return pb.CompareRunsResponse(comparison=await asyncio.to_thread(compare, *sides))

    async def ListTasks(
        self, request: pb.ListTasksRequest, context: Context
    ) -> AsyncIterator[pb.ListTasksResponse]:
        plan = await self._catalog.journal(request.run_id).plan()
        if plan.run.kind == pb.RUN_KIND_QUESTIONS:
            raise InvalidInputError(f"{request.run_id} is a run of questions, which has no tasks")
        for entry in (await self._store.fetch(plan.manifest, Manifest)).entries:
            task = (await self._store.fetch(entry.instance, Instance)).task
            task.repo = without_secrets(task.repo)
            yield pb.ListTasksResponse(tasks=[task])

    async def RegradeLogs(
        self, request_iterator: AsyncIterator[pb.RegradeLogsRequest], context: Context
    ) -> pb.RegradeLogsResponse:
        return pb.RegradeLogsResponse(run=await self._regrader.regrade(aiter(request_iterator)))

    async def RecordRun(
        self, request_iterator: AsyncIterator[pb.RecordRunRequest], context: Context
    ) -> AsyncIterator[pb.RecordRunResponse]:
        async with aclosing(
            record(self._catalog, self._lifecycle, aiter(request_iterator))
        ) as runs:
            async for run in runs:
                yield pb.RecordRunResponse(run=run)

    async def ReadArtifact(
        self, request: pb.ReadArtifactRequest, context: Context
    ) -> AsyncIterator[pb.ReadArtifactResponse]:
        journal = self._catalog.journal(request.run_id)
        await journal.plan()
        key = journal.artifact_key(request.instance_id, request.name, request.sample)
        try:
            size = await self._store.size(key)
            if not (part := range(size)[request.offset :][: max(0, request.limit) or None]):
                yield pb.ReadArtifactResponse(size=size)
                return
            async for data in self._store.read(key, part):
                for piece in pieces(data):
                    yield pb.ReadArtifactResponse(data=piece, size=size)
        except FileNotFoundError:
            raise NotFoundError(
                f"the run {request.run_id} has no {request.name} for {request.instance_id}"
            ) from None

    async def ClaimAssignment(
        self, request: pb.ClaimAssignmentRequest, context: Context
    ) -> pb.ClaimAssignmentResponse:
        journal = await self._catalog.find(request.run_id)
        return pb.ClaimAssignmentResponse(assignment=await self._lifecycle.claim(journal))

    async def SubmitAssignment(
        self, request: pb.SubmitAssignmentRequest, context: Context
    ) -> pb.SubmitAssignmentResponse:
        self._shared.assignments.submit(request)
        return pb.SubmitAssignmentResponse()

    async def PruneStore(
        self, request: pb.PruneStoreRequest, context: Context
    ) -> pb.PruneStoreResponse:
        before = request.unused_since.ToDatetime(UTC)
        return pb.PruneStoreResponse(freed_bytes=await prune(self._store, before, request.verdicts))

    async def _upload(
        self,
        kind: Kind,
        requests: AsyncIterator[pb.UploadDatasetRequest | pb.UploadPredictionsRequest],
    ) -> tuple[str, int]:
        requests = aiter(requests)
        first = await anext(requests, pb.UploadDatasetRequest())

        async def data() -> AsyncIterator[bytes]:
            yield first.data
            async for request in requests:
                yield request.data

        return await self._inputs.upload(kind, first.file_name, data())


async def _page(
    items: AsyncIterator[M], size: int, token_of: Callable[[M], str]
) -> tuple[list[M], str]:
    """Take a page that fits in a message, and return the token of the next."""
    if size < 0:
        raise InvalidInputError("page_size cannot be negative")
    page: list[M] = []
    used = 0
    async for item in items:
        used += item.ByteSize()
        if page and (len(page) == min(size or 100, 1000) or used > PIECE_BYTES):
            return page, token_of(page[-1])
        page.append(item)
    return page, ""
