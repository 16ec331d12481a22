"""Frees the store of what no run needs."""

from datetime import UTC, datetime, timedelta

from seagent.core.sanitize import is_plain
from seagent.evaluation.cache import VERDICTS
from seagent.mining.workflow import MINED
from seagent.runs.records import RunRecords
from seagent.runs.uploads import STAMPS
from seagent.store import CONTENT, Store
from seagent.store.blobs import STAGING
from seagent.v1.records_pb2 import Manifest

_GRACE = timedelta(hours=1)  # a run's rows are stored before the plan that names them


async def prune(store: Store, before: datetime, verdicts: bool) -> int:
    """Return the bytes freed. A damaged run stops it, since its needs cannot be known."""
    needed = set()
    for manifest in await _manifests(store):
        needed.add(manifest)
        for entry in (await store.fetch(manifest, Manifest)).entries:
            needed |= {entry.instance, entry.prediction}
    freed = await store.delete_older(CONTENT, min(before, datetime.now(UTC) - _GRACE), needed)
    for folder in (STAGING, STAMPS):
        freed += await store.delete_older(folder, datetime.now(UTC) - _GRACE)
    for folder in (VERDICTS, MINED) if verdicts else ():
        freed += await store.delete_older(folder, before)
    return freed


async def _manifests(store: Store) -> set[str]:
    """Return each run's own manifest, and the uploads that it was made from."""
    found = set()
    for run_id in filter(is_plain, await store.children("runs")):
        if plan := await RunRecords(store, run_id).find_plan():
            spec = plan.run.spec
            uris = (spec.dataset.uri, spec.predictions.uri, *spec.dataset.complete_from)
            found |= {uri.rpartition("/")[2] for uri in uris if uri.startswith("upload://")}
            found.add(plan.manifest)
    return found - {""}
