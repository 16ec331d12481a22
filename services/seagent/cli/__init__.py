"""The `seagent` command."""

import sys
from typing import Annotated

import typer

from seagent import __version__
from seagent.cli import (
    ask,
    convert,
    diff,
    doctor,
    export,
    gc,
    inputs,
    localize,
    mine,
    projects,
    qa,
    regrade,
    run,
    runs,
    serve,
    suggest,
    validate,
)
from seagent.cli.commands import Commands

app = Commands(
    help="Evaluate coding agents on benchmarks, and find and fix the code behind an issue.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    run.resume,
    localize.localize,
    suggest.suggest,
    ask.ask,
    runs.runs,
    runs.report,
    diff.diff,
    serve.ui,
    runs.artifact,
    export.export,
    convert.convert,
    regrade.regrade,
    validate.validate,
    mine.mine,
    runs.cancel,
    runs.delete,
    runs.token,
    gc.gc,
    inputs.upload,
    serve.serve,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(qa.qa, name="qa")
app.add_typer(inputs.images, name="images")
app.add_typer(projects.projects, name="project")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"seagent {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    app.narrowed_to(sys.argv[1:])(prog_name="seagent")
