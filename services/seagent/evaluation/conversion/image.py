"""The folder that a Harbor task's image is built from, if it cannot run in a ready one."""

import io
import re
import shlex
import tarfile

from seagent.core.errors import InvalidInputError
from seagent.sandboxes.supervision import PACK, checking_out
from seagent.sdk.sandboxes import Files
from seagent.v1.execution_pb2 import Environment
from seagent.v1.records_pb2 import Instance

_SCRIPT = "seagent-check-out.sh"
_CHECK_OUT = f"""USER root
COPY {PACK} {_SCRIPT} /var/tmp/
RUN bash /var/tmp/{_SCRIPT} && rm /var/tmp/{_SCRIPT}
"""


def image_files(instance: Instance, workspace: Environment, commit: str, pack: bytes) -> Files:
    """With a commit, that is put in. Harbor would keep an entry point, which ends the container."""
    files = _recipe(instance) or {"Dockerfile": _from(workspace.image)}
    files["Dockerfile"] = files["Dockerfile"].rstrip() + b"\nENTRYPOINT []\n"
    if commit:
        steps = checking_out(commit, workspace.folder, "/var/tmp")
        install = shlex.join(["bash", "-e", "-c", workspace.install])
        files[_SCRIPT], files[PACK] = f"{steps}{workspace.setup}\n{install}\n".encode(), pack
        files["Dockerfile"] += _CHECK_OUT.encode()
    if ".dockerignore" in files:
        files[".dockerignore"] += b"\n!seagent-*\n"
    return files


def _recipe(instance: Instance) -> dict[str, bytes]:
    for wanted in instance.needs.builds:
        with tarfile.open(fileobj=io.BytesIO(instance.folders[wanted.folder])) as archive:
            files = ((member.name, archive.extractfile(member)) for member in archive)
            return {name: file.read() for name, file in files if file}
    return {}


def _from(image: str) -> bytes:
    if not re.fullmatch(r"[\w./:@-]+", image):
        raise InvalidInputError(f"{image[:200]!r} is not the name of an image")
    return f"FROM {image}\n".encode()
