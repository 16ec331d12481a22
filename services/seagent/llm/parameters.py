"""The user's further fields for each request. Those of Chat Completions serve for every API."""

import json
from collections.abc import Mapping, Set

from seagent.core.errors import InvalidInputError
from seagent.llm import Json

_OUR_FIELDS = {"model", "messages", "tools", "stream", "n"}


def read_parameters(text: str) -> Json:
    try:
        parameters = json.loads(text or "{}")
        json.dumps(parameters, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"parameters must be JSON: {error}") from None
    if not isinstance(parameters, dict):
        raise InvalidInputError('parameters must be a JSON object, such as {"temperature": 0}')
    refuse_fields(parameters, _OUR_FIELDS)
    return parameters


def refuse_fields(parameters: Json, ours: Set[str]) -> None:
    if taken := sorted(ours & parameters.keys()):
        raise InvalidInputError(f"parameters cannot set {', '.join(taken)}")


def with_parameters(body: Json, parameters: Json, places: Mapping[str, str]) -> Json:
    """Return the body with the parameters in it. `places` moves some, as to "reasoning.effort"."""
    body = dict(body)
    for name, value in parameters.items():
        outer, _, inner = places[name].partition(".") if name in places else (name, "", "")
        given, present = {inner: value} if inner else value, body.get(outer)
        are_objects = isinstance(given, dict) and isinstance(present, dict)
        body[outer] = body[outer] | given if are_objects else given
    return body
