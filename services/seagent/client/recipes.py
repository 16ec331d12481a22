"""Reads a Dockerfile, with the files that it copies, so that a mined row can carry them."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from seagent.client.files import open_file
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_RECIPE_BYTES, MIB

_COPY = re.compile(r"^[ \t]*(?:COPY|ADD)((?:[ \t]+--\S+)*)[ \t]+(.*)", re.IGNORECASE | re.MULTILINE)
_INSTEAD = "Build the image yourself, and pass --image."


def read_recipe(name: str) -> dict[str, bytes]:
    with open_file(name) as file:
        dockerfile = file.read(MAX_RECIPE_BYTES + 1).decode("utf-8-sig", errors="replace")
    dockerfile, folder = dockerfile.replace("\r\n", "\n"), Path(name).expanduser().resolve().parent
    recipe, size = {}, len(dockerfile)
    for pattern in (".dockerignore", *_copied(dockerfile, name)):
        found = sorted(folder.glob(pattern)) if pattern else [folder]
        if not found and pattern != ".dockerignore" and not set(pattern) & set("*?["):
            raise InvalidInputError(f"{name} copies {pattern}, which is not in its folder")
        for path in (each for top in found for each in (top, *top.rglob("*"))):
            inside = path.relative_to(folder)
            if path.is_file() and not path.is_symlink() and ".git" not in inside.parts:
                if (size := size + path.stat().st_size) > MAX_RECIPE_BYTES:
                    raise InvalidInputError(
                        f"{name} copies over {MAX_RECIPE_BYTES // MIB} MiB, which every row would "
                        "carry. It need not copy the project, as each task's commit is put in. "
                        f"{_INSTEAD}"
                    )
                recipe[inside.as_posix()] = path.read_bytes()
    return recipe | {"Dockerfile": dockerfile.encode()}


def _copied(dockerfile: str, name: str) -> Iterator[str]:
    """Yield the patterns of the files that it takes from its folder. That of all is empty."""
    for options, rest in _COPY.findall(re.sub(r"\\[ \t]*\n", " ", dockerfile)):
        if "--from" in options or rest.startswith("<<"):
            continue
        try:
            words = json.loads(rest) if rest.startswith("[") else shlex.split(rest)
        except ValueError:
            raise InvalidInputError(f"{name}: cannot read COPY {rest[:100]}") from None
        for source in map(str, words[:-1]):
            parts = [part for part in source.split("/") if part not in ("", ".")]
            if ".." in parts or "$" in source:
                raise InvalidInputError(f"{name}: cannot tell what {source} is. {_INSTEAD}")
            if "://" not in source:
                yield re.sub(r"\*+", "*", "/".join(parts))
