"""How harnesses name their files, and which instance a saved log belongs to."""

from collections.abc import Container
from pathlib import PurePosixPath

from seagent.core.sanitize import safe_name

HARNESS_LOG = "run_instance.log"


def file_name(text: str) -> str:
    """Return the official harness's name for a model's or instance's folder, if that is safe."""
    name = text.replace("/", "__")
    usable = (
        name.strip(".") and name.isprintable() and "\\" not in name and len(name.encode()) <= 120
    )
    return name if usable else safe_name(text)


def instance_of(path: str, known: Container[str]) -> str | None:
    """Return the id that a log's name starts with, as in ID.MODEL.eval.log, or its folder's."""
    file = PurePosixPath(path)
    parts = file.name.split(".")
    stems = (".".join(parts[:size]) for size in range(len(parts) - 1, 0, -1))  # ids can hold dots
    return next((name for name in (*stems, file.parent.name) if name in known), None)
