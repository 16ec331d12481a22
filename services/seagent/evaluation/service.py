import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import UTC
from typing import TypeVar

from google.protobuf.message import Message

from seagent.core.errors import InvalidInputError, NotFoundError, NotReadyError
from seagent.core.limits import PIECE_BYTES, require_few
from seagent.core.messages import pieces
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.evaluation.conversion import convert
from seagent.evaluation.episodes.calls import EpisodeCalls
from seagent.evaluation.episodes.pool import Pool
from seagent.evaluation.images import build_each
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.inspection import result_in_context
from seagent.evaluation.kind import TaskKind
from seagent.evaluation.logs import Logs
from seagent.evaluation.pruning import prune
from seagent.evaluation.recording import record
from seagent.evaluation.regrading import Regrader
from seagent.evaluation.selection import drop_unsupported, images_of, select
from seagent.evaluation.specs import require_controllable
from seagent.evaluation.variables import Variables
from seagent.mining.kind import MiningKind
from seagent.qa.kind import QuestionsKind
from seagent.qa.uploads import store_cases
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.runs import specs
from seagent.runs.attempts import id_of
from seagent.runs.capacity import Capacity
from seagent.runs.catalog import Catalog
from seagent.runs.comparing import compare
from seagent.runs.kinds import Kind
from seagent.runs.lifecycle import Lifecycle
from seagent.runs.listing import position
from seagent.runs.pairing import Finished
from seagent.runs.ranking import MOST_RUNS, rank
from seagent.runs.records import result_name
from seagent.runs.states import States
from seagent.runs.uploads import find_stamped
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import Instance, Manifest
from seagent.v1.suggestion_pb2 import STRATEGY_EXTERNAL

M = TypeVar("M", bound=Message)
Upload = pb.UploadDatasetRequest | pb.UploadPredictionsRequest

_IMAGES_AT_ONCE = 1000
_LARGEST_PAGE = 1000


class EvaluationService(EpisodeCalls, Service):
    name = "seagent.v1.EvaluationService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._store = Store(settings)
        self._inputs = Inputs(self._store, settings.allowed_hosts, stubs.snapshot)
        self._execution, self._snapshots = stubs.execution, stubs.snapshot
        self._variables = Variables()
        self._tasks = TaskKind(settings, self._store, self._inputs, stubs, self._variables)
        self._questions = QuestionsKind(settings, self._store, stubs)
        self._mining = MiningKind(settings, self._store, stubs)
        self._states = States(settings.home)
        capacity = Capacity(settings.max_sandboxes)
        self._lifecycle = Lifecycle(
            settings, self._states, capacity, stubs.execution, self._kind_of
        )
        self._catalog = Catalog(self._store, self._states, self._lifecycle)
        self._regrader = Regrader(self._store, self._inputs, self._catalog)
        self._episodes = Pool(settings, self._store, stubs, capacity, self._variables)
        self._logs = Logs(self._store)
        self._token = settings.caller.token

    def _kind_of(self, spec: pb.RunSpec) -> Kind:
        if spec.HasField("mining"):
            return self._mining
        return self._questions if spec.HasField("questions") else self._tasks

    async def recover(self) -> None:
        await self._episodes.recover()  # first, since their workspaces already exist
        await self._catalog.resume_interrupted()

    async def close(self) -> None:
        await self._lifecycle.close()
        await self._episodes.shut_down()
        await self._questions.models.aclose()
        await self._mining.models.close()

    async def UploadDataset(
        self, request_iterator: AsyncIterator[pb.UploadDatasetRequest], context: Context
    ) -> pb.UploadDatasetResponse:
        first = await anext(requests := aiter(request_iterator), pb.UploadDatasetRequest())
        data = _data(first, requests)
        name, instances = await self._inputs.upload_dataset(first, data)
        return pb.UploadDatasetResponse(name=name, instances=instances)

    async def FindDataset(
        self, request: pb.FindDatasetRequest, context: Context
    ) -> pb.FindDatasetResponse:
        return pb.FindDatasetResponse(name=await find_stamped(self._store, request.stamp))

    async def UploadPredictions(
        self, request_iterator: AsyncIterator[pb.UploadPredictionsRequest], context: Context
    ) -> pb.UploadPredictionsResponse:
        first = await anext(requests := aiter(request_iterator), pb.UploadPredictionsRequest())
        data = _data(first, requests)
        name, instances = await self._inputs.upload_predictions(first.file_name, data)
        return pb.UploadPredictionsResponse(name=name, instances=instances)

    async def UploadCases(
        self, request_iterator: AsyncIterator[pb.UploadCasesRequest], context: Context
    ) -> pb.UploadCasesResponse:
        return pb.UploadCasesResponse(name=await store_cases(self._store, aiter(request_iterator)))

    async def ListImages(
        self, request: pb.ListImagesRequest, context: Context
    ) -> AsyncIterator[pb.ListImagesResponse]:
        dataset = await self._inputs.dataset(request.dataset)
        images = images_of(select(dataset, request.dataset, None), dataset.source)
        for start in range(0, len(images), _IMAGES_AT_ONCE):
            yield pb.ListImagesResponse(images=images[start : start + _IMAGES_AT_ONCE])

    async def BuildImages(
        self, request: pb.BuildImagesRequest, context: Context
    ) -> AsyncIterator[pb.BuildImagesResponse]:
        dataset = await self._inputs.dataset(request.dataset)
        selection = select(dataset, request.dataset, None)
        drop_unsupported(selection)
        async for built in build_each(self._execution, self._store, selection.entries):
            yield built

    async def ConvertDataset(
        self, request: pb.ConvertDatasetRequest, context: Context
    ) -> AsyncIterator[pb.ConvertDatasetResponse]:
        async for piece in convert(self._store, self._inputs, self._snapshots, request.dataset):
            yield piece

    async def CreateRun(
        self, request: pb.CreateRunRequest, context: Context
    ) -> pb.CreateRunResponse:
        specs.require_retryable(request.retry)
        if request.run_id:
            self._catalog.records(request.run_id)  # refuses a bad id before any download
        await self._variables.take(request.spec.variables)
        plan = await self._kind_of(request.spec).plan(request.spec)
        records = await self._catalog.start(request, plan)
        return pb.CreateRunResponse(run=await self._states.get(records))

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.GetRunResponse:
        records = await self._catalog.find(request.run_id)
        return pb.GetRunResponse(run=await self._states.get(records))

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> pb.ListRunsResponse:
        size = _page_size(request.page_size)
        wants_all = size == _LARGEST_PAGE and not request.page_token
        runs = self._catalog.runs(request.page_token, size + 1, check=wants_all)
        page, token = await _page(runs, size)
        page.sort(key=position, reverse=True)  # one may have been listed in another's place
        return pb.ListRunsResponse(runs=page, next_page_token=token)

    async def WatchRun(
        self, request: pb.WatchRunRequest, context: Context
    ) -> AsyncIterator[pb.WatchRunResponse]:
        async for run in self._states.watch(self._catalog.records(request.run_id)):
            yield pb.WatchRunResponse(run=run)

    async def CancelRun(
        self, request: pb.CancelRunRequest, context: Context
    ) -> pb.CancelRunResponse:
        records = self._catalog.records(request.run_id)
        await self._lifecycle.cancel(records)
        return pb.CancelRunResponse(run=await self._states.get(records))

    async def ResumeRun(
        self, request: pb.ResumeRunRequest, context: Context
    ) -> pb.ResumeRunResponse:
        specs.require_retryable(request.retry)
        records = self._catalog.records(request.run_id)
        await self._variables.take(request.variables)
        terms = pb.Run()
        terms.CopyFrom(await self._states.get(records))
        terms.owner.CopyFrom(request.owner)
        terms.spec.control = request.control
        require_controllable(terms.spec)
        if request.HasField("max_cost"):
            terms.spec.max_cost = specs.checked_budget(request.max_cost)
        if request.HasField("remove_images"):
            terms.spec.remove_images = request.remove_images
        if request.HasField("parallelism"):
            terms.spec.parallelism.CopyFrom(specs.completed_parallelism(request.parallelism))
        await self._lifecycle.resume(records, request.retry, terms)
        return pb.ResumeRunResponse(run=await self._states.get(records))

    async def DeleteRun(
        self, request: pb.DeleteRunRequest, context: Context
    ) -> pb.DeleteRunResponse:
        await self._lifecycle.delete(self._catalog.records(request.run_id))
        return pb.DeleteRunResponse()

    async def ListResults(
        self, request: pb.ListResultsRequest, context: Context
    ) -> pb.ListResultsResponse:
        records = self._catalog.records(request.run_id)
        await records.plan()  # an unknown run is an error, not an empty list
        if not re.fullmatch(r"[\w.=-]{0,200}", request.page_token, re.ASCII):  # it goes into a key
            raise InvalidInputError("the page token is not one that a page of results gave")
        results = records.results(after=request.page_token)
        named = ((result_name(*id_of(result)), result) async for result in results)
        page, token = await _page(named, _page_size(request.page_size))
        return pb.ListResultsResponse(results=page, next_page_token=token)

    async def GetResult(
        self, request: pb.GetResultRequest, context: Context
    ) -> pb.GetResultResponse:
        records = self._catalog.records(request.run_id)
        return await result_in_context(self._store, records, request.instance_id, request.sample)

    async def CompareRuns(
        self, request: pb.CompareRunsRequest, context: Context
    ) -> pb.CompareRunsResponse:
        sides = [await self._finished(name) for name in (request.before, request.after)]
        return pb.CompareRunsResponse(comparison=await asyncio.to_thread(compare, *sides))

    async def RankRuns(self, request: pb.RankRunsRequest, context: Context) -> pb.RankRunsResponse:
        require_few("run_ids", request.run_ids, MOST_RUNS)
        runs = [await self._finished(name) for name in request.run_ids]
        return pb.RankRunsResponse(leaderboard=await asyncio.to_thread(rank, runs, request.measure))

    async def _finished(self, name: str) -> Finished:
        run = await self._states.get(records := await self._catalog.find(name))
        return Finished(run, [result async for result in records.results()])

    async def ListTasks(
        self, request: pb.ListTasksRequest, context: Context
    ) -> AsyncIterator[pb.ListTasksResponse]:
        plan = await self._catalog.records(request.run_id).plan()
        if plan.run.kind == pb.RUN_KIND_QUESTIONS:
            raise InvalidInputError(f"{request.run_id} is a run of questions, which has no tasks")
        if plan.run.kind == pb.RUN_KIND_MINING:
            raise InvalidInputError(f"{request.run_id} mined tasks: `seagent mine` writes them")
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
        async with aclosing(record(self._catalog, self._states, aiter(request_iterator))) as runs:
            async for run in runs:
                yield pb.RecordRunResponse(run=run)

    async def ReadArtifact(
        self, request: pb.ReadArtifactRequest, context: Context
    ) -> AsyncIterator[pb.ReadArtifactResponse]:
        records = self._catalog.records(request.run_id)
        await records.plan()
        key = records.of(request.instance_id, request.sample).artifact_key(request.name)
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

    async def SearchArtifact(
        self, request: pb.SearchArtifactRequest, context: Context
    ) -> pb.SearchArtifactResponse:
        return await self._logs.search(self._catalog.records(request.run_id), request)

    async def DiagnoseResults(
        self, request: pb.DiagnoseResultsRequest, context: Context
    ) -> AsyncIterator[pb.DiagnoseResultsResponse]:
        async for diagnosis in self._logs.diagnose(self._catalog.records(request.run_id), request):
            yield pb.DiagnoseResultsResponse(diagnosis=diagnosis)

    async def ClaimAssignment(
        self, request: pb.ClaimAssignmentRequest, context: Context
    ) -> pb.ClaimAssignmentResponse:
        records = await self._catalog.find(request.run_id)
        run = await self._states.get(records)
        if run.spec.solver.strategy != STRATEGY_EXTERNAL:
            raise InvalidInputError(f"{run.run_id} does not have the external strategy")
        if active := self._states.active.get(run.run_id):
            assignment = await self._tasks.assignments.claim(run.uid, until=active.stopping)
            return pb.ClaimAssignmentResponse(assignment=assignment)
        if run.state == pb.RUN_STATE_RUNNING:
            raise NotReadyError(
                f"another process is working on {run.run_id}: start it with --server"
            )
        return pb.ClaimAssignmentResponse()

    async def SubmitAssignment(
        self, request: pb.SubmitAssignmentRequest, context: Context
    ) -> pb.SubmitAssignmentResponse:
        self._tasks.assignments.submit(request)
        return pb.SubmitAssignmentResponse()

    async def PruneStore(
        self, request: pb.PruneStoreRequest, context: Context
    ) -> pb.PruneStoreResponse:
        before = request.unused_since.ToDatetime(UTC)
        return pb.PruneStoreResponse(freed_bytes=await prune(self._store, before, request.verdicts))


async def _data(first: Upload, rest: AsyncIterator[Upload]) -> AsyncIterator[bytes]:
    yield first.data
    async for request in rest:
        yield request.data


def _page_size(asked: int) -> int:
    if asked < 0:
        raise InvalidInputError("page_size cannot be negative")
    return min(asked or 100, _LARGEST_PAGE)


async def _page(items: AsyncIterator[tuple[str, M]], size: int) -> tuple[list[M], str]:
    """Take a page that fits in a message. Each item comes with the token of what follows it."""
    page: list[M] = []
    used, last = 0, ""
    async for token, item in items:
        used += item.ByteSize()
        if page and (len(page) == size or used > PIECE_BYTES):
            return page, last
        page.append(item)
        last = token
    return page, ""
