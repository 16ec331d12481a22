"""Rooms as temporary folders. They isolate nothing, and have the machine's network."""

import asyncio
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from seagent.core.errors import NotFoundError
from seagent.sandboxes.local.processes import folder_prefix, run_bash
from seagent.sandboxes.sandbox import Selection, name_of
from seagent.v1 import execution_pb2 as pb


@dataclass(frozen=True)
class _Room:
    key: pb.ExecutionKey
    folder: Path
    life: asyncio.Task[None]


class LocalRooms:
    def __init__(self) -> None:
        self._rooms: dict[str, _Room] = {}

    async def create(self, room: pb.Execution, script: str) -> None:
        name = name_of(room.key)
        if name not in self._rooms:
            folder = Path(tempfile.mkdtemp(prefix=folder_prefix(room.key.run_uid))).resolve()
            for part in ("testbed", "home", "tmp"):
                (folder / part).mkdir()
            life = asyncio.create_task(self._live(name, folder, script))
            self._rooms[name] = _Room(room.key, folder, life)
            await asyncio.sleep(0)  # once it has begun, it cleans up even if cancelled

    async def call(self, name: str, script: str, given: bytes) -> bytes:
        folder = self._room(name).folder
        (folder / "testbed").mkdir(exist_ok=True)
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
            source.write(given)
            source.seek(0)
            await run_bash(folder, ["-c", script], None, source, output)
            output.seek(0)
            return output.read()

    async def remove(self, name: str) -> None:
        if room := self._rooms.get(name):
            room.life.cancel()
            await asyncio.wait([room.life])

    def paths(self, name: str) -> tuple[str, str]:
        return "../own", "."

    async def release(self, selection: Selection | None) -> None:
        for name, room in list(self._rooms.items()):
            if selection is None or room.key in selection:
                await self.remove(name)

    def _room(self, name: str) -> _Room:
        if name not in self._rooms:
            raise NotFoundError(name)
        return self._rooms[name]

    async def _live(self, name: str, folder: Path, script: str) -> None:
        try:
            await run_bash(folder, ["-c", script], None)
        finally:
            del self._rooms[name]
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
