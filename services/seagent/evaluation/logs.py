"""Reads stored logs where they lie, so that no client has to download one to search it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from io import BytesIO
from typing import TypeVar

from seagent.core import artifacts
from seagent.core.colours import plain_text, without_colours
from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded, require_few
from seagent.evaluation.inspection import stored_result
from seagent.families.tracebacks import Traceback, Tracebacks
from seagent.runs.records import RunRecords
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import Task, Verdict
from seagent.v1.records_pb2 import Instance

T = TypeVar("T")

_PAGE, _MOST = 100, 1000
_BLOCK_BYTES, _BEFORE_MATCH, _SHOWN_BYTES = 8192, 100, 300


class Logs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_memory = asyncio.Lock()  # one at a time, since a log may have 256 MiB

    async def search(
        self, records: RunRecords, request: pb.SearchArtifactRequest
    ) -> pb.SearchArtifactResponse:
        if not request.text:
            raise InvalidInputError("text is missing")
        result = await stored_result(records, request.instance_id, request.sample)
        search = partial(_search, request.text, _wanted(request.skip, request.limit))
        return await self._read(records, result, request.name, search)

    async def diagnose(
        self, records: RunRecords, request: pb.DiagnoseResultsRequest
    ) -> AsyncIterator[pb.Diagnosis]:
        require_few("results", request.results, _MOST)
        if request.name not in artifacts.VERDICTS:
            raise InvalidInputError(f"name must be one of {', '.join(artifacts.VERDICTS)}")
        wanted = _wanted(request.skip, request.limit)
        plan = await records.plan()
        entries = await records.entries(plan) if plan.run.kind == pb.RUN_KIND_SWE_BENCH else ()
        stored = {entry.instance_id: entry.instance for entry in entries}
        for key in request.results:
            result = await stored_result(records, key.instance_id, key.sample)
            digest = stored.get(key.instance_id)
            instance = await self._store.fetch(digest, Instance) if digest else Instance()
            verdict = getattr(result, artifacts.VERDICTS[request.name])
            diagnose = partial(_diagnose, instance.task, verdict, wanted)
            diagnosis = await self._read(records, result, request.name, diagnose)
            diagnosis.result.CopyFrom(key)
            yield diagnosis

    async def _read(
        self, records: RunRecords, result: pb.Result, name: str, read: Callable[[bytes], T]
    ) -> T:
        """A log that was never written counts as empty."""
        key = records.of(result.instance_id, result.sample).artifact_key(name)
        async with self._in_memory:
            return await asyncio.to_thread(read, await self._store.find(key) or b"")


def _wanted(skip: int, limit: int) -> range:
    if skip < 0:
        raise InvalidInputError("skip cannot be negative")
    return range(skip, skip + bounded("limit", limit, _PAGE, _MOST))


def _search(text: str, wanted: range, log: bytes) -> pb.SearchArtifactResponse:
    response = pb.SearchArtifactResponse()
    for number, offset, shown in _matching_lines(text.encode().lower(), log):
        if response.total in wanted:
            response.lines.add(number=number, offset=offset, text=plain_text(shown).strip())
        response.total += 1
    return response


def _matching_lines(sought: bytes, log: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield each line's number and offset, and the part of it around the match."""
    file, first = BytesIO(log), 1
    while block := file.read(_BLOCK_BYTES) + file.readline():
        if sought in without_colours(block).lower():  # far quicker than a look at each line
            offset = file.tell() - len(block)
            for number, line in enumerate(BytesIO(block), first):
                plain = without_colours(line)
                if (at := plain.lower().find(sought)) >= 0:
                    start = max(0, at - _BEFORE_MATCH)
                    is_far = at > _BLOCK_BYTES
                    yield number, offset + start * is_far, plain[start : start + _SHOWN_BYTES]
                offset += len(line)
        first += block.count(b"\n")


def _diagnose(task: Task, verdict: Verdict, wanted: range, log: bytes) -> pb.Diagnosis:
    tracebacks = Tracebacks(log)
    found = _named_failures(task, verdict, tracebacks) or [
        (pb.Failure(test=each.title, ran=True), each) for each in tracebacks.reported(_MOST)
    ]

    def located(failure: pb.Failure, traceback: Traceback | None) -> pb.Failure:
        if traceback:
            failure.offset, failure.error = traceback.start, tracebacks.error(traceback)
        return failure

    first = next((each for each in found if each[1]), None) or (pb.Failure(), tracebacks.last())
    return pb.Diagnosis(
        failures=[located(*each) for each in found[wanted.start : wanted.stop]],
        total=len(found),
        first=located(*first) if first[1] else None,
    )


def _named_failures(
    task: Task, verdict: Verdict, tracebacks: Tracebacks
) -> list[tuple[pb.Failure, Traceback | None]]:
    failed, passed_before, found = set(verdict.failed_tests), set(task.pass_to_pass), []
    for test in dict.fromkeys([*verdict.failed_tests, *verdict.missing_tests]):
        own = tracebacks.own(test, test in failed)
        ran = test in failed or own is not None
        failure = pb.Failure(test=test, ran=ran, regression=test in passed_before)
        found.append((failure, own or tracebacks.shared(test)))
    return sorted(found, key=lambda each: (each[0].regression, not each[1]))
