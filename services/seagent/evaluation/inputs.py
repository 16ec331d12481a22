"""Brings datasets and predictions into the store, where a run reads them a row at a time."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncIterable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_uploadable
from seagent.core.sanitize import without_secrets
from seagent.families.swebench.datasets import absent_columns, read_instances
from seagent.formats import downloads
from seagent.formats.predictions import read_predictions
from seagent.formats.rows import Row, read_rows
from seagent.runs.uploads import add_upload, find_upload
from seagent.store import Store
from seagent.v1.evaluation_pb2 import DatasetSource
from seagent.v1.records_pb2 import Entry, Instance, Manifest, Prediction

InputKind = Literal["dataset", "predictions"]

_ROWS_AT_ONCE = 64


class Inputs:
    def __init__(self, store: Store, allowed_hosts: Collection[str]) -> None:
        self._store = store
        self._allowed_hosts = allowed_hosts

    async def upload(
        self, kind: InputKind, name: str, data: AsyncIterable[bytes]
    ) -> tuple[str, int]:
        """Store a file, and return the uri that a spec calls it by and its number of instances."""
        manifest = await self._import_file(kind, name[:1000] or f"the {kind} file", data)
        return await add_upload(self._store, kind, manifest), len(manifest.entries)

    async def dataset(self, source: DatasetSource) -> Manifest:
        if hub_id := downloads.hub_id(source.uri):
            rows, commit = await asyncio.to_thread(
                downloads.published_rows, hub_id, source.split, source.revision
            )
            return await self._import("dataset", Manifest(source=hub_id, revision=commit), rows)
        if source.revision or source.split not in ("", "test"):
            raise InvalidInputError("only a Hugging Face dataset has splits and revisions")
        choices = f"{', '.join(downloads.ALIASES)}, a Hugging Face id"
        return await self._by_uri("dataset", source.uri, choices)

    async def predictions(self, uri: str) -> Manifest:
        return await self._by_uri("predictions", uri, "gold, none")

    async def _by_uri(self, kind: InputKind, uri: str, choices: str) -> Manifest:
        self._store.require_outside(kind, uri)
        if downloads.is_url(uri):
            data = downloads.download(uri, self._allowed_hosts)
            return await self._import_file(kind, without_secrets(uri), data)
        if manifest := await find_upload(self._store, kind, uri):
            return manifest
        raise InvalidInputError(
            f"{kind}: {without_secrets(uri)[:200]!r} is none of: {choices}, "
            "an https:// or s3:// URL, or an uploaded file"
        )

    async def _import_file(
        self, kind: InputKind, name: str, data: AsyncIterable[bytes]
    ) -> Manifest:
        digest = hashlib.sha256()
        with tempfile.NamedTemporaryFile() as file:
            async for piece in data:
                digest.update(piece)
                file.write(piece)
                require_uploadable(name, file.tell())
            file.flush()
            manifest = Manifest(source=name, revision=f"sha256:{digest.hexdigest()}")
            return await self._import(kind, manifest, read_rows(Path(file.name), name))

    async def _import(self, kind: InputKind, manifest: Manifest, rows: Iterator[Row]) -> Manifest:
        records: Iterator[Instance | Prediction] = read_instances(rows)
        if kind == "predictions":
            found = await asyncio.to_thread(read_predictions, rows)
            manifest.model = found.model
            manifest.warnings.extend(found.warnings)
            records = (Prediction(instance_id=id_, patch=p) for id_, p in found.patches.items())
        while batch := await asyncio.to_thread(lambda: list(islice(records, _ROWS_AT_ONCE))):
            manifest.entries.extend(await asyncio.gather(*map(self._add, batch)))
        if not manifest.entries:
            raise InvalidInputError(f"{manifest.source} is empty")
        return manifest

    async def _add(self, record: Instance | Prediction) -> Entry:
        if isinstance(record, Prediction):
            return Entry(instance_id=record.instance_id, prediction=await self._store.add(record))
        return await add_instance(self._store, record)


async def add_instance(store: Store, instance: Instance) -> Entry:
    task = instance.task
    return Entry(
        instance_id=task.instance_id,
        instance=await store.add(instance),
        image=task.image,
        log_parser=task.log_parser,
        needs_conda="/opt/miniconda3" in task.eval_script,
        lacks=absent_columns(instance),
    )
