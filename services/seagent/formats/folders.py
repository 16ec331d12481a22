"""Datasets that are folders: of tasks, each with a task.toml, or of shards of rows."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB
from seagent.formats.rows import Row, read_rows
from seagent.formats.selection import Selection

TASK_FILE = "task.toml"
SHARD = re.compile(r".*\.(parquet|arrow|jsonl|ndjson|json|csv|tsv)(\.gz|\.xz)?", re.IGNORECASE)
# What `save_to_disk` and the hub keep beside the rows.
_ABOUT = re.compile(r"(state|dataset_infos?|dataset_dict)\.json|cache-.*\.arrow", re.IGNORECASE)
_USUAL_SPLITS = ("train", "dev", "validation", "test")


def parts_of(root: Path, name: str, split: str = "", follow_links: bool = False) -> list[Path]:
    """Return the tasks' folders at any depth or, if there are none, the split's shards."""
    tasks, shards = [], []
    for place, folders, files in os.walk(root, followlinks=follow_links):
        is_task = TASK_FILE in map(str.lower, files)
        tasks += [Path(place)] * is_task
        folders[:] = [] if is_task else sorted(f for f in folders if not f.startswith((".", "__")))
        names = (f for f in sorted(files) if SHARD.fullmatch(f) and not _ABOUT.fullmatch(f))
        paths = (Path(place, each) for each in names if not each.startswith("."))
        shards += [path for path in paths if follow_links or not path.is_symlink()]
    if not (tasks or shards):
        raise InvalidInputError(
            f"{name} holds no parquet, Arrow, JSON, JSONL or CSV file, "
            f"and no folder with a {TASK_FILE}"
        )
    return tasks or _of_split(shards, root, name, split or "test")


def folder_rows(
    root: Path, name: str, selection: Selection | None = None, split: str = ""
) -> Iterator[Row]:
    for path in parts_of(root, name, split):
        place = name if path == root else f"{name}, {path.relative_to(root)}"
        if not path.is_dir():
            yield from read_rows(path, place, selection)
        elif selection is None or selection.may_keep(_name_of(path)):
            yield Row(place, {"instance_id": _name_of(path)}, path)


def _of_split(shards: list[Path], root: Path, name: str, split: str) -> list[Path]:
    """A split names a folder or starts a file's name: test/a.arrow, or test-00000.parquet."""

    def is_of(path: Path, split: str) -> bool:
        parts = (part.lower() for part in path.relative_to(root).parts)
        return any(re.match(rf"{re.escape(split.lower())}($|[.-]|_\d)", part) for part in parts)

    if own := [path for path in shards if is_of(path, split)]:
        return own
    others = [each for each in _USUAL_SPLITS if any(is_of(path, each) for path in shards)]
    if split != "test" or len(others) > 1:
        choices = f" Pass --split {' or '.join(others)}." * bool(others)
        raise InvalidInputError(f"{name} has no files of the split {split[:100]!r}.{choices}")
    return shards


def _name_of(task: Path) -> str:
    """Return [task].name, or the folder's. What is wrong with a task matters only if it is read."""
    file = next(path for path in task.iterdir() if path.name.lower() == TASK_FILE)
    try:
        is_own = file.resolve().is_relative_to(task.resolve()) and file.stat().st_size <= MIB
        named = is_own and tomllib.loads(file.read_text("utf-8-sig"))["task"]["name"].strip()
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        named = ""
    return named or task.name
