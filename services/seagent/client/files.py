"""Reads the user's files. A server never reads a path, so local ones are uploaded."""

import json
import os
import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_ISSUE_BYTES, require_size, require_uploadable
from seagent.core.messages import file_pieces
from seagent.v1.evaluation_pb2 import DatasetSource, UploadDatasetRequest, UploadPredictionsRequest
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

_DATA_SUFFIXES = (".json", ".jsonl", ".parquet")


def read_text(name: str) -> str:
    with sys.stdin.buffer if name == "-" else open_file(name) as file:
        data = file.read(MAX_ISSUE_BYTES + 1)
    require_size(name, len(data), MAX_ISSUE_BYTES)
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise InvalidInputError(f"{name} is empty")
    return text


def repo_of(argument: str) -> str:
    """Make a folder's path absolute, and leave a URL or an owner/name as it is."""
    path = Path(argument).expanduser()
    return str(path.resolve()) if path.is_dir() or argument.startswith((".", "~")) else argument


async def dataset_source(
    stub: EvaluationServiceStub,
    dataset: str,
    split: str,
    revision: str | None,
    instance_ids: list[str] | None,
    complete_from: list[str] | None = None,
) -> DatasetSource:
    return DatasetSource(
        uri=await dataset_uri(stub, dataset),
        split=split,
        revision=revision or "",
        instance_ids=instance_ids,
        complete_from=[await dataset_uri(stub, each) for each in complete_from or ()],
    )


async def dataset_uri(stub: EvaluationServiceStub, argument: str) -> str:
    return await upload_dataset(stub, argument) if _means_a_file(argument) else argument


async def predictions_uri(stub: EvaluationServiceStub, argument: str) -> str:
    named = argument.lower() in ("gold", "none") or "://" in argument
    return argument if named else await upload_predictions(stub, argument)


async def upload_dataset(stub: EvaluationServiceStub, name: str) -> str:
    return await _upload(stub.UploadDataset, UploadDatasetRequest, name, name)


async def upload_predictions(stub: EvaluationServiceStub, name: str, shown: str = "") -> str:
    return await _upload(stub.UploadPredictions, UploadPredictionsRequest, name, shown or name)


async def _upload(call: Any, request: Callable[..., object], name: str, shown: str) -> str:
    with open_file(name) as file:
        require_uploadable(file.name, os.fstat(file.fileno()).st_size)
        pieces = chain([b""], file_pieces(file))  # so that even an empty file sends its name
        return str((await call(request(file_name=shown, data=data) for data in pieces)).name)


def _means_a_file(argument: str) -> bool:
    return "://" not in argument and (
        argument.lower().endswith(_DATA_SUFFIXES)
        or argument.startswith((".", "/", "~"))
        or Path(argument).is_file()
    )


def open_file(name: str) -> BinaryIO:
    try:
        return Path(name).expanduser().open("rb")
    except OSError as error:
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from None
