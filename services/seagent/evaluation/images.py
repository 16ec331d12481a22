"""The images of a run's tasks: whether they can be had, and building those with a Dockerfile."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence

from grpc.aio import AioRpcError

from seagent.core.errors import NotReadyError, status_of
from seagent.core.words import abridged
from seagent.sdk.sandboxes import build_image
from seagent.store import Store
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import BuildImagesResponse
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from seagent.v1.records_pb2 import Build, Entry, Instance

_LOOKUPS_AT_ONCE = 16
_QUESTIONS = 3  # each counts against a registry's rate limit, or starts a pod


def images_in(entries: Iterable[Entry]) -> list[str]:
    return list(
        dict.fromkeys(name for each in entries for name in (each.image, *each.needs.images))
    )


async def build(stub: ExecutionServiceStub, instance: Instance, wanted: Build) -> None:
    await build_image(stub, wanted.image, instance.folders[wanted.folder], wanted.timeout_seconds)


async def build_each(
    stub: ExecutionServiceStub, store: Store, entries: Iterable[Entry]
) -> AsyncIterator[BuildImagesResponse]:
    seen = set()
    for entry in entries:
        for wanted in (each for each in entry.needs.builds if each.image not in seen):
            seen.add(wanted.image)
            built = BuildImagesResponse(image=wanted.image, instance_id=entry.instance_id)
            try:
                await build(stub, await store.fetch(entry.instance, Instance), wanted)
            except AioRpcError as error:
                built.error = status_of(error)[1]
            yield built


async def check_images(
    stub: ExecutionServiceStub,
    store: Store,
    sandbox: pb.Sandbox.ValueType,
    entries: Sequence[Entry],
) -> list[str]:
    """Refuse a run that cannot have its images, and return warnings of any that it may lack."""
    if sandbox == pb.SANDBOX_DOCKER:  # which builds the others as it comes to them
        built = {wanted.image for entry in entries for wanted in entry.needs.builds}
        named = [image for image in images_in(entries) if image not in built]
        return await _check_pulls(stub, named, has_others=bool(built))
    unbuilt = [entry for entry in entries if entry.needs.builds and sandbox != pb.SANDBOX_LOCAL]
    async for found in build_each(stub, store, unbuilt[:_QUESTIONS]):
        if found.error:
            raise NotReadyError(f"{found.instance_id}: {found.error}")
    return []


async def _check_pulls(
    stub: ExecutionServiceStub, images: list[str], has_others: bool
) -> list[str]:
    slots = asyncio.Semaphore(_LOOKUPS_AT_ONCE)

    async def at_hand(image: str) -> bool:
        async with slots:
            try:
                return bool((await stub.InspectImage(pb.InspectImageRequest(image=image))).digest)
            except AioRpcError:
                return False

    async def refusal(image: str) -> str:
        try:
            await stub.InspectImage(pb.InspectImageRequest(image=image, ask_registry=True))
        except AioRpcError as error:
            return error.details() or image
        return ""

    present = await asyncio.gather(*map(at_hand, images))
    absent = [image for image, found in zip(images, present, strict=True) if not found]
    refusals = await asyncio.gather(*map(refusal, absent[:_QUESTIONS]))
    if not any(refusals):
        return []
    problem = (
        f"Not on the Docker engine: {abridged(absent, 3)}. {max(refusals, key=bool)}. "
        "Load or build what is missing, or check the network and `docker login`."
    )
    if all(refusals) and not (any(present) or has_others):
        raise NotReadyError(f"none of the run's images can be had. {problem}")
    return [f"{problem} An instance without its image ends as infra_error."]
