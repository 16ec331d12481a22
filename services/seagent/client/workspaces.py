"""A workspace, and the two ways to be given one: an episode, and a run's assignment."""

import codecs
import json
import math
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from seagent.client.results import CommandResult, Grade
from seagent.core.errors import InvalidInputError, SeagentError, our_errors
from seagent.core.limits import MIB, require_size
from seagent.rpc.channels import Stubs
from seagent.sdk.patience import repeated
from seagent.sdk.workspaces import Workspace
from seagent.v1 import episodes_pb2 as episodes
from seagent.v1.evaluation_pb2 import Assignment, SubmitAssignmentRequest
from seagent.v1.execution_pb2 import StreamCommandRequest
from seagent.v1.usage_pb2 import Usage

_MAX_SECONDS = 3600


class AsyncWorkspace:
    """This is a `Workspace` for asyncio."""

    def __init__(self, stubs: Stubs, name: str, token: str = "") -> None:
        self.name = name
        self.token = token  # opens this workspace and nothing else; empty on an open server
        self._stubs = stubs
        self._workspace = Workspace(stubs.execution, name, token)

    async def run(
        self,
        command: str,
        timeout: float = 120,
        *,
        session: str | None = "main",
        input: bytes | str = b"",
    ) -> CommandResult:
        """Run a command in bash, and return its output and how it ended.

        A session keeps its working folder, variables and background jobs between commands, and
        `session=None` uses a new shell. After `timeout` seconds, at most 3,600, the command and
        every process that it started are killed. `input` is its standard input.
        """
        parts = [part async for part in self._parts(command, timeout, session, input, live=False)]
        return replace(parts[-1], output="".join(part.output for part in parts))

    def stream(
        self,
        command: str,
        timeout: float = 120,
        *,
        session: str | None = "main",
        input: bytes | str = b"",
    ) -> AsyncIterator[CommandResult]:
        """Run a command, and yield its output in parts. Only the last part has an exit code."""
        return self._parts(command, timeout, session, input, live=True)

    async def read(self, path: str | os.PathLike[str]) -> bytes:
        """Return a file's bytes. A relative path starts at the task's folder."""
        with our_errors():
            return await self._workspace.read(os.fspath(path))

    async def write(self, path: str | os.PathLike[str], data: bytes | str) -> None:
        """Write a file, creating its folders. A relative path starts at the task's folder."""
        with our_errors():
            await self._workspace.write(os.fspath(path), _as_bytes(data))

    async def diff(self) -> bytes:
        """Return the patch that would be graded."""
        with our_errors():
            return (await self._workspace.diff())[0]

    async def _parts(
        self, command: str, timeout: float, session: str | None, given: bytes | str, live: bool
    ) -> AsyncIterator[CommandResult]:
        if not 0 < timeout <= _MAX_SECONDS:
            raise InvalidInputError(f"timeout must be above 0 and at most {_MAX_SECONDS:,} seconds")
        request = StreamCommandRequest(
            command=_as_bytes(command).decode(),
            input=_as_bytes(given),
            timeout_seconds=math.ceil(timeout),
            session=session or "",
            live=live,
        )
        require_size("a command with its input", request.ByteSize(), 3 * MIB)
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        with our_errors():
            async for part in self._workspace.stream(request):
                text = decoder.decode(part.output, final=part.HasField("exit"))
                if part.HasField("exit"):
                    yield CommandResult.ended(text, part.exit)
                elif text:
                    yield CommandResult(text)


class AsyncEpisode(AsyncWorkspace):
    """This is an `Episode` for asyncio."""

    def __init__(
        self, stubs: Stubs, episode: episodes.Episode, forget: Callable[["AsyncEpisode"], None]
    ) -> None:
        super().__init__(stubs, episode.workspace, episode.token)
        self.instance_id = episode.instance_id
        self.instruction = episode.instruction
        self._forget = forget
        self._step = 0

    async def grade(self) -> Grade:
        """Grade the changes so far in a fresh sandbox, or return their cached verdict.

        You can keep working and grade again. An infrastructure fault raises an error, and is
        never returned as a reward.

        A task that is graded in place, such as a Harbor task, can be graded once for each of its
        steps. If another step follows, `instruction` changes to that step's instruction.
        """
        request = episodes.GradeEpisodeRequest(workspace=self.name, step=self._step)
        call = self._stubs.evaluation.GradeEpisode
        with our_errors():
            grade = (await repeated(lambda: call(request, wait_for_ready=False))).grade
        if grade.HasField("next_instruction"):
            self.instruction, self._step = grade.next_instruction, request.step + 1
        return Grade.of(grade)

    async def close(self) -> None:
        """Remove the episode's sandboxes."""
        request = episodes.CloseEpisodeRequest(workspace=self.name)
        self._forget(self)
        with suppress(SeagentError), our_errors():  # it expires anyway
            await self._stubs.evaluation.CloseEpisode(request, timeout=120, wait_for_ready=False)


class AsyncAssignment(AsyncWorkspace):
    """This is an `Assignment` for asyncio."""

    def __init__(self, stubs: Stubs, assignment: Assignment) -> None:
        super().__init__(stubs, assignment.workspace, assignment.token)
        self.instance_id = assignment.instance_id
        self.instruction = assignment.issue
        self.locations = assignment.locations
        self.max_seconds = assignment.max_seconds
        self._id = assignment.assignment_id

    async def submit(
        self,
        patch: bytes | str | None = None,
        *,
        explanation: str = "",
        usage: Mapping[str, Any] | None = None,
        trajectory: Mapping[str, Any] | None = None,
        fault: str = "",
    ) -> None:
        """Submit a patch. If `patch` is None, submit the workspace's changes.

        `usage` has the same keys as a report's `usage`, and `trajectory` is an ATIF document.
        If the agent could not do the work, give the reason in `fault`. The run then offers the
        instance again.
        """
        request = SubmitAssignmentRequest(
            assignment_id=self._id,
            patch=None if patch is None else _as_bytes(patch),
            explanation=explanation,
            usage=Usage(**usage or {}),
            trajectory=json.dumps(trajectory).encode() if trajectory else b"",
            fault=fault,
        )
        with our_errors():
            await self._stubs.evaluation.SubmitAssignment(request)


def _as_bytes(data: bytes | str) -> bytes:
    """A model's text may hold half a surrogate pair."""
    return data.encode(errors="replace") if isinstance(data, str) else data
