"""Reads the files that an instance produced, whole or in part."""

from dataclasses import dataclass

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub


@dataclass(frozen=True)
class Piece:
    data: bytes = b""
    start: int = 0
    size: int = 0  # of the whole artifact


def has_artifact(result: pb.Result, name: str) -> bool:
    return any(each.name == name for each in result.artifacts)


async def read_artifact(
    stub: EvaluationServiceStub,
    run_id: str,
    result: pb.Result,
    name: str,
    start: int = 0,
    limit: int = 0,
) -> Piece:
    """A negative start counts from the end, and a limit of 0 is none. A missing file is empty."""
    if not has_artifact(result, name):
        return Piece()
    request = pb.ReadArtifactRequest(
        run_id=run_id,
        instance_id=result.instance_id,
        sample=result.sample,
        name=name,
        offset=start,
        limit=limit,
    )
    pieces = [each async for each in stub.ReadArtifact(request)]
    data, size = b"".join(each.data for each in pieces), pieces[0].size
    return Piece(data, max(0, size + start) if start < 0 else start, size)
