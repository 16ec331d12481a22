"""Reads runs from Evaluation, and from files of results that the user opens."""

from pathlib import Path
from typing import Annotated

from cachetools import LRUCache
from fastapi import Depends, Request

from seagent.client.files import open_file
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.reports.documents import read_questions
from seagent.sdk.paging import every_result
from seagent.sdk.runs import find_run
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.web.pages import link

MAX_FILE_BYTES = 128 * MIB

RunAndResults = tuple[pb.Run, list[pb.Result]]


class Reader:
    def __init__(self, stub: EvaluationServiceStub) -> None:
        self.stub = stub
        self._results = LRUCache[bytes, list[pb.Result]](4)  # sorting asks for the same again
        self._files = LRUCache[str, tuple[RunAndResults, int]](
            2 * MAX_FILE_BYTES, lambda file: file[1]
        )

    async def run(self, name: str) -> RunAndResults:
        run = await find_run(self.stub, name)
        key = run.SerializeToString(deterministic=True)
        if (results := self._results.get(key)) is None:
            results = self._results[key] = await every_result(self.stub, run.run_id)
        return run, results

    def open_file(self, path: Path) -> str:
        with open_file(str(path)) as file:
            return self.add_file(file.read(MAX_FILE_BYTES + 1), str(path))

    def add_file(self, data: bytes | None, name: str) -> str:
        """Put a file of results in the cache, and return its page's address."""
        if data is None or len(data) > MAX_FILE_BYTES:
            raise InvalidInputError(f"{name} is over the limit of {MAX_FILE_BYTES // MIB} MiB")
        key = content_hash(data)[:32]
        self._files[key] = read_questions(data, name), len(data)
        return link("files", key)

    def file(self, key: str) -> RunAndResults:
        if key not in self._files:
            raise NotFoundError(
                "that file is no longer open. Open it again, from the list of runs."
            )
        return self._files[key][0]


async def _reader(request: Request) -> Reader:
    reader: Reader = request.app.state.reader
    return reader


Reading = Annotated[Reader, Depends(_reader)]
