"""`seagent regrade`: grades the logs that any harness has saved."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.client import files
from seagent.client.datasets import Uploads
from seagent.console.session import services
from seagent.core.messages import file_pieces
from seagent.families.swebench.layout import logs_among
from seagent.reports import summary
from seagent.v1 import evaluation_pb2 as pb


async def regrade(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="LOG_DIR",
            exists=True,
            file_okay=False,
            help="Grade the logs in this folder and all of its subfolders.",
        ),
    ],
    dataset: Annotated[
        list[str],
        typer.Option(
            help="Look the instances up in this dataset, in any form that `seagent run` accepts. "
            "You can repeat this option."
        ),
    ],
    split: options.Split = "test",
    family: options.Family = None,
    run_id: Annotated[str, typer.Option(help="Give the stored run this id.")] = "",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Grade saved logs from their text, with no containers, and store the result as a run."""
    first = pb.RegradeLogsRequest(run_id=run_id, folder=str(folder))
    saved = list(_logs_in(folder))
    async with services(server, ["snapshot", "evaluation"]) as stubs:
        for each in dataset:
            source = first.datasets.add(split=split, family=family or "")
            await Uploads().complete(stubs.evaluation, source, each)
        run = (await stubs.evaluation.RegradeLogs(_requests(first, saved))).run
        await summary.print_report(stubs.evaluation, run, as_json)


def _logs_in(folder: Path) -> Iterator[tuple[Path, str]]:
    """Yield what may be logs, with their patches' names. The server knows which are of a task."""
    for place, folders, names in os.walk(folder.absolute()):
        logs = logs_among(names)
        # Pro's harness leaves a second copy of its files in "workspace".
        folders[:] = sorted(name for name in folders if not (logs and name == "workspace"))
        for name, patch in logs.items():
            path = Path(place, name)
            files.open_file(str(path)).close()  # fail now: gRPC hides errors during an upload
            yield path, patch


def _requests(
    first: pb.RegradeLogsRequest, saved: list[tuple[Path, str]]
) -> Iterator[pb.RegradeLogsRequest]:
    yield first
    for log, patch_name in saved:
        path, patch = str(log).encode(errors="replace").decode(), log.parent / patch_name
        yield pb.RegradeLogsRequest(path=path)
        with log.open("rb") as file:
            yield from (pb.RegradeLogsRequest(path=path, log=data) for data in file_pieces(file))
        if patch_name and os.access(patch, os.R_OK):
            with patch.open("rb") as file:
                yield from (
                    pb.RegradeLogsRequest(path=path, patch=data) for data in file_pieces(file)
                )
