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


def _fitting(number: int | None) -> int | None:
    """With Typer's own `max`, the help would show MAX_NUMBER as if it were the option's limit."""
    if number is not None and number > MAX_NUMBER:
        raise typer.BadParameter(f"{number} is too large.")
    return number


def number_option(help_text: str, panel: str | None = None, least: int = 1) -> Any:
    return typer.Option(
        min=least, callback=_fitting, metavar="N", help=help_text, rich_help_panel=panel
    )


SOLVING, TESTING, RUNNING = "Solving", "Testing", "Running"

Server = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", envvar="SEAGENT_SERVER", help="Use the seagent server at this host:port."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON document.")]
RunId = Annotated[
    str,
    typer.Argument(
        metavar="RUN", help="Name the run by its id, or by the name of its EvaluationRun."
    ),
]
Repo = Annotated[
    str,
    typer.Option(
        metavar="PATH|URL", help="Read this repository: a local clone, a git URL or owner/name."
    ),
]
IssueRepo = Annotated[
    str | None,
    typer.Option(
        metavar="PATH|URL",
        help="Read this repository: a local clone, a git URL or owner/name. You can leave it out "
        "if --issue is a GitHub URL.",
    ),
]
Issue = Annotated[
    str,
    typer.Option(
        metavar="FILE|URL",
        help="Read the issue from this file or GitHub URL, or from stdin if it is `-`. The first "
        "line of a file is the title.",
    ),
]
Commit = Annotated[
    str,
    typer.Option(
        help="Read the code at this commit, branch or tag. Uncommitted changes are ignored."
    ),
]
Split = Annotated[str, typer.Option(help="Use this split of a Hugging Face dataset or a folder.")]
Family = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Read the dataset as this benchmark family. By default, the family is detected from "
        "the data.",
    ),
]
Variables = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[=VALUE]",
        help="Pass a variable that a task can read as `${NAME}`. Without a value, it is taken "
        "from your environment. You can repeat this option.",
        rich_help_panel=TESTING,
    ),
]
CompleteFrom = Annotated[
    list[str] | None,
    typer.Option(
        metavar="DATASET",
        help="If a row lacks its image and test script, take them from this dataset. By default, "
        "they come from the published SWE-bench datasets.",
    ),
]
SandboxName = Annotated[
    str | None,
    choice_option(
        Sandbox,
        "Run tests in this kind of sandbox. The default is SEAGENT_SANDBOX. Use local only for "
        "code that you trust.",
        TESTING,
    ),
]
Parallelism = Annotated[
    int | None, number_option("Run this many sandboxes at once. The default is 4.", RUNNING)
]
RemoveImages = Annotated[
    bool | None,
    typer.Option(
        "--remove-images/--keep-images",
        help="Remove each image that Docker had to pull, once the run has finished with it. By "
        "default, images are kept.",
        show_default=False,
        rich_help_panel=RUNNING,
    ),
]
Control = Annotated[
    bool,
    typer.Option(
        "--control",
        help="When an attempt fails, grade the gold patch too, to find instances that are broken "
        "on this machine.",
        rich_help_panel=TESTING,
    ),
]
Retry = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OUTCOME",
        help="Rerun the instances with this outcome: infra_error, test_timeout or out_of_memory. "
        "You can repeat this option.",
        rich_help_panel=RUNNING,
    ),
]
Suites = Annotated[
    list[str],
    typer.Argument(
        metavar="SUITE...",
        help="Each suite is a YAML, JSON or Python file, a folder, `bundled`, or the name of one "
        "bundled codebase.",
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEXT",
        help="Select the cases whose label contains this text or matches this pattern. You can "
        "repeat this option.",
    ),
]
Context = Annotated[
    str | None,
    choice_option(Retrieval, "Use this method to find the code that the assistant is shown."),
]
AskTokens = Annotated[
    int | None,
    number_option("Show the assistant up to this many tokens of code. The default is 12000."),
]
Attempt = Annotated[
    int | None, number_option("Use this attempt of a run that has several. The first is 1.")
]


@dataclass(frozen=True)
class DatasetOptions:
    dataset: Annotated[
        str,
        typer.Option(
            help="Use this dataset. It can be a name such as lite or verified, a Hugging Face id, "
            "a URL, or a parquet, JSON, JSONL or CSV file or a folder of them. Harbor tasks can "
            "be a folder, an archive or `git+URL@COMMIT#FOLDER`."
        ),
    ]
    family: Family = None
    split: Split = "test"
    revision: Annotated[
        str | None, typer.Option(help="Use this commit or tag of a Hugging Face dataset.")
    ] = None
    instance: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Select instances by an id, a list such as `a,b`, or a pattern such as `a*`. You "
            "can repeat this option.",
        ),
    ] = None
    instance_file: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Select the instances that this file lists, one id per line."
        ),
    ] = None
    sample: Annotated[
        int | None, number_option("Select a random sample of this many instances.")
    ] = None
    seed: Annotated[
        int | None, number_option("Use this seed for --sample. The default is 0.", least=0)
    ] = None
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Select the instances created on or after this date."),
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
    timeout: Annotated[
        int | None, _limit("Stop an instance's tests after this many seconds. The default is 1800.")
    ] = None
    cpus: Annotated[
        float | None,
        typer.Option(
            min=0.01,
            help="Limit each sandbox to this many CPUs. The default is 4.",
            rich_help_panel=TESTING,
        ),
    ] = None
    memory_mib: Annotated[
        int | None, _limit("Limit each sandbox to this many MiB of memory. The default is 8192.")
    ] = None
    disk_mib: Annotated[
        int | None, _limit("Limit each sandbox to this many MiB of disk. The default is 20480.")
    ] = None
    network: Annotated[
        bool, typer.Option(help="Let the tests reach the network.", rich_help_panel=TESTING)
    ] = True
    env: Variables = None
