"""`seagent convert`: writes a dataset as Harbor tasks."""

import tempfile
from collections.abc import AsyncIterable
from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.console.session import services
from seagent.core.errors import AlreadyExistsError, InvalidInputError
from seagent.core.sanitize import is_inside
from seagent.core.words import abridged, plural
from seagent.reports.terminal import err, print_json, warn
from seagent.v1 import evaluation_pb2 as pb


async def convert(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER", file_okay=False, help="Write the tasks to this folder."),
    ],
    dataset: options.DatasetOptions,
    to: Annotated[
        str, typer.Option(metavar="harbor", help="Write this format. Only harbor is supported.")
    ],
    complete_from: options.CompleteFrom = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Convert a dataset to Harbor tasks. Its tasks must be the kind that a patch solves."""
    if to.strip().lower() != "harbor":
        raise InvalidInputError(f"--to must be harbor, not {to!r}")
    async with services(server, ["snapshot", "evaluation"]) as stubs:
        source = await dataset.source(stubs.evaluation, complete_from or ())
        pieces = stubs.evaluation.ConvertDataset(pb.ConvertDatasetRequest(dataset=source))
        folder.mkdir(parents=True, exist_ok=True)
        # Half a task could give wrong rewards, so none appears until all are whole.
        with tempfile.TemporaryDirectory(prefix=".converting-", dir=folder) as scratch:
            warnings = await _receive(pieces, Path(scratch))
            names = _move_tasks(Path(scratch), folder)
    if as_json:
        print_json({"folder": str(folder), "tasks": names, "warnings": warnings})
        return
    for warning in warnings:
        warn(warning)
    err.print(f"Wrote {plural(len(names), 'task')} to {folder}")


async def _receive(pieces: AsyncIterable[pb.ConvertDatasetResponse], folder: Path) -> list[str]:
    """Write the files, and return the warnings."""
    warnings: list[str] = []
    earlier = ""
    async for piece in pieces:
        warnings += piece.warnings
        if not piece.path:
            continue
        if not is_inside(piece.path):
            raise InvalidInputError(f"a task has a file outside its folder: {piece.path[:200]!r}")
        path = folder / piece.path
        path.parent.mkdir(parents=True, exist_ok=True)
        # On some disks, two ids that differ only in letter case name one folder.
        with path.open("ab" if piece.path == earlier else "xb") as file:
            file.write(piece.data)
        earlier = piece.path
    return warnings


def _move_tasks(scratch: Path, folder: Path) -> list[str]:
    names = sorted(task.name for task in scratch.iterdir())
    present = {name for name in names if (folder / name).exists()}
    if taken := [n for n in sorted(present) if _contents(folder / n) != _contents(scratch / n)]:
        raise AlreadyExistsError(
            f"{folder} already has {abridged(taken)}, with other contents. "
            "Remove what is there, or name another folder."
        )
    for name in set(names) - present:
        (scratch / name).rename(folder / name)
    return names


def _contents(task: Path) -> dict[Path, bytes]:
    return {path.relative_to(task): path.read_bytes() for path in task.rglob("*") if path.is_file()}
