"""Reads runs from Evaluation, and from files of results that the user opens."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cachetools import LRUCache
from fastapi import Depends, Request

from seagent.client.files import open_file
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.reports.documents.reading import read_questions
from seagent.sdk.paging import every_result
from seagent.sdk.runs import find_run
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.web.diagnoses import Diagnoses

MAX_FILE_BYTES = 128 * MIB


@dataclass(frozen=True)
class Opened:
    run: pb.Run
    results: list[pb.Result]
    diagnoses: Sequence[pb.Diagnosis | None] = ()  # of each result, as far as they are known
    unread_because: str = ""


class Reader:
    def __init__(
        self, stub: EvaluationServiceStub, require_server: Callable[[], Awaitable[None]]
    ) -> None:
        self.stub, self.require_server = stub, require_server
        self.diagnoses = Diagnoses(stub)
        self._results = LRUCache[bytes, list[pb.Result]](4)  # sorting asks for the same again

    async def run(self, name: str) -> tuple[pb.Run, list[pb.Result]]:
        run = await find_run(self.stub, name)
        key = run.SerializeToString(deterministic=True)
        if (results := self._results.get(key)) is None:
            results = self._results[key] = await every_result(self.stub, run.run_id)
        return run, results

    async def undiagnosed(self, name: str) -> Opened:
        run, results = await self.run(name)
        return Opened(run, results, [None] * len(results))

    async def diagnosed(self, name: str, seconds: float | None) -> Opened:
        """Return a run, having waited at most so long for its logs to be read."""
        run, results = await self.run(name)
        return Opened(run, results, *await self.diagnoses.of_run(run, results, seconds))


class Files:
    def __init__(self) -> None:
        self._files = LRUCache[str, tuple[Opened, int]](2 * MAX_FILE_BYTES, lambda file: file[1])

    def open(self, path: Path) -> str:
        with open_file(str(path)) as file:
            return self.add(file.read(MAX_FILE_BYTES + 1), str(path))

    def add(self, data: bytes | None, name: str) -> str:
        """Put a file of results in the cache, and return its page's address."""
        if data is None or len(data) > MAX_FILE_BYTES:
            raise InvalidInputError(f"{name} is over the limit of {MAX_FILE_BYTES // MIB} MiB")
        key = content_hash(data)[:32]
        self._files[key] = Opened(*read_questions(data, name)), len(data)
        return f"/files/{key}"

    def get(self, key: str) -> Opened:
        if key not in self._files:
            raise NotFoundError(
                "that file is no longer open. Open it again, from the list of runs."
            )
        return self._files[key][0]


async def _reader(request: Request) -> Reader:
    """Check for the server first, since a call would wait for one that is gone."""
    reader: Reader = request.app.state.reader
    await reader.require_server()
    return reader


Reading = Annotated[Reader, Depends(_reader)]
