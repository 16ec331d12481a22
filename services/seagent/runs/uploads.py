"""The names that uploads go by in a spec."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from seagent.core.errors import NotFoundError, NotReadyError
from seagent.core.messages import content_hash
from seagent.store import Store
from seagent.v1.evaluation_pb2 import FindDatasetResponse
from seagent.v1.records_pb2 import Instance, Manifest

STAMPS = "stamps"  # their folder in the store


async def add_upload(store: Store, kind: str, manifest: Manifest) -> str:
    return f"upload://{kind}/{await store.add(manifest)}"


async def find_upload(store: Store, kind: str, uri: str) -> Manifest | None:
    """Return None if the uri is not the name of such an upload."""
    if not (upload := re.fullmatch(f"upload://{kind}/([0-9a-f]{{64}})", uri)):
        return None
    try:
        return await store.fetch(upload[1], Manifest)
    except NotReadyError:
        raise NotFoundError(f"this server has no {uri}. Upload the file again.") from None


async def add_stamp(store: Store, stamp: str, uri: str) -> None:
    await store.put(_stamp_key(stamp), FindDatasetResponse(name=uri))


async def find_stamped(store: Store, stamp: str) -> str:
    """Return the dataset's uri, or nothing. It is written again, so that `gc` spares it."""
    with suppress(NotFoundError, NotReadyError):
        found = await store.get(_stamp_key(stamp), FindDatasetResponse)
        if found and (manifest := await find_upload(store, "dataset", found.name)):
            for entry in manifest.entries:
                await store.add(await store.fetch(entry.instance, Instance))
            return await add_upload(store, "dataset", manifest)
    return ""


def _stamp_key(stamp: str) -> str:
    """It lasts for the day, since an upgraded family may read the same rows differently."""
    return f"{STAMPS}/{content_hash(stamp, datetime.now(UTC).date().isoformat())}"
