"""A recipe: the files that an image is built from, by their paths. A row can carry one."""

import hashlib
import io
import tarfile
from collections.abc import Mapping

from seagent.core.errors import InvalidInputError
from seagent.core.images import built_image
from seagent.core.limits import MAX_RECIPE_BYTES, require_size
from seagent.core.sanitize import is_inside
from seagent.v1.records_pb2 import Build, Instance

Recipe = Mapping[str, bytes]

DOCKERFILE = "Dockerfile"
# The Python of an image that was made from a project's metadata. No other machine has it.
VENV = "/opt/seagent-venv"
FOLDER = "recipe"  # its key in Instance.folders
_BUILD_SECONDS = 3600


def check_recipe(recipe: Recipe) -> None:
    if DOCKERFILE not in recipe or not all(map(is_inside, recipe)):
        raise InvalidInputError("a recipe needs a Dockerfile, and paths that stay in its folder")
    require_size("the recipe", sum(map(len, recipe.values())), MAX_RECIPE_BYTES)


def add_recipe(instance: Instance, recipe: Recipe) -> None:
    """Have the instance's image built from it. The same recipe gives the same name anywhere."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, data in sorted(recipe.items()):
            member = tarfile.TarInfo(path)
            member.size, member.mtime = len(data), 1_577_836_800  # pip refuses 1970
            member.mode = 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(member, io.BytesIO(data))
    instance.folders[FOLDER] = buffer.getvalue()
    instance.task.image = image = built_image(hashlib.sha256(buffer.getvalue()).hexdigest())
    instance.needs.builds.append(Build(image=image, folder=FOLDER, timeout_seconds=_BUILD_SECONDS))
