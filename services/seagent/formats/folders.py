"""Datasets whose tasks are folders, each with a task.toml."""

import os
from collections.abc import Iterator
from pathlib import Path

from seagent.core.errors import InvalidInputError
from seagent.formats.rows import Row

TASK_FILE = "task.toml"


def task_folders(root: Path, name: str, follow_links: bool = False) -> list[Path]:
    """Return the root if it is a task, and else the tasks at any depth below it."""
    found = []
    for place, folders, files in os.walk(root, followlinks=follow_links):
        is_task = TASK_FILE in map(str.lower, files)
        found += [Path(place)] * is_task
        folders[:] = [] if is_task else sorted(f for f in folders if not f.startswith((".", "__")))
    if not found:
        raise InvalidInputError(f"{name} holds no task, which is a folder with a {TASK_FILE}")
    return found


def folder_rows(root: Path, name: str) -> Iterator[Row]:
    for folder in task_folders(root, name):
        place = Path(os.path.relpath(folder, root))
        yield Row(f"{name}, {place}" if place.parts else name, {}, folder)
