"""What `--agent` names: a bundled agent, or the user's own file and its folder."""

import asyncio
import re
import tarfile
import tempfile
from pathlib import Path

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.limits import require_uploadable
from seagent.core.messages import file_pieces
from seagent.v1.agents_pb2 import Agent
from seagent.v1.execution_pb2 import UploadAgentRequest
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub


async def agent_of(stub: ExecutionServiceStub, argument: str) -> Agent:
    name, version = argument, ""
    if "@" in argument and not Path(argument).expanduser().is_file():
        name, _, version = argument.rpartition("@")
    if not (name.lower().endswith((".yaml", ".yml", ".json")) or "/" in name):
        return Agent(name=argument)
    if not (file := Path(name).expanduser()).is_file():
        raise InvalidInputError(f"there is no file {name}")
    return await uploaded_agent(stub, file, name, version)


async def uploaded_agent(
    stub: ExecutionServiceStub, file: Path, name: str, version: str = ""
) -> Agent:
    try:
        from seagent.agents.definitions import read_agent
    except ModuleNotFoundError:
        raise NotReadyError("seagent-client cannot read an agent's file: install seagent") from None
    agent, folder = read_agent(file, name, version)
    if folder:
        with tempfile.TemporaryFile() as packed:
            with tarfile.open(fileobj=packed, mode="w") as archive:
                await asyncio.to_thread(archive.add, folder.resolve(), ".", filter=_sendable)
            require_uploadable(str(folder), packed.tell())
            packed.seek(0)
            requests = (UploadAgentRequest(data=piece) for piece in file_pieces(packed))
            agent.files.digest = (await stub.UploadAgent(requests)).digest
    return agent


def _sendable(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """A .env file tends to hold the very keys that a sandbox must not see."""
    return None if re.search(r"/(\.git|\.env(\.[^/]*)?)$", member.name) else member
