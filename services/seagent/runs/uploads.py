"""The names that uploads go by in a spec."""

import re

from seagent.core.errors import NotFoundError, NotReadyError
from seagent.store import Store
from seagent.v1.records_pb2 import Manifest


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
