"""The `local` sandbox: a temporary folder on this machine. It isolates nothing."""

import asyncio
import platform
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seagent.agents.bundles import Bundle
from seagent.core.errors import InvalidInputError, NotFoundError, NotReadyError, UnavailableError
from seagent.core.messages import content_hash
from seagent.sandboxes import Checked, Finished, Selection, Stream, name_of, supervision
from seagent.sandboxes.local.processes import CHECKOUT, attached_bash, run_bash
from seagent.sandboxes.supervision import TIMEOUT_SLACK_SECONDS
from seagent.sdk.sandboxes import Files
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import execution_pb2 as pb
from seagent.v1.snapshot_pb2 import ReadPackRequest, Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

_CHECK_OUT = """git init -q && git index-pack --stdin <../pack && echo "$0" >.git/shallow &&
git checkout -q --detach "$0" && rm ../pack"""


@dataclass(frozen=True)
class _Started:
    spec: pb.SandboxSpec
    folder: Path  # removed when the work ends
    work: asyncio.Task[Finished]
    ended: asyncio.Future[None]  # before the folder is removed


class LocalSandbox:
    kind = pb.SANDBOX_LOCAL

    def __init__(self, snapshots: SnapshotServiceStub) -> None:
        self._snapshots = snapshots
        self._started: dict[str, _Started] = {}

    async def check(self, limits: pb.Limits) -> Checked:
        if limits.no_network:
            raise InvalidInputError("the local sandbox cannot cut the network")
        limits.CopyFrom(pb.Limits(timeout_seconds=limits.timeout_seconds))
        if missing := [program for program in ("bash", "git") if not shutil.which(program)]:
            raise NotReadyError(f"the local sandbox needs {' and '.join(missing)} on PATH")
        return Checked(
            f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"
        )

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        return ""

    async def remove_image(self, image: str) -> None:
        """It uses none."""

    async def build(self, spec: pb.SandboxSpec, context: IO[bytes]) -> None:
        raise InvalidInputError("the local sandbox has no images")

    async def start(self, spec: pb.SandboxSpec, inputs: Files) -> None:
        if started := self._started.get(name_of(spec.key)):
            return supervision.require_same(spec, started.spec.fingerprint)
        repo, revision = spec.environment.repo, spec.environment.revision
        snapshot = await resolve_snapshot(self._snapshots, repo, revision) if repo else None

        async def work(folder: Path) -> Finished:
            if snapshot:
                await self._check_out(snapshot, folder)
            return await _supervise(spec, inputs, folder)

        return await self._begin(spec, work)

    async def wait(self, spec: pb.SandboxSpec) -> Finished:
        started = self._started.get(name_of(spec.key))
        if started:
            await asyncio.wait([started.work])  # unlike awaiting it, this cancels nothing
        if not started or started.work.cancelled():
            return Finished.lost("the local sandbox is gone")
        if error := started.work.exception():
            return Finished.lost(f"the local sandbox failed: {error}")
        return started.work.result()

    async def open(self, spec: pb.SandboxSpec, mounts: Mapping[str, Bundle]) -> str:
        if spec.environment.native:
            raise InvalidInputError("a native workspace needs its image: use Docker or Kubernetes")

        async def work(folder: Path) -> Finished:
            try:
                for name, bundle in mounts.items():  # copies, since nothing here is read-only
                    shutil.copytree(bundle.folder, folder / "own" / name, symlinks=True)
                await run_bash(folder, ["-c", spec.command], None)
            finally:
                self._started.pop(name_of(spec.key), None)
            return Finished.lost("the workspace has expired")

        if name_of(spec.key) not in self._started:
            await self._begin(spec, work)
        return ""

    async def set_network(self, name: str, online: bool) -> None:
        raise InvalidInputError("the local sandbox cannot cut the network")

    def attach(self, name: str, script: str) -> AbstractAsyncContextManager[Stream]:
        if not (started := self._started.get(name)) or started.ended.done():
            raise NotFoundError(name)
        (started.folder / CHECKOUT).mkdir(exist_ok=True)
        return attached_bash(started.folder, script, started.ended)

    async def remove(self, name: str) -> None:
        if started := self._started.pop(name, None):
            started.work.cancel()
            await asyncio.gather(started.work, return_exceptions=True)

    def paths(self, environment: pb.Environment) -> tuple[str, str]:
        return "../own", "."

    async def release(self, selection: Selection) -> None:
        names = [name for name, each in self._started.items() if each.spec.key in selection]
        await asyncio.gather(*map(self.remove, names))
        if not (selection.instance_id or selection.purpose):  # what a killed process left
            for folder in Path(tempfile.gettempdir()).glob(f"{_prefix(selection.run_uid)}*"):
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def close(self) -> None:
        await asyncio.gather(*map(self.remove, list(self._started)))  # none could be adopted

    async def _begin(
        self, spec: pb.SandboxSpec, work: Callable[[Path], Awaitable[Finished]]
    ) -> None:
        folder = Path(tempfile.mkdtemp(prefix=_prefix(spec.key.run_uid))).resolve()
        for part in (CHECKOUT, "own", "home", "tmp"):
            (folder / part).mkdir()

        ended = asyncio.Future[None]()

        async def work_and_clean_up() -> Finished:
            try:
                return await work(folder)
            finally:
                ended.set_result(None)
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

        task = asyncio.create_task(work_and_clean_up())
        self._started[name_of(spec.key)] = _Started(spec, folder, task, ended)
        await asyncio.sleep(0)  # once it has begun, it cleans up even if cancelled

    async def _check_out(self, snapshot: Snapshot, folder: Path) -> None:
        with (folder / "pack").open("wb") as file:
            async for piece in self._snapshots.ReadPack(ReadPackRequest(snapshot=snapshot)):
                file.write(piece.data)
        status, stderr = await run_bash(folder, ["-c", _CHECK_OUT, snapshot.commit], 600)
        if status:
            raise UnavailableError(f"cannot check {snapshot.commit} out: {stderr}")


async def _supervise(spec: pb.SandboxSpec, inputs: Files, folder: Path) -> Finished:
    own = folder / "own"
    # A line of a diff never starts so, which keeps a patch inside a script as it is.
    enters = re.compile(rb"^cd %b\b" % re.escape(spec.environment.folder.encode()), re.MULTILINE)
    instead = f"cd {shlex.quote(str(folder / CHECKOUT))}".encode()
    for name, content in supervision.files_for(spec, inputs).items():
        is_script = name.endswith(".sh")
        (own / name).write_bytes(enters.sub(lambda _: instead, content) if is_script else content)
    began, seconds = time.monotonic(), spec.limits.timeout_seconds + TIMEOUT_SLACK_SECONDS
    exited = await run_bash(folder, supervision.arguments_for(spec, str(own), "."), seconds)
    report = supervision.exit_report(*exited)
    report.fingerprint, report.seconds = spec.fingerprint, time.monotonic() - began
    return supervision.collected(
        spec, report, lambda name: (own / name).read_bytes() if (own / name).is_file() else None
    )


def _prefix(run_uid: str) -> str:
    return f"seagent-{content_hash(run_uid)[:12]}-"
