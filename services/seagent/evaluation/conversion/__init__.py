"""Converts a dataset whose tasks are solved by patches into Harbor tasks."""

import asyncio
from collections.abc import AsyncIterator

from seagent.core.errors import InvalidInputError
from seagent.core.messages import pieces
from seagent.core.sanitize import safe_name
from seagent.core.words import abridged
from seagent.evaluation import specs
from seagent.evaluation.classic_rows import Completion
from seagent.evaluation.conversion.task import task_files
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.selection import check_columns, drop_unsupported, select
from seagent.families import CHECK_OUT
from seagent.families.registry import is_live, patch_verifier
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import SANDBOX_DOCKER
from seagent.v1.records_pb2 import Instance, Manifest
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

# A dataset must have all that this run would need.
_GRADING = pb.RunSpec(
    predictions=pb.PredictionSource(uri=specs.NONE),
    stop_after=pb.STAGE_GRADE,
    sandbox=SANDBOX_DOCKER,
)


async def convert(
    store: Store, inputs: Inputs, snapshots: SnapshotServiceStub, source: pb.DatasetSource
) -> AsyncIterator[pb.ConvertDatasetResponse]:
    dataset = await inputs.dataset(source)
    if is_live(dataset.family):
        raise InvalidInputError(
            f"{dataset.source} holds {dataset.family} tasks, which no patch solves. "
            "Only a dataset of patches can be converted."
        )
    verifier = patch_verifier(dataset.family)
    selection = select(dataset, source, None)
    await inputs.fetch_files(selection.entries)
    drop_unsupported(selection)
    entries = list(selection.entries)
    completion = Completion(store, inputs, source.complete_from)
    await completion.complete(entries, dataset.source)
    _check(selection, dataset.source)
    await asyncio.to_thread(verifier.check, {e.log_parser for e in entries if e.log_parser})
    yield pb.ConvertDatasetResponse(warnings=[*completion.warnings, *selection.warnings])
    for entry in entries:
        instance = await store.fetch(entry.instance, Instance)
        commit, pack, task = "", b"", instance.task
        if CHECK_OUT in task.details:
            snapshot = await resolve_snapshot(snapshots, task.repo, task.base_commit)
            commit, pack = snapshot.commit, await SnapshotReader(snapshots, snapshot).pack()
        files = await asyncio.to_thread(task_files, instance, verifier, commit, pack)
        for name, data in files.items():
            path = f"{safe_name(entry.instance_id)}/{name}"
            for piece in list(pieces(data)) or [b""]:
                yield pb.ConvertDatasetResponse(path=path, data=piece)


def _check(selection: Manifest, dataset: str) -> None:
    def lacking(column: str) -> str:
        return abridged([e.instance_id for e in selection.entries if column in e.lacks])

    check_columns(_GRADING, selection, dataset)
    if ids := lacking("problem_statement"):
        raise InvalidInputError(f"{dataset} has no problem_statement for {ids}")
    if ids := lacking("patch"):
        selection.warnings.append(f"There is no patch for {ids}, and so no solution.")
