"""Has Evaluation read failed results' logs, and remembers what it found."""

import asyncio
from collections.abc import Sequence

from cachetools import LRUCache
from grpc.aio import AioRpcError

from seagent.core.artifacts import LOG
from seagent.core.errors import status_of
from seagent.core.messages import content_hash
from seagent.reports.causes import needs_diagnosis
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

FAILURES = 100  # on a page
_IN_ONE_CALL = 1000

Key = tuple[str, int, int]


class Diagnoses:
    def __init__(self, stub: EvaluationServiceStub) -> None:
        self._stub = stub
        self._of_runs = LRUCache[str, _OfRun](16)
        self._of_logs = LRUCache[str, pb.Diagnosis](64)  # each click on a test asks again

    async def of_log(self, run: pb.Run, result: pb.Result, name: str, page: int) -> pb.Diagnosis:
        request = _request(run, [result], name, FAILURES, skip=(page - 1) * FAILURES)
        key = content_hash(run.uid, result, request)
        if key not in self._of_logs:
            (self._of_logs[key],) = [
                each.diagnosis async for each in self._stub.DiagnoseResults(request)
            ]
        return self._of_logs[key]

    async def of_run(
        self, run: pb.Run, results: Sequence[pb.Result], seconds: float | None
    ) -> tuple[list[pb.Diagnosis | None], str]:
        """Return what is known of each result after so long, and any error that was met.

        A large run's logs take a while, so they go on being read for the page's next update.
        """
        own = self._of_runs.setdefault(run.uid or run.run_id, _OfRun())
        unread = [r for r in results if needs_diagnosis(r) and _key(r) not in own.known]
        if unread:
            if own.reading is None or own.reading.done():
                own.reading = asyncio.create_task(own.read(self._stub, run, unread))
            await asyncio.wait([own.reading], timeout=seconds)
        return [own.known.get(_key(each)) for each in results], own.error


class _OfRun:
    def __init__(self) -> None:
        self.known: dict[Key, pb.Diagnosis] = {}
        self.reading: asyncio.Task[None] | None = None
        self.error = ""

    async def read(self, stub: EvaluationServiceStub, run: pb.Run, unread: list[pb.Result]) -> None:
        try:
            for first in range(0, len(unread), _IN_ONE_CALL):
                batch = unread[first : first + _IN_ONE_CALL]
                keys = map(_key, batch)
                async for each in stub.DiagnoseResults(_request(run, batch, LOG, 1)):
                    self.known[next(keys)] = each.diagnosis
            self.error = ""
        except AioRpcError as error:
            self.error = status_of(error)[1]


def _key(result: pb.Result) -> Key:
    """Only a retry gives a result another log."""
    return result.instance_id, result.sample, len(result.earlier_outcomes)


def _request(
    run: pb.Run, results: Sequence[pb.Result], name: str, limit: int, skip: int = 0
) -> pb.DiagnoseResultsRequest:
    keys = [pb.ResultKey(instance_id=each.instance_id, sample=each.sample) for each in results]
    return pb.DiagnoseResultsRequest(
        run_id=run.run_id, results=keys, name=name, skip=skip, limit=limit
    )
