"""Options that several commands share. Those that go together are a dataclass."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

import typer

from seagent.client.datasets import Uploads
from seagent.client.options import run_spec
from seagent.core.messages import enum_names
from seagent.v1.evaluation_pb2 import DatasetSource
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Sandbox
from seagent.v1.questions_pb2 import Retrieval

MAX_NUMBER = 2**31 - 1  # what a message's field can hold; the services have the real limits


def choice_option(enum: Any, help_text: str, panel: str | None = None) -> Any:
    return typer.Option(metavar="|".join(enum_names(enum)), help=help_text, rich_help_panel=panel)


def number_option(help_text: str, panel: str | None = None, least: int = 1) -> Any:
    return typer.Option(
        min=least, max=MAX_NUMBER, metavar="N", help=help_text, rich_help_panel=panel
    )


SOLVING, TESTING, RUNNING = "Solving", "Testing", "Running"

Server = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", envvar="SEAGENT_SERVER", help="Use the deployment at this host:port."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
RunId = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, or an EvaluationRun's name.")
]
Repo = Annotated[str, typer.Option(metavar="PATH|URL", help="A clone, a git URL, or owner/name.")]
IssueRepo = Annotated[
    str | None,
    typer.Option(
        metavar="PATH|URL", help="A clone, a git URL, or owner/name. An issue's URL implies it."
    ),
]
Issue = Annotated[
    str,
    typer.Option(
        metavar="FILE|URL",
        help="The issue, with its title first; - for stdin; or its URL on GitHub.",
    ),
]
Commit = Annotated[
    str, typer.Option(help="A commit, branch or tag. Uncommitted changes are not seen.")
]
Split = Annotated[str, typer.Option(help="The split of a Hugging Face dataset, or of a folder.")]
Family = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The dataset's family, where its data does not tell."),
]
Variables = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[=VALUE]",
        help="Let ${NAME} in a task read this variable. Repeatable.",
        rich_help_panel=TESTING,
    ),
]
CompleteFrom = Annotated[
    list[str] | None,
    typer.Option(
        metavar="DATASET",
        help="Where classic rows get their image and script; by default the published ones.",
    ),
]
SandboxName = Annotated[
    str | None, choice_option(Sandbox, "Where tests run; local is for trusted code only.", TESTING)
]
Parallelism = Annotated[int | None, number_option("Sandboxes at once; by default 4.", RUNNING)]
RemoveImages = Annotated[
    bool | None,
    typer.Option(
        "--remove-images/--keep-images",
        help="Remove the images that Docker had to pull, as the run goes; by default they stay.",
        show_default=False,
        rich_help_panel=RUNNING,
    ),
]
Control = Annotated[
    bool,
    typer.Option(
        "--control",
        help="Grade gold wherever an attempt fails, to find the instances that are broken here.",
        rich_help_panel=TESTING,
    ),
]
Retry = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OUTCOME",
        help="Run again what ended as infra_error, test_timeout or out_of_memory. Repeatable.",
        rich_help_panel=RUNNING,
    ),
]
Suites = Annotated[
    list[str],
    typer.Argument(
        metavar="SUITE...",
        help="A YAML, JSON or Python file, a folder, `bundled`, or one bundled codebase's name.",
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="Take only labels with this text or pattern. Repeatable."),
]
Context = Annotated[str | None, choice_option(Retrieval, "How the code to show is found.")]
AskTokens = Annotated[int | None, number_option("Tokens of code to show; by default 12000.")]
Attempt = Annotated[int | None, number_option("Which of a run's --attempts, from 1.")]


@dataclass(frozen=True)
class DatasetOptions:
    dataset: Annotated[
        str,
        typer.Option(
            help="A name such as lite or verified; a Hugging Face id; a URL; a parquet, JSON, "
            "JSONL or CSV file, or a folder of them; or Harbor tasks as a folder, an archive or "
            "git+URL@COMMIT#FOLDER."
        ),
    ]
    family: Family = None
    split: Split = "test"
    revision: Annotated[
        str | None, typer.Option(help="The commit or tag of a Hugging Face dataset.")
    ] = None
    instance: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Take only this id, list a,b or pattern a*. Repeatable."),
    ] = None
    instance_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="Take the ids in this file, one a line.")
    ] = None
    sample: Annotated[int | None, number_option("Take only so many, by chance.")] = None
    seed: Annotated[int | None, number_option("Of that sample; by default 0.", least=0)] = None
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Take only instances created from then on.")
    ] = None

    async def source(
        self, stub: EvaluationServiceStub, complete_from: Iterable[str] = ()
    ) -> DatasetSource:
        """Upload it, if it is local."""
        source = run_spec({k: v for k, v in asdict(self).items() if k != "dataset"}).dataset
        source.complete_from.extend(complete_from)
        await Uploads().complete(stub, source, self.dataset)
        return source


_limit = partial(number_option, panel=TESTING)


@dataclass(frozen=True)
class SandboxOptions:
    sandbox: SandboxName = None
    timeout: Annotated[int | None, _limit("Seconds for an instance's tests; by default 1800.")] = (
        None
    )
    cpus: Annotated[
        float | None,
        typer.Option(min=0.01, help="CPUs for a sandbox; by default 4.", rich_help_panel=TESTING),
    ] = None
    memory_mib: Annotated[int | None, _limit("Memory for a sandbox; by default 8192.")] = None
    disk_mib: Annotated[int | None, _limit("Disk for a sandbox; by default 20480.")] = None
    network: Annotated[
        bool, typer.Option(help="Let the tests reach the network.", rich_help_panel=TESTING)
    ] = True
    env: Variables = None
