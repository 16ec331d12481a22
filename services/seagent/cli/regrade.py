"""`seagent regrade`: grades the logs that any harness has saved."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.client import files
from seagent.console.session import services
from seagent.core import artifacts
from seagent.core.messages import file_pieces
from seagent.families.swebench.layout import HARNESS_LOG
from seagent.reports import summary
from seagent.v1 import evaluation_pb2 as pb


async def regrade(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="LOG_DIR", exists=True, file_okay=False, help="Searched to any depth."
        ),
    ],
    dataset: Annotated[list[str], typer.Option(help="As for `run`. Repeatable.")],
    split: options.Split = "test",
    family: options.Family = None,
    run_id: Annotated[str, typer.Option(help="Name the run that is stored.")] = "",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Grade saved logs from their text, with no containers, and store the result as a run."""
    first = pb.RegradeLogsRequest(run_id=run_id, folder=str(folder))
    saved = list(_logs_in(folder))
    async with services(server, ["snapshot", "evaluation"]) as stubs:
        for each in dataset:
            source = first.datasets.add(split=split, family=family or "")
            await files.Uploads().complete(stubs.evaluation, source, each)
        run = (await stubs.evaluation.RegradeLogs(_requests(first, saved))).run
        await summary.print_report(stubs.evaluation, run, as_json)


def _logs_in(folder: Path) -> Iterator[Path]:
    """Yield the files that may be logs. The server knows which of them name an instance."""
    for place, _, names in sorted(os.walk(folder.absolute())):
        found = {name.lower(): Path(place, name) for name in sorted(names)}
        if artifacts.LOG in found:
            chosen = [found[artifacts.LOG]]
        elif HARNESS_LOG in found:  # all that the official harness leaves of a bad patch
            chosen = [found[HARNESS_LOG]]
        else:
            chosen = [path for name, path in found.items() if name.endswith((".log", ".txt"))]
        for path in chosen:
            files.open_file(str(path)).close()  # fail now: gRPC hides errors during an upload
            yield path


def _requests(first: pb.RegradeLogsRequest, saved: list[Path]) -> Iterator[pb.RegradeLogsRequest]:
    yield first
    for log in saved:
        path, patch = str(log).encode(errors="replace").decode(), log.with_name(artifacts.PATCH)
        yield pb.RegradeLogsRequest(path=path)
        with log.open("rb") as file:
            yield from (pb.RegradeLogsRequest(path=path, log=data) for data in file_pieces(file))
        if log.name.lower() == artifacts.LOG and os.access(patch, os.R_OK):
            with patch.open("rb") as file:
                yield from (
                    pb.RegradeLogsRequest(path=path, patch=data) for data in file_pieces(file)
                )
