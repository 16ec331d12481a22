"""The commands that prepare a run's inputs: `upload` and `images`."""

import json
from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli.commands import Commands
from seagent.client import files
from seagent.client.datasets import upload_dataset
from seagent.console.session import GRADING, services
from seagent.core.errors import InvalidInputError
from seagent.core.images import BUILT, redirected
from seagent.core.settings import load_settings
from seagent.reports.terminal import err, print_json, printable, warn
from seagent.v1 import evaluation_pb2 as pb

images = Commands(
    help="List or build the container images that a dataset needs.", no_args_is_help=True
)


async def upload(
    kind: Annotated[
        str,
        typer.Argument(
            metavar="dataset|predictions",
            help="Say whether the file holds a dataset or predictions.",
        ),
    ],
    file: Annotated[
        str,
        typer.Argument(help="Upload this file or folder, in any form that `seagent run` accepts."),
    ],
    family: options.Family = None,
    split: options.Split = "test",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Upload a dataset or predictions, and print the URI to use in an EvaluationRun."""
    if kind.lower() not in ("dataset", "predictions"):
        raise InvalidInputError(f"upload a dataset or predictions, not {kind!r}")
    async with services(server, ["evaluation"]) as stubs:
        if kind.lower() == "dataset":
            source = pb.DatasetSource(family=family or "", split=split)
            uri = await upload_dataset(stubs.evaluation, file, source)
        else:
            uri = await files.upload_predictions(stubs.evaluation, file)
    if as_json:
        print_json({"uri": uri})
    else:
        print(uri)


@images.command("list")
async def list_images(
    dataset: options.DatasetOptions,
    mirror: Annotated[
        str, typer.Option(metavar="REGISTRY", help="Also print each image's name in this mirror.")
    ] = "",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Print the names of a dataset's images, one per line."""
    async with services(server, ["snapshot", "evaluation"]) as stubs:
        source = await dataset.source(stubs.evaluation)
        batches = stubs.evaluation.ListImages(pb.ListImagesRequest(dataset=source))
        found = [image async for batch in batches for image in batch.images]
    copies = {image: redirected(image, {}, mirror) for image in found}
    if as_json:
        print_json({"images": found} | ({"mirrored": list(copies.values())} if mirror else {}))
    else:
        print(printable("\n".join(map(" ".join, copies.items()) if mirror else found)))


@images.command("build")
async def build_images(
    dataset: options.DatasetOptions,
    push: Annotated[
        str,
        typer.Option(
            metavar="REGISTRY",
            help="Also push the images to this registry, so that a cluster can pull them.",
        ),
    ] = "",
    as_json: options.Json = False,
) -> bool:
    """Build an image for each task that has only a Dockerfile, using this machine's Docker."""
    from seagent.sandboxes.docker import builds

    built, failed = [], {}
    settings = load_settings()
    async with services(None, GRADING, sandbox="docker") as stubs:
        request = pb.BuildImagesRequest(dataset=await dataset.source(stubs.evaluation))
        async for each in stubs.evaluation.BuildImages(request):
            if each.error:
                failed[each.instance_id] = each.error
                warn(f"{each.instance_id}: {each.error}")
                continue
            built.append(redirected(each.image, {}, push))
            if push:
                local = redirected(each.image, settings.image_rewrites, settings.image_mirror)
                await builds.push(local, built[-1])
            if not as_json:
                print(printable(f"{built[-1]} {each.instance_id}"), flush=True)
    if as_json:
        print_json({"images": built, "failed": failed})
    elif push and built:
        rewrite = json.dumps({BUILT: built[0].rpartition(":")[0]})
        err.print(f"For a cluster to find them, set the chart's jobs.imageRewrites to {rewrite}")
    elif not (built or failed):
        err.print("No task has an image to build.")
    return not failed
