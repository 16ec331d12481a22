"""`seagent project`: the repositories whose issues are answered."""

import math
from dataclasses import asdict, replace
from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.cli.commands import Commands
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.settings import load_settings, revealed
from seagent.github.projects import DEFAULT_BUDGET, ProjectInfo, Registration, Registry
from seagent.reports.terminal import err, print_json, print_table

projects = Commands(help="Manage the repositories in PROJECTS_STORE.", no_args_is_help=True)

FullName = Annotated[
    str, typer.Argument(metavar="OWNER/NAME", help="Name the repository as GitHub does.")
]


@projects.command()
async def add(
    repo: FullName,
    source_folder: solving.SourceFolder = None,
    main_branch: Annotated[
        str | None,
        typer.Option(
            metavar="BRANCH", help="Use this branch instead of the repository's default branch."
        ),
    ] = None,
    api_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Use the GitHub API at this URL. The default is GITHUB_API_URL."
        ),
    ] = None,
    monthly_budget: Annotated[
        float,
        typer.Option(
            min=0,
            metavar="DOLLARS",
            help="Spend at most this many US dollars per calendar month on the repository's "
            "issues.",
        ),
    ] = DEFAULT_BUDGET,
    clone: Annotated[
        bool,
        typer.Option(
            help="Clone the repository. Only the Python function `evaluate` needs the clone."
        ),
    ] = True,
) -> None:
    """Have `seagent serve github` answer a repository's issues.

    Adding a repository again replaces its settings.
    """
    from seagent.compat.clone import Clone  # slow imports
    from seagent.compat.project import Project

    settings = load_settings()
    registry = Registry(settings.projects)
    info = ProjectInfo(repo, source_folder, main_branch, api_url)
    if not math.isfinite(monthly_budget):
        raise InvalidInputError("--monthly-budget must be a number of dollars")
    if known := registry.find(repo):  # perhaps in another letter case
        info = replace(info, repo_full_name=known.info.repo_full_name)
    project = Project(revealed(settings.github_token), settings.projects, info)
    if clone:
        project.clone_repository()
    if source_folder and (cloned := Clone(project.repo_folder)).exists():
        cloned.require_folder(source_folder, main_branch)
    registry.add(Registration(info=info, monthly_budget=monthly_budget))
    err.print(f"Added {info.repo_full_name}, in {project.repo_folder.parent}.")


@projects.command("list")
async def list_projects(as_json: options.Json = False) -> None:
    """List the repositories that were added."""
    found = [
        asdict(each.info) | {"monthly_budget": each.monthly_budget}
        for each in Registry(load_settings().projects).all()
    ]
    if as_json:
        print_json({"projects": found})
    elif found:
        rows = [["-" if v is None else str(v) for v in each.values()] for each in found]
        print_table(["REPOSITORY", "FOLDER", "BRANCH", "API", "DOLLARS A MONTH"], rows)
    else:
        err.print("There are no projects. Add one with `seagent project add OWNER/NAME`.")


@projects.command()
async def remove(repo: FullName) -> None:
    """Stop answering a repository's issues. Its clone and evaluations are kept."""
    folder = Registry(load_settings().projects).remove(repo)
    if not folder:
        raise NotFoundError(f"{repo} is not among the projects")
    err.print(f"Removed {repo}. Its files are still in {folder}.")
