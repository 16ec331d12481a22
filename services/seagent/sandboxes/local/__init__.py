"""The `local` sandbox: a temporary checkout on this machine. It isolates nothing."""

import asyncio
import platform
import re
import shlex
import shutil
import signal
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from seagent.core.errors import (
    AlreadyExistsError,
    InvalidInputError,
    NotReadyError,
    UnavailableError,
)
from seagent.sandboxes.local.processes import folder_prefix, run_bash
from seagent.sandboxes.local.rooms import LocalRooms
from seagent.sandboxes.sandbox import TIMEOUT_SLACK_SECONDS, Ending, Launch, Selection, name_of
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import execution_pb2 as pb
from seagent.v1.snapshot_pb2 import ReadPackRequest
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

# A line of a diff never starts so, which keeps the test patch inside the script as it is.
_ENTER_TESTBED = re.compile(r"^cd /testbed\b", re.MULTILINE)
_CHECK_OUT = """git init -q && git index-pack --stdin <../pack && echo "$0" >.git/shallow &&
git checkout -q --detach "$0" && rm ../pack"""


@dataclass(frozen=True)
class _Started:
    launch: Launch
    ending: asyncio.Task[Ending]


class LocalSandbox:
    kind = pb.SANDBOX_LOCAL

    def __init__(self, snapshots: SnapshotServiceStub) -> None:
        self._snapshots = snapshots
        self.rooms = LocalRooms()
        self._started: dict[str, _Started] = {}
        # A shell starts a background command with these ignored, and the tests would inherit
        # that. A handler that does nothing is the same to us, and is not inherited.
        for number in (signal.SIGINT, signal.SIGQUIT):
            if signal.getsignal(number) == signal.SIG_IGN:
                signal.signal(number, lambda *_: None)

    async def check(self, limits: pb.Limits) -> str:
        if limits.no_network:
            raise InvalidInputError("the local sandbox cannot cut the network")
        limits.CopyFrom(pb.Limits(timeout_seconds=limits.timeout_seconds))
        if missing := [program for program in ("bash", "git") if not shutil.which(program)]:
            raise NotReadyError(f"the local sandbox needs {' and '.join(missing)} on PATH")
        return f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        return ""

    async def remove_image(self, image: str) -> None:
        """It uses none."""

    async def start(self, launch: Launch) -> None:
        if launch.name not in self._started:
            task = launch.execution.task
            snapshot = await resolve_snapshot(self._snapshots, task.repo, task.base_commit)
            ending = asyncio.create_task(self._run(launch, ReadPackRequest(snapshot=snapshot)))
            self._started[launch.name] = _Started(launch, ending)
        if self._started[launch.name].launch.fingerprint != launch.fingerprint:
            raise AlreadyExistsError(f"{launch.name} is running other inputs under the same key")

    async def wait(self, execution: pb.Execution) -> Ending:
        started = self._started.get(name_of(execution.key))
        if started:
            await asyncio.wait([started.ending])  # unlike awaiting it, this cancels nothing
        if not started or started.ending.cancelled():
            return Ending(fault="the local sandbox is gone")
        if error := started.ending.exception():
            return Ending(fault=f"the local sandbox failed: {error}")
        return started.ending.result()

    async def release(self, selection: Selection) -> None:
        await self.rooms.release(selection)
        await self._stop(
            [n for n, s in self._started.items() if s.launch.execution.key in selection]
        )
        if not (
            selection.instance_id or selection.purpose
        ):  # what a killed process left of this run
            for folder in Path(tempfile.gettempdir()).glob(f"{folder_prefix(selection.run_uid)}*"):
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def close(self) -> None:
        await self.rooms.release(None)
        await self._stop(list(self._started))  # no other process could adopt them

    async def _stop(self, names: list[str]) -> None:
        tasks = [self._started.pop(name).ending for name in names]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, launch: Launch, pack: ReadPackRequest) -> Ending:
        prefix = folder_prefix(launch.execution.key.run_uid)
        with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            for part in ("testbed", "home", "tmp"):
                (folder / part).mkdir()
            with (folder / "pack").open("wb") as file:
                async for piece in self._snapshots.ReadPack(pack):
                    file.write(piece.data)
            status, said = await run_bash(folder, ["-c", _CHECK_OUT, pack.snapshot.commit], 600)
            if status:
                raise UnavailableError(f"cannot check {pack.snapshot.commit} out: {said}")
            return await _test(launch, folder)


async def _test(launch: Launch, folder: Path) -> Ending:
    enter = f"cd {shlex.quote(str(folder / 'testbed'))}"
    launch = replace(launch, eval_script=_ENTER_TESTBED.sub(lambda _: enter, launch.eval_script))
    for name, content in launch.files().items():
        (folder / name).write_bytes(content)
    began = time.monotonic()
    seconds = launch.execution.limits.timeout_seconds + TIMEOUT_SLACK_SECONDS
    status, said = await run_bash(folder, launch.arguments(str(folder), "."), seconds)
    log = folder / "log"
    return Ending(
        status=status,
        fault=said,
        fingerprint=launch.fingerprint,
        log=log.read_bytes() if log.is_file() else b"",
        seconds=time.monotonic() - began,
    )
