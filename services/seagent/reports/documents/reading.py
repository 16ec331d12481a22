"""Reads a run of questions back from what `report_document` wrote."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seagent.core.errors import InvalidInputError
from seagent.core.messages import message_of
from seagent.v1 import evaluation_pb2 as pb

_RUN_KEYS = ("run_id", "kind", "state", "warnings", "provenance")
_EXPECTED = "is not what `qa run --output` writes"


def read_questions(data: bytes, name: str) -> tuple[pb.Run, list[pb.Result]]:
    document = _parsed(data, name)
    if not (isinstance(document, dict) and {"version", "kind"} <= document.keys()):
        raise InvalidInputError(f"{name} {_EXPECTED}: it is JSON, but no report of a run")
    if (document["version"], document["kind"]) != (1, "questions"):
        raise InvalidInputError(f"{name} is not a run of questions, in format version 1")
    with _reading(name):
        run = message_of(pb.Run, {key: document[key] for key in _RUN_KEYS})
        run.spec.attempts = document["spec"].get("attempts", 0)
        counts = {"total": document["total"], "done": document["done"], "usage": document["usage"]}
        run.counts.CopyFrom(message_of(pb.Counts, counts))
        run.counts.outcomes.update(document["outcomes"])
        cases = list(enumerate(document["cases"]))
    return run, [_result(case, f"{name}, cases[{number}]") for number, case in cases]


def _parsed(data: bytes, name: str) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        problem = f"{name}, line {error.lineno}: not valid JSON, from column {error.colno} on"
    except (ValueError, RecursionError):
        problem = f"{name} cannot be read as JSON"
    raise InvalidInputError(f"{problem}. Open a file that `qa run --output` wrote.")


def _result(case: Any, place: str) -> pb.Result:
    with _reading(place):
        fault = case["error"] and {"outcome": "infra_error", "reason": case["error"]}
        named = {"instance_id": case["label"], "repo": case["snapshot"]["repo"]}
        result = message_of(pb.Result, case | named | {"transcript": case, "verdict": fault})
        if not result.transcript.turns:
            raise KeyError("turns")
    return result


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InvalidInputError(f"{place} {_EXPECTED}: the key {error} is missing") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise InvalidInputError(f"{place} {_EXPECTED}: a value is of the wrong type") from None
