"""Reads the user's files. A server never reads a path, so local ones are uploaded."""

import json
import os
import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB, require_size, require_uploadable
from seagent.core.messages import file_pieces
from seagent.v1.evaluation_pb2 import UploadPredictionsRequest
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

_MAX_IDS_BYTES = 3 * MIB  # they travel in one message


def repo_of(argument: str | os.PathLike[str]) -> str:
    """Make a folder's path absolute, and leave a URL or an owner/name as it is."""
    name = os.fspath(argument)
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() or name.startswith((".", "~")) else name


def read_ids(name: str) -> list[str]:
    """Read ids that stand one a line, or a JSON list of them."""
    with sys.stdin.buffer if name == "-" else open_file(name) as file:
        data = file.read(_MAX_IDS_BYTES + 1)
    require_size(name, len(data), _MAX_IDS_BYTES)
    text = data.decode(json.detect_encoding(data), errors="replace").strip()
    lines = text.strip("[]").replace(",", "\n") if text.startswith("[") else text
    ids = [line.partition(" #")[0].strip(" \t,\"'") for line in lines.splitlines()]
    if found := [each for each in ids if each and each[0] != "#" and each.lower() != "instance_id"]:
        return found
    raise InvalidInputError(f"{name} holds no id")


async def predictions_uri(stub: EvaluationServiceStub, argument: str) -> str:
    named = argument.lower() in ("gold", "none") or "://" in argument
    return argument if named else await upload_predictions(stub, argument)


async def upload_predictions(stub: EvaluationServiceStub, name: str, shown: str = "") -> str:
    with open_file(name) as file:
        return await upload(stub.UploadPredictions, UploadPredictionsRequest, file, shown or name)


async def upload(
    call: Any, request: Callable[..., object], file: BinaryIO, shown: str, **about: Any
) -> str:
    require_uploadable(shown, os.fstat(file.fileno()).st_size)
    pieces = (request(data=data) for data in file_pieces(file))
    return str((await call(chain([request(file_name=shown, **about)], pieces))).name)


def open_file(name: str) -> BinaryIO:
    try:
        return Path(name).expanduser().open("rb")
    except OSError as error:
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from None
