"""Carries a solver's files to a separate verifier."""

import io
import posixpath
import tarfile
from collections.abc import Iterable
from pathlib import PurePosixPath

from seagent.core.limits import MAX_CONTEXT_BYTES, MIB
from seagent.families.harbor.config import Artifact
from seagent.families.harbor.shell import Shell, TaskError
from seagent.v1.execution_pb2 import RunCommandResponse

_FOLDER = "/logs/artifacts"  # always one of them
_PIECE_BYTES = 32 * MIB  # as in scripts.sh


async def collect(shell: Shell, artifacts: Iterable[Artifact]) -> dict[str, bytes]:
    """Return those that exist as archives, by their absolute paths."""
    archives, total = {}, 0
    for artifact in (Artifact(source=_FOLDER), *artifacts):
        if said := await shell.call("pack_artifact", artifact.source, *artifact.exclude):
            size, _, path = said.decode(errors="replace").partition("\n")
            total += int(size) if size.strip().isdigit() else MAX_CONTEXT_BYTES
            if total >= MAX_CONTEXT_BYTES:
                raise TaskError("the artifacts are over 1 GiB", RunCommandResponse(exit_code=1))
            numbers = range(int(size) // _PIECE_BYTES + 1)
            archive = b"".join([await shell.call("print_piece", str(n)) for n in numbers])
            # Only for a relative one must the solver's container be believed.
            path = artifact.source if artifact.source.startswith("/") else path
            path = posixpath.normpath(path)
            archives[path] = confined(archive, path)
    return archives


async def deliver(shell: Shell, archives: dict[str, bytes]) -> None:
    for path, archive in archives.items():
        await shell.call("make_room", path)
        await shell.copy(archive, "/")


def confined(archive: bytes, path: str) -> bytes:
    """Keep only what lies at that path and stays there. The solver may have replaced `tar`."""

    def is_within(name: str) -> bool:
        return PurePosixPath(posixpath.normpath(f"/{name.lstrip('/')}")).is_relative_to(path)

    kept = io.BytesIO()
    try:
        with (
            tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as source,
            tarfile.open(fileobj=kept, mode="w") as target,
        ):
            links = []
            for member in source:
                member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
                member.mode &= 0o777
                if ".." in member.name.split("/") or not is_within(member.name):
                    continue
                if member.issym():
                    links.append(member)
                elif member.isdir() or member.isfile():
                    target.addfile(member, source.extractfile(member))
                elif member.islnk() and is_within(member.linkname):
                    target.addfile(member)
            for link in links:  # last, so that nothing is written through one
                parent = posixpath.dirname(link.name)
                if is_within(posixpath.join(parent, link.linkname)):
                    target.addfile(link)
    except tarfile.TarError as error:
        failed = RunCommandResponse(exit_code=1, output=str(error).encode())
        raise TaskError(f"the artifact {path} could not be packed", failed) from None
    return kept.getvalue()
