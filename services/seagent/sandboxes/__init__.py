"""Where a task's code runs. A sandbox returns files and an exit status, and judges nothing."""

import re
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Protocol

from seagent.agents.bundles import Bundle
from seagent.core.messages import content_hash
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb

IMAGE_USER = "image-user"  # a file with the user that the image names, as keeper.sh reads it


class Sandbox(Protocol):
    kind: pb.Sandbox.ValueType

    async def check(self, limits: pb.Limits) -> "Checked":
        """Describe the engine, and cut the limits to those it enforces. Or raise an error."""

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        """Return "" where it is not known."""

    async def remove_image(self, image: str) -> None: ...

    async def build(self, spec: pb.SandboxSpec, context: IO[bytes]) -> None:
        """Have the spec's image, which is built from a tar archive. Or raise an error."""

    async def start(self, spec: pb.SandboxSpec, inputs: Files) -> None:
        """Start the spec's command under run.sh, unless it has been started."""

    async def wait(self, spec: pb.SandboxSpec) -> "Finished": ...

    async def open(self, spec: pb.SandboxSpec, mounts: Mapping[str, Bundle]) -> str:
        """Start a container to attach to, unless it is there, and return its image's digest.

        It ends with the spec's command. Each mount appears under its name in our own folder, and
        for a native environment so does IMAGE_USER.
        """

    async def set_network(self, name: str, online: bool) -> None:
        """Connect or cut off a container that `open` started."""

    def attach(self, name: str, script: str) -> AbstractAsyncContextManager["Stream"]:
        """Start bash in a container, with a stream to it. Raises NotFoundError if it is gone."""

    async def remove(self, name: str) -> None:
        """Remove a container that `open` started."""

    def paths(self, environment: pb.Environment) -> tuple[str, str]:
        """Return a folder for our own files, and where the environment's folder really is."""

    async def release(self, selection: "Selection") -> None: ...

    async def close(self) -> None: ...


class Stream(Protocol):
    """A process's input and output."""

    async def write(self, data: bytes) -> None: ...

    async def read(self) -> bytes:
        """Return the next output, or nothing at its end."""


@dataclass(frozen=True)
class Checked:
    engine: str
    warning: str = ""


@dataclass(frozen=True)
class Finished:
    report: pb.ExitReport
    files: Files = field(default_factory=dict)

    @classmethod
    def lost(cls, fault: str) -> "Finished":
        return cls(pb.ExitReport(fault=fault))


@dataclass(frozen=True)
class Selection:
    """Sandboxes of one run. An empty instance or purpose means any."""

    run_uid: str
    instance_id: str
    purpose: str

    def __contains__(self, key: pb.ExecutionKey) -> bool:
        return (
            key.run_uid == self.run_uid
            and self.instance_id in ("", key.instance_id)
            and self.purpose in ("", key.purpose)
        )


def name_of(key: pb.ExecutionKey) -> str:
    """Return a name that Docker and Kubernetes accept, and that no other key has."""
    readable = re.sub(r"[^a-z0-9]+", "-", key.instance_id.lower())[-32:].strip("-")
    unique = content_hash(key.run_uid, key.instance_id, key.purpose, str(key.attempt))
    return f"seagent-{readable}-{unique[:16]}"


def seconds_of(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()
