"""Brings datasets and predictions into the store, where a run reads them a row at a time."""

import asyncio
import hashlib
import re
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path, PurePath

from seagent.core import archives
from seagent.core.dates import timestamp_of
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB, require_uploadable
from seagent.core.messages import M, batches
from seagent.core.sanitize import safe_name, without_secrets
from seagent.evaluation import checkouts
from seagent.families.registry import aliases, family_named, published_as, read_instances
from seagent.formats import downloads
from seagent.formats.folders import folder_rows
from seagent.formats.predictions import read_predictions
from seagent.formats.rows import Row, read_rows
from seagent.formats.selection import Selection
from seagent.runs.uploads import add_stamp, add_upload, find_upload
from seagent.store import Store
from seagent.v1.evaluation_pb2 import DatasetSource, UploadDatasetRequest
from seagent.v1.records_pb2 import Entry, Instance, Manifest, Prediction
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

_ROWS_AT_ONCE, _BYTES_AT_ONCE = 64, 64 * MIB

Pieces = AsyncIterable[bytes]


class Inputs:
    def __init__(
        self, store: Store, allowed_hosts: Collection[str], snapshots: SnapshotServiceStub
    ) -> None:
        self._store = store
        self._allowed_hosts = allowed_hosts
        self._snapshots = snapshots

    async def upload_dataset(self, about: UploadDatasetRequest, data: Pieces) -> tuple[str, int]:
        """Store a file, and return the uri that a spec calls it by and its number of instances."""
        about.selection.family, name = about.family, about.file_name[:1000] or "the dataset file"
        manifest = await self._dataset_file(name, data, about.selection)
        if re.fullmatch("[0-9a-f]{64}", about.whole_sha256):
            manifest.revision = f"sha256:{about.whole_sha256}"
        uri = await add_upload(self._store, "dataset", manifest)
        if about.stamp:
            await add_stamp(self._store, about.stamp, uri)
        return uri, len(manifest.entries)

    async def upload_predictions(self, name: str, data: Pieces) -> tuple[str, int]:
        manifest = await self._predictions_file(name[:1000] or "the predictions file", data)
        return await add_upload(self._store, "predictions", manifest), len(manifest.entries)

    async def dataset(self, source: DatasetSource) -> Manifest:
        """Of a dataset that is not stored yet, only the selected rows are read."""
        uri, family = source.uri, source.family and family_named(source.family).name
        if published := published_as(uri):
            split = published.split if source.split in ("", "test") else source.split
            arguments = published.hub_id, split, source.revision or published.revision
            selection = Selection(source)
            rows, commit = await asyncio.to_thread(downloads.published_rows, *arguments, selection)
            manifest = Manifest(source=published.hub_id, revision=commit)
            return await self._read(manifest, rows, selection, family)
        if in_git := checkouts.git_folder(uri):
            pinned = in_git._replace(revision=source.revision or in_git.revision)
            return await self._git_folder(pinned, source)
        if source.revision:
            raise InvalidInputError("only a dataset on Hugging Face or in git has revisions")
        if data := self._download("dataset", uri):
            return await self._dataset_file(without_secrets(uri), data, source)
        if source.split not in ("", "test"):
            raise InvalidInputError("only a Hugging Face dataset or a folder has splits")
        manifest = await self._upload("dataset", uri, f"{', '.join(aliases())}, a Hugging Face id")
        if family not in ("", read_as := family_named(manifest.family).name):
            raise InvalidInputError(f"{uri} was read as {read_as}. Upload it with --family.")
        return manifest

    async def predictions(self, uri: str) -> Manifest:
        if data := self._download("predictions", uri):
            return await self._predictions_file(without_secrets(uri), data)
        return await self._upload("predictions", uri, "gold, none")

    async def fetch_files(self, entries: Sequence[Entry]) -> None:
        """Give the entries' instances the files that they point at, in place."""
        wanting = [entry for entry in entries if entry.needs.files]
        for batch in _batches(iter(wanting)):
            instances = [await self._store.fetch(entry.instance, Instance) for entry in batch]
            await checkouts.add_remote_files(self._snapshots, instances)
            for entry, instance in zip(batch, instances, strict=True):
                await replace_instance(self._store, entry, instance)

    def _download(self, kind: str, uri: str) -> Pieces | None:
        self._store.require_outside(kind, uri)
        return downloads.download(uri, self._allowed_hosts) if downloads.is_url(uri) else None

    async def _upload(self, kind: str, uri: str, choices: str) -> Manifest:
        if manifest := await find_upload(self._store, kind, uri):
            return manifest
        raise InvalidInputError(
            f"{kind}: {without_secrets(uri)[:200]!r} is none of: {choices}, "
            "an https:// or s3:// URL, or an uploaded file"
        )

    async def _git_folder(self, place: checkouts.GitFolder, source: DatasetSource) -> Manifest:
        name, selection = without_secrets(source.uri), Selection(source)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, safe_name(place.name))
            commit = await checkouts.check_out(self._snapshots, place, folder)
            rows = folder_rows(folder, name, selection, source.split)
            return await self._read(
                Manifest(source=name, revision=commit), rows, selection, source.family
            )

    async def _dataset_file(self, name: str, data: Pieces, source: DatasetSource) -> Manifest:
        selection = Selection(source)
        async with _saved(name, data) as (file, manifest):
            rows = _rows_in(file, name, selection, source.split)
            return await self._read(manifest, rows, selection, source.family)

    async def _read(
        self, manifest: Manifest, rows: Iterator[Row], selection: Selection, family: str
    ) -> Manifest:
        dates = []

        def noting_its_date(row: Row) -> Row:
            dates.append(timestamp_of(row.fields.get("created_at")))
            return row

        unread = _batches(read_instances(map(noting_its_date, _chosen(rows, selection)), family))
        while batch := await asyncio.to_thread(next, unread, None):
            manifest.family = batch[0].task.family
            added = await asyncio.gather(*(add_instance(self._store, each) for each in batch))
            manifest.entries.extend(added)
        for entry, date in zip(manifest.entries, dates, strict=True):
            entry.MergeFrom(Entry(create_time=date))
        others = dict.fromkeys(selection.ids).keys() - selection.chosen()
        manifest.other_ids[:] = sorted(each.encode(errors="replace").decode() for each in others)
        return _not_empty(manifest)

    async def _predictions_file(self, name: str, data: Pieces) -> Manifest:
        async with _saved(name, data) as (file, manifest):
            found = await asyncio.to_thread(read_predictions, read_rows(file, name))
        manifest.model = found.model
        manifest.warnings.extend(found.warnings)
        records = (Prediction(instance_id=id_, patch=p) for id_, p in found.patches.items())
        for batch in _batches(records):
            digests = await asyncio.gather(*map(self._store.add, batch))
            for record, digest in zip(batch, digests, strict=True):
                manifest.entries.add(instance_id=record.instance_id, prediction=digest)
        return _not_empty(manifest)


async def add_instance(store: Store, instance: Instance) -> Entry:
    task = instance.task
    return Entry(
        instance_id=task.instance_id,
        instance=await store.add(instance),
        image=task.image,
        log_parser=task.log_parser,
        needs_conda="/opt/miniconda3" in task.eval_script,
        lacks=family_named(task.family).lacks(instance),
        needs=instance.needs if instance.needs.ByteSize() else None,
    )


async def replace_instance(store: Store, entry: Entry, instance: Instance) -> None:
    prediction = entry.prediction
    entry.CopyFrom(await add_instance(store, instance))
    entry.prediction = prediction


@asynccontextmanager
async def _saved(name: str, data: Pieces) -> AsyncIterator[tuple[Path, Manifest]]:
    """Yield the file, in a folder of its own, and a manifest that names it."""
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory() as scratch:
        with (path := Path(scratch, ".saved")).open("wb") as file:
            async for piece in data:
                digest.update(piece)
                file.write(piece)
                require_uploadable(name, file.tell())
        yield path, Manifest(source=name, revision=f"sha256:{digest.hexdigest()}")


def _rows_in(file: Path, name: str, selection: Selection, split: str) -> Iterator[Row]:
    if archives.is_archive(file):
        # A task at the archive's top is named after it.
        folder = file.with_name(safe_name(PurePath(name).stem.removesuffix(".tar")))
        with file.open("rb") as archive:
            archives.unpack(archive, folder, name)
        yield from folder_rows(folder, name, selection, split)
    elif split not in ("", "test"):
        raise InvalidInputError("only a Hugging Face dataset or a folder has splits")
    else:
        yield from read_rows(file, name, selection)


def _chosen(rows: Iterator[Row], selection: Selection) -> Iterator[Row]:
    if selection.is_everything:
        yield from rows
        return
    candidates = list(rows)  # only after the last row is a sample known
    chosen = selection.chosen()
    yield from (row for row in candidates if row.required("instance_id") in chosen)


def _batches(records: Iterator[M]) -> Iterator[list[M]]:
    least = _BYTES_AT_ONCE // _ROWS_AT_ONCE
    return batches(records, lambda record: max(record.ByteSize(), least), _BYTES_AT_ONCE)


def _not_empty(manifest: Manifest) -> Manifest:
    if not (manifest.entries or manifest.other_ids):
        raise InvalidInputError(f"{manifest.source} is empty")
    return manifest
