"""A task's own commands in a workspace. The scripts that they call are in scripts.sh."""

import asyncio
import math
import shlex
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

from seagent.core.errors import NotReadyError
from seagent.core.limits import MAX_OUTPUT_BYTES, MIB
from seagent.core.sanitize import hidden
from seagent.families.harbor.config import Healthcheck
from seagent.sdk.workspaces import Workspace, described, shortened_output
from seagent.v1 import execution_pb2 as pb

_SCRIPTS = resources.files(__package__).joinpath("scripts.sh").read_text()
_OWN_SECONDS = 600
_PIECE_BYTES = 3 * MIB


class TaskError(NotReadyError):
    """Something of the task's failed before its tests. A solver's earlier work may be why."""

    def __init__(self, what: str, ran: pb.RunCommandResponse) -> None:
        ran.output, ran.omitted_bytes = ran.output[-500:], 0
        super().__init__(f"{what}. {described(ran)}")


@dataclass(frozen=True)
class Shell:
    workspace: Workspace
    secrets: Mapping[str, str]

    async def run(self, script: str, user: str, seconds: float) -> pb.RunCommandResponse:
        ran = await self._run(script, user, seconds, b"")
        ran.output = hidden(ran.output, self.secrets)
        return ran

    async def call(self, *call: str, given: bytes = b"") -> bytes:
        """Call a function of scripts.sh as root, and return what it prints."""
        ran = await self._run(_SCRIPTS + shlex.join(call), "0", _OWN_SECONDS, given)
        if ran.exit_code:
            raise TaskError(f"seagent's {call[0]} failed in the task's container", ran)
        return ran.output

    async def copy(self, archive: bytes, target: str) -> None:
        """Unpack a tar archive in a folder."""
        starts = range(0, len(archive), _PIECE_BYTES)
        for start in starts[:-1]:
            await self.call("keep_piece", given=archive[start : start + _PIECE_BYTES])
        if starts:
            await self.call("unpack", target, given=archive[starts[-1] :])

    async def await_health(self, check: Healthcheck | None, user: str) -> None:
        began, failures = time.monotonic(), 0
        while check:
            is_starting = time.monotonic() - began < check.start_period_sec
            if not (ran := await self.run(check.command, user, check.timeout_sec)).exit_code:
                return
            failures += not is_starting
            if failures >= max(1, check.retries):
                raise TaskError("the task's health check failed", ran)
            await asyncio.sleep(check.start_interval_sec if is_starting else check.interval_sec)

    async def _run(
        self, script: str, user: str, seconds: float, given: bytes
    ) -> pb.RunCommandResponse:
        request = pb.StreamCommandRequest(
            command=script, input=given, timeout_seconds=math.ceil(seconds), keep_background=True
        )
        return await shortened_output(self.workspace.stream(request, user), MAX_OUTPUT_BYTES)
