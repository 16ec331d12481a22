"""Workspaces: sandboxes that stay open for commands and files, over one channel to each."""

import re
import shlex
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from seagent.agents.bundles import Bundle
from seagent.core.errors import AbortedError, InvalidInputError, NotFoundError, NotReadyError
from seagent.core.limits import MAX_FILE_BYTES, MAX_PATCH_BYTES, MIB
from seagent.sandboxes import Sandbox, Selection, name_of
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import execution_pb2 as pb
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub
from seagent.workspaces.commands import Command, Commands
from seagent.workspaces.scripts import mark_of, script

_OPEN_SECONDS, _FILE_SECONDS = 3600, 600
_NAME = re.compile(r"seagent-[a-z0-9-]{0,32}-[0-9a-f]{16}")
_MISSING = 44
_ROOT = "0"
_NO_FOLDER, _DELETED, _DAMAGED, _TOO_LARGE = 45, 46, 47, 48  # of keeper.sh and workspace.sh
_SOLVERS_FAILURES = {
    _NO_FOLDER: "the checkout's folder was replaced, or cannot be entered",
    _DELETED: "the checkout was deleted",
    _DAMAGED: "git, or the record of the checkout's first state, was deleted or damaged",
    _TOO_LARGE: f"the workspace's changes are over {MAX_PATCH_BYTES // MIB} MiB",
}


class Workspaces:
    def __init__(self, sandbox: Sandbox, snapshots: SnapshotServiceStub) -> None:
        self._sandbox = sandbox
        self._own_folder = sandbox.paths(pb.Environment())[0]
        self._snapshots = snapshots
        self._connected: dict[str, Commands] = {}
        self._keys = WeakKeyDictionary[Commands, pb.ExecutionKey]()  # of those opened here

    def commands(self, name: str) -> Commands:
        """Any process can connect to any workspace, since all its state is inside it."""
        if name not in self._connected:
            self._connected = {n: c for n, c in self._connected.items() if not c.is_disconnected}
            self._connected[name] = Commands(self._sandbox, checked_name(name), self._own_folder)
        return self._connected[name]

    async def open(
        self, spec: pb.SandboxSpec, snapshot: Snapshot | None, mounts: Mapping[str, Bundle]
    ) -> str:
        """Open a workspace on the snapshot, or else on what the image has. Return its digest."""
        name, environment, pack = name_of(spec.key), spec.environment, b""
        if snapshot is not None:
            pack = await SnapshotReader(self._snapshots, snapshot).pack()
        life = script(["processes", "life"], ["life", self._own_folder, mark_of(name)])
        spec.command = life.decode()
        opening = self._script(
            *("open", spec.limits.timeout_seconds, self._sandbox.paths(environment)[1] or "."),
            *(environment.setup, "git" * environment.git, snapshot.commit if snapshot else ""),
            *(environment.prepare, "native" * environment.native, environment.install),
        )
        try:
            digest = await self._sandbox.open(spec, mounts)
            command = Command(opening, _OPEN_SECONDS, pack, keep_background=True, user=_ROOT)
            ended, said = await self._complete(name, command)
            if ended.exit_code:
                raise NotReadyError(f"the workspace could not be set up: {_end_of(said)}")
            self._keys[self.commands(name)] = spec.key
        except BaseException:  # if cancelled too, as a release may not reach this replica
            await self.remove(name)
            raise
        return digest

    async def configure(self, name: str, user: str, online: bool) -> None:
        await self._sandbox.set_network(checked_name(name), online)
        choosing = f"echo {shlex.quote(user)} >{self._own_folder}/user".encode()
        for command in (Command(b":", 60, user=user), Command(choosing, 60, user=_ROOT)):
            ended, said = await self._complete(name, command)
            if ended.exit_code:
                who = user or "the image's user"
                raise NotReadyError(f"commands cannot run as {who}: {_end_of(said)}")

    async def diff(self, name: str) -> tuple[bytes, list[str]]:
        """Return the patch, and the paths that it leaves out.

        Raises InvalidInputError if the solver is to blame for there being none.
        """
        changes = self._script("changes", MAX_PATCH_BYTES)
        command = Command(changes, _FILE_SECONDS, most_bytes=MAX_PATCH_BYTES + MIB)
        ended, said = await self._complete(name, command)
        status = _TOO_LARGE if len(said) > MAX_PATCH_BYTES else ended.exit_code
        if status in _SOLVERS_FAILURES:
            raise InvalidInputError(_SOLVERS_FAILURES[status])
        if status or ended.output_cut:
            raise AbortedError(f"the workspace's changes cannot be read: {_end_of(said)}")
        names, _, patch = (b"\0" + said).partition(b"\0\0")
        return patch, sorted(set(names.decode(errors="replace").split("\0")[1:]))

    async def read(self, name: str, path: str) -> bytes:
        reading = f"[[ -f {_quoted(path)} ]] || exit {_MISSING}; exec cat -- {_quoted(path)}"
        command = Command(reading.encode(), _FILE_SECONDS, most_bytes=MAX_FILE_BYTES + MIB)
        ended, said = await self._complete(name, command)
        if ended.exit_code == _MISSING:
            raise NotFoundError(f"the workspace has no file {path!r}")
        if len(said) > MAX_FILE_BYTES:
            raise InvalidInputError(f"{path!r} is over {MAX_FILE_BYTES // MIB} MiB")
        if ended.exit_code or ended.output_cut:
            raise NotReadyError(f"{path!r} cannot be read: {_end_of(said)}")
        return said

    async def write(self, name: str, path: str, data: bytes, request_id: str) -> None:
        folder = _quoted(f"{path.rpartition('/')[0] if '/' in path else '.'}/")
        writing = f"mkdir -p -- {folder} && exec cat >{_quoted(path)}"
        command = Command(writing.encode(), _FILE_SECONDS, data, request_id=request_id)
        ended, said = await self._complete(name, command)
        if ended.exit_code:
            raise NotReadyError(f"{path!r} cannot be written: {_end_of(said)}")

    async def stop(self, name: str, request_id: str, keep_detached: bool) -> None:
        command = Command(b"", 0, request_id=request_id).id
        state = f"{self._own_folder}/commands/{command}"
        killing = script(["processes"], ["kill_marked", mark_of(name) + mark_of(command)])
        if keep_detached:
            killing = f'kill -KILL -- "-$(<{state}.group)"'.encode()
        flag = f": >{state}.stopped\n".encode()
        await self._complete(name, Command(flag + killing, 60, user=_ROOT))

    async def remove(self, name: str) -> None:
        await self._sandbox.remove(checked_name(name))
        if commands := self._connected.pop(name, None):
            await commands.close()

    async def disconnect(self, released: Selection) -> None:
        """A pod outlives its Job by a moment, in which an open channel would still work."""
        for name, commands in list(self._connected.items()):
            if commands in self._keys and self._keys[commands] in released:
                self._connected.pop(name, None)
                await commands.close()

    async def close(self) -> None:
        """Drop the channels. The workspaces stay, for the next process."""
        for commands in list(self._connected.values()):
            await commands.close()

    def _script(self, *call: object) -> bytes:
        return script(["scratch", "workspace"], ["within", self._own_folder, *call])

    async def _complete(self, name: str, command: Command) -> tuple[pb.CommandExit, bytes]:
        parts = [part async for part in self.commands(name).run(command)]
        return parts[-1].exit, b"".join(part.output for part in parts)


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidInputError(f"{name[:100]!r} is not the name of a workspace")
    return name


def _quoted(path: str) -> str:
    if not 0 < len(path) <= 4096 or "\0" in path:
        raise InvalidInputError("path must have from 1 to 4,096 characters, and no NUL")
    return shlex.quote(path)


def _end_of(said: bytes) -> str:
    return said[-1000:].decode(errors="replace").strip()
