"""Holds a request to its maker's own types. Unlike pydantic, it refuses every unknown field."""

import collections.abc
import types
import typing

from typing_extensions import get_type_hints, is_typeddict

_LISTS = (list, collections.abc.Iterable, collections.abc.Sequence)


def request_type(api):
    if api == "chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        return CompletionCreateParamsStreaming
    if api == "responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

        return ResponseCreateParamsStreaming
    from anthropic.types.message_create_params import MessageCreateParamsStreaming

    return MessageCreateParamsStreaming


def conforms(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return conforms(value, parts[0])
    if origin in (typing.Union, types.UnionType):
        return any(conforms(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if is_typeddict(kind):
        fields = get_type_hints(kind, include_extras=True)
        required = {n for n, each in fields.items() if typing.get_origin(each) is typing.Required}
        has_fields = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return has_fields and all(conforms(each, fields[name]) for name, each in value.items())
    if origin in _LISTS:
        return isinstance(value, list) and all(conforms(each, parts[0]) for each in value)
    return isinstance(value, int | float if kind is float else origin or kind)
