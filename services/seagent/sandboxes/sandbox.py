"""What every sandbox does, and how its run is told afterwards."""

import re
from dataclasses import dataclass
from enum import IntEnum
from importlib.resources import files
from typing import Protocol

from seagent.core.limits import MAX_LOG_BYTES
from seagent.core.messages import content_hash
from seagent.v1 import execution_pb2 as pb

# run.sh keeps the time itself. Tests run as root and can stop it, so sandboxes do so too.
TIMEOUT_SLACK_SECONDS = 15
ROOM_PATHS = "/seagent", "/testbed"


class Exit(IntEnum):
    """The exit statuses of run.sh."""

    FINISHED = 0
    NO_APPLY = 93
    TIMED_OUT = 94
    LOG_FULL = 95
    KILLED = 96


@dataclass(frozen=True)
class Launch:
    """An execution, ready to start."""

    execution: pb.Execution
    patch: bytes
    eval_script: str
    image: str  # the task's, or the operator's copy of it

    @property
    def name(self) -> str:
        return name_of(self.execution.key)

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.execution)

    def files(self) -> dict[str, bytes]:
        return {
            "run.sh": files(__package__).joinpath("run.sh").read_bytes(),
            "eval.sh": self.eval_script.encode(),
            "patch.diff": self.patch,
            "restore": "".join(f"{path}\0" for path in self.execution.restore_paths).encode(),
        }

    def arguments(self, folder: str, repository: str) -> list[str]:
        """Return bash's arguments, once `files` are in the folder."""
        seconds = self.execution.limits.timeout_seconds
        return [f"{folder}/run.sh", folder, repository, str(seconds), str(MAX_LOG_BYTES // 1024)]


@dataclass(frozen=True)
class Ending:
    """How a sandbox stopped, told from its own state and never from the log."""

    status: int | None = None  # of run.sh
    fault: str = ""  # what the sandbox says went wrong, if the status is not an Exit
    out_of_memory: bool = False
    log: bytes = b""
    image_digest: str = ""
    seconds: float = 0
    fingerprint: str = ""  # of what it ran


@dataclass(frozen=True)
class Selection:
    """Executions of one run. An empty instance or purpose means any."""

    run_uid: str
    instance_id: str
    purpose: str

    def __contains__(self, key: pb.ExecutionKey) -> bool:
        return (
            key.run_uid == self.run_uid
            and self.instance_id in ("", key.instance_id)
            and self.purpose in ("", key.purpose)
        )


class Rooms(Protocol):
    """Where workspaces are: sandboxes that only wait, and that bash can be run in.

    A room's execution has a key, an image and limits, and no tests.
    """

    async def create(self, room: pb.Execution, script: str) -> None:
        """Start the room unless it has been started. It lasts as long as its script runs."""

    async def call(self, name: str, script: str, given: bytes) -> bytes:
        """Return a script's output. Its input may never end. Raises NotFoundError for no room."""

    async def remove(self, name: str) -> None: ...

    def paths(self, name: str) -> tuple[str, str]:
        """Return a folder for our own files, and the repository's."""


class Sandbox(Protocol):
    kind: pb.Sandbox.ValueType

    @property
    def rooms(self) -> Rooms:
        """`release` and `close` cover these too."""

    async def check(self, limits: pb.Limits) -> str:
        """Describe the engine, and cut the limits to those it enforces. Or raise an error."""

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        """Return "" where it is not known."""

    async def remove_image(self, image: str) -> None: ...

    async def start(self, launch: Launch) -> None:
        """Start it unless it has been started."""

    async def wait(self, execution: pb.Execution) -> Ending: ...

    async def release(self, selection: Selection) -> None: ...

    async def close(self) -> None: ...


def fingerprint_of(execution: pb.Execution) -> str:
    """Return what tells whether the sandbox of a name is running these very inputs."""
    return content_hash(
        execution.task, execution.limits, execution.patch_sha256, *execution.restore_paths
    )[:32]


def name_of(key: pb.ExecutionKey) -> str:
    """Return a name that Docker and Kubernetes accept, and that no other key has."""
    readable = re.sub(r"[^a-z0-9]+", "-", key.instance_id.lower())[-32:].strip("-")
    unique = content_hash(key.run_uid, key.instance_id, key.purpose, str(key.attempt))
    return f"seagent-{readable}-{unique[:16]}"
