"""`seagent export`: writes a run for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.console.session import services
from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_name
from seagent.reports.exports import Export
from seagent.reports.kinds import kind_of
from seagent.reports.terminal import err, print_json, warn
from seagent.sdk.runs import find_run
from seagent.v1 import evaluation_pb2 as pb

_FORMATS = ("official", "classic", "csv", "trajs")


async def export(
    name: options.RunId,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="Write the files to this folder.")
    ],
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            metavar="|".join(_FORMATS),
            help="Write only this format. You can repeat this option. By default, all formats are "
            "written.",
        ),
    ] = None,
    attempt: options.Attempt = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Export a run in the official harness's layout, or as classic logs, CSV or trajectories."""
    wanted = {each.lower() for each in formats or _FORMATS}
    if not wanted <= set(_FORMATS):
        raise InvalidInputError(f"--format must be {' or '.join(_FORMATS)}")
    async with services(server, ["evaluation"]) as stubs:
        run = await find_run(stubs.evaluation, name)
        if not kind_of(run).HAS_ARTIFACTS:
            kind = enum_name(pb.RunKind, run.kind)
            raise InvalidInputError(f"for a run of {kind}: seagent report {name} --json")
        if run.state != pb.RUN_STATE_COMPLETE:
            warn(f"only {run.counts.done:,} of the run's {run.counts.total:,} instances are done")
        exported = await Export.of(stubs.evaluation, run, attempt)
        if "csv" in wanted:
            exported.write_csv(folder / "results.csv")
        if "official" in wanted:
            await exported.write_official(folder, run.run_id, folder)
        if "trajs" in wanted:
            await exported.write_trajectories(folder / "trajs")
        if "classic" in wanted:
            await exported.write_classic_logs(folder / "classic")
            exported.write_classic_report(folder / "classic" / "results.json")
        if wanted != {"csv"}:
            await exported.write_predictions(folder / "all_preds.jsonl")
    if as_json:
        print_json({"run_id": run.run_id, "folder": str(folder), "formats": sorted(wanted)})
    else:
        err.print(f"Wrote run {run.run_id} to {folder}")
