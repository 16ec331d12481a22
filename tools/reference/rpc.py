"""The page of RPCs, from buf's descriptors. Unlike the stubs' descriptors, they keep comments."""

import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from tools.reference.markdown import code, link, prose, table

_INTRODUCTION = """\
This page lists the services, messages and enums of the package `seagent.v1`.
[The gRPC API](../api.md) explains serving, tokens, retries and status codes."""
_PACKAGE = ".seagent.v1."
_STORED_ONLY = "seagent/v1/records.proto"  # no call carries its messages

# A comment is found by the field numbers and indexes that lead to it in the file's descriptor.
_SERVICE = FileDescriptorProto.SERVICE_FIELD_NUMBER
_MESSAGE = FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER
_ENUM = FileDescriptorProto.ENUM_TYPE_FIELD_NUMBER
_SYNTAX = FileDescriptorProto.SYNTAX_FIELD_NUMBER
_ONEOF = DescriptorProto.ONEOF_DECL_FIELD_NUMBER
_MEMBER = 2  # a service's methods, a message's fields and an enum's values alike

Comments = dict[tuple[int, ...], str]


def blocks() -> Iterator[str]:
    files = [(file, _comments(file)) for file in _files()]
    yield "# gRPC reference"
    yield _INTRODUCTION
    yield "## Services"
    for file, comments in files:
        yield from _services(file, comments)
    for file, comments in files:
        yield f"## {Path(file.name).name}"
        yield comments.get((_SYNTAX,), "")
        yield f"These types are defined in [{file.name}](../../protos/{file.name})."
        for index, message in enumerate(file.message_type):
            yield from _message(message, index, comments)
        yield from _enums(file, comments)


def _files() -> list[FileDescriptorProto]:
    buf = Path(sysconfig.get_path("scripts"), "buf")
    built = subprocess.check_output(
        [buf, "build", "--as-file-descriptor-set", "--exclude-imports", "--output", "-"],
        cwd=Path(__file__).parents[2],
    )
    files = FileDescriptorSet.FromString(built).file
    return sorted((file for file in files if file.name != _STORED_ONLY), key=lambda f: f.name)


def _comments(file: FileDescriptorProto) -> Comments:
    return {tuple(at.path): prose(at.leading_comments) for at in file.source_code_info.location}


def _services(file: FileDescriptorProto, comments: Comments) -> Iterator[str]:
    for index, service in enumerate(file.service):
        yield f"### {service.name}"
        yield comments[_SERVICE, index]
        rows = (
            [
                code(call.name),
                f"{'stream ' * call.client_streaming}{_named(call.input_type)} →<br>"
                f"{'stream ' * call.server_streaming}{_named(call.output_type)}",
                comments[_SERVICE, index, _MEMBER, place],
            ]
            for place, call in enumerate(service.method)
        )
        yield table(["Call", "Request and response", "Description"], rows)


def _message(message: DescriptorProto, index: int, comments: Comments) -> Iterator[str]:
    yield f"### {message.name}"
    yield comments[_MESSAGE, index]
    rows = (
        [code(f.name), str(f.number), _type(f, message), comments[_MESSAGE, index, _MEMBER, place]]
        for place, f in enumerate(message.field)
    )
    yield table(["Field", "No.", "Type", "Description"], rows)
    for place, oneof in enumerate(message.oneof_decl):
        fields = [f for f in message.field if f.HasField("oneof_index") and f.oneof_index == place]
        if not fields[0].proto3_optional:  # protobuf wraps an optional field in a oneof too
            yield (
                f"The oneof {code(oneof.name)} holds at most one of "
                f"{', '.join(code(f.name) for f in fields)}. "
                f"{comments[_MESSAGE, index, _ONEOF, place]}"
            )


def _enums(file: FileDescriptorProto, comments: Comments) -> Iterator[str]:
    for index, enum in enumerate(file.enum_type):
        yield f"### {enum.name}"
        yield comments[_ENUM, index]
        rows = (
            [code(value.name), str(value.number), comments[_ENUM, index, _MEMBER, place]]
            for place, value in enumerate(enum.value)
        )
        yield table(["Value", "No.", "Description"], rows)


def _type(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    for nested in message.nested_type:
        if nested.options.map_entry and field.type_name.endswith(f".{message.name}.{nested.name}"):
            key, value = (_type(each, nested) for each in nested.field)
            return f"map of {key} to {value}"
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    name = _named(field.type_name) if field.type_name else code(scalar)
    if field.label == field.LABEL_REPEATED:
        return f"repeated {name}"
    return f"optional {name}" if field.proto3_optional else name


def _named(name: str) -> str:
    return link(name.removeprefix(_PACKAGE)) if name.startswith(_PACKAGE) else code(name[1:])
