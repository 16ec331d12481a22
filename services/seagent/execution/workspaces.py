"""Workspaces, in any kind of sandbox. workspace.sh is the other end."""

import asyncio
import re
import shlex
from dataclasses import dataclass
from importlib.resources import files

from seagent.core.errors import AbortedError, InvalidInputError, NotFoundError, NotReadyError
from seagent.core.limits import MAX_PATCH_BYTES, MIB, bounded
from seagent.sandboxes import Sandbox, name_of
from seagent.v1 import execution_pb2 as pb
from seagent.v1.snapshot_pb2 import ReadPackRequest, Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

MAX_OUTPUT_BYTES = 3 * MIB
_OPEN_SECONDS = 3600
_SLACK_SECONDS = 120
_NAME = re.compile(r"seagent-[a-z0-9-]{0,32}-[0-9a-f]{16}")
_TRAILER = re.compile(rb"(late|\d+) (\d+) (\d+)\n")
# A workspace's first process. It waits for `open` to set a deadline, and ends when that passes.
_LIFE = """while now=$(date +%s); do
  deadline=$(cat {own}/deadline 2>/dev/null)
  last=${{deadline:-${{last:-$((now + 300))}}}}
  ((now <= last)) || exit 0
  sleep 2
done"""


@dataclass(frozen=True)
class _Answer:
    status: int | None  # None for a time-out
    output: bytes
    omitted: int


class Workspaces:
    def __init__(self, sandbox: Sandbox, snapshots: SnapshotServiceStub) -> None:
        self._sandbox = sandbox
        self._own_folder = sandbox.paths(pb.Environment())[0]
        self._snapshots = snapshots
        self._script = files(__package__).joinpath("workspace.sh").read_bytes()

    async def open(self, spec: pb.SandboxSpec, snapshot: Snapshot | None) -> None:
        """Open a workspace on the snapshot, or else on what the image has."""
        name, environment, pack = name_of(spec.key), spec.environment, b""
        if snapshot is not None:
            pieces = self._snapshots.ReadPack(ReadPackRequest(snapshot=snapshot))
            pack = b"".join([piece.data async for piece in pieces])
        spec.command = _LIFE.format(own=self._own_folder)
        arguments = (
            *("open", spec.limits.timeout_seconds, self._sandbox.paths(environment)[1]),
            *(environment.setup, "git" * environment.git, snapshot.commit if snapshot else ""),
        )
        try:
            await self._sandbox.open(spec)
            answer = await self._call(name, arguments, pack, _OPEN_SECONDS)
            if answer.status:
                raise NotReadyError(f"the workspace could not be set up: {_said(answer)}")
        except Exception:
            await self._sandbox.remove(name)
            raise

    async def run(self, request: pb.RunCommandRequest) -> pb.RunCommandResponse:
        seconds = bounded("timeout_seconds", request.timeout_seconds, 120, 3600)
        most = bounded("max_output_bytes", request.max_output_bytes, 32_768, MAX_OUTPUT_BYTES)
        command = request.command.encode()
        arguments = "run", seconds, most, len(command)
        answer = await self._call(request.workspace, arguments, command + request.input, seconds)
        return pb.RunCommandResponse(
            exit_code=-1 if answer.status is None else answer.status,
            output=answer.output,
            timed_out=answer.status is None,
            omitted_bytes=answer.omitted,
        )

    async def diff(self, name: str) -> bytes:
        answer = await self._call(name, ("changes", MAX_PATCH_BYTES), b"", 600)
        if answer.status:
            raise AbortedError(f"the workspace's changes cannot be read: {_said(answer)}")
        if answer.omitted:
            raise InvalidInputError(
                f"the workspace's changes are over {MAX_PATCH_BYTES // MIB} MiB"
            )
        return answer.output

    async def close(self, name: str) -> None:
        await self._sandbox.remove(_checked(name))

    async def _call(
        self, name: str, arguments: tuple[object, ...], given: bytes, seconds: int
    ) -> _Answer:
        # All of it travels as input, since an exec's arguments are few and end up in audit logs.
        words = map(str, ("respond", self._own_folder, len(given), *arguments))
        script = self._script + shlex.join(words).encode()
        try:
            async with asyncio.timeout(seconds + _SLACK_SECONDS):
                said = await self._sandbox.call(
                    _checked(name), f'eval "$(head -c {len(script)})"', script + given
                )
        except NotFoundError:
            raise AbortedError(f"the workspace {name} was closed, expired or lost") from None
        except TimeoutError:
            raise AbortedError(f"the workspace {name} does not answer") from None
        output, _, last = said.rpartition(b"\nseagent ")
        trailer = _TRAILER.fullmatch(last)
        if not trailer or int(trailer[2]) != len(output):  # an exec's stream can be cut silently
            raise AbortedError(f"the answer of the workspace {name} did not arrive whole")
        status = None if trailer[1] == b"late" else int(trailer[1])
        return _Answer(status, output, int(trailer[3]) - len(output))


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidInputError(f"{name[:100]!r} is not the name of a workspace")
    return name


def _said(answer: _Answer) -> str:
    return answer.output[-1000:].decode(errors="replace").strip()
