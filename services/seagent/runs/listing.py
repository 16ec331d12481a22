"""One record that lists every run, so that paging and finding runs need not read their plans.

The plans are the truth. The listing may name a run that is gone, which its readers skip. It may
lack one that an older release added, so it is checked against the names of the runs' folders.
"""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import structlog

from seagent.core.errors import NotReadyError
from seagent.core.locks import locked
from seagent.core.sanitize import is_plain
from seagent.runs.records import READS_AT_ONCE, RunRecords
from seagent.store import Store
from seagent.store.blobs import StoreError
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.records_pb2 import ListedRun, Plan, RunListing

FORMAT_VERSION = 1
KEY = f"listing/v{FORMAT_VERSION}"
_TRUSTED_FOR = timedelta(minutes=10)

log = structlog.get_logger()


class Listing:
    def __init__(self, store: Store, home: Path) -> None:
        self._store = store
        self._home = home

    async def runs(self, check: bool = False) -> Sequence[ListedRun]:
        """Return the runs, oldest first. Without `check`, a costly check is made only when due."""
        listing = await self._read()
        is_costly = not self._store.lists_at_once(len(listing.runs))
        if is_costly and not check and _is_trusted(listing):
            return listing.runs
        added, gone = await self._changes(listing)
        if added or gone or (is_costly and not _is_trusted(listing)):
            async with locked(self._home, "listing"):
                # A run that was being added has its plan by now.
                if (latest := await self._read()) != listing or gone:
                    added, gone = await self._changes(listing := latest)
                listing = _changed(listing, added, gone)
                listing.check_time.GetCurrentTime()
                with suppress(StoreError):  # a full or read-only store can still be listed
                    await self._store.put(KEY, listing)
        return listing.runs

    async def add(self, records: RunRecords, plan: Plan) -> None:
        """Store a new run's plan. It is listed first, so that no crash can hide it."""
        async with locked(self._home, "listing"):
            await self._store.put(KEY, _changed(await self._read(), [plan]))
            await records.add_plan(plan)

    async def correct(self, plan: Plan) -> None:
        """List a run anew, after an older release gave it the id of a deleted one."""
        async with locked(self._home, "listing"):
            with suppress(StoreError):
                await self._store.put(KEY, _changed(await self._read(), [plan]))

    async def plan(self, run_id: str) -> Plan | None:
        """One damaged run must not hide the others."""
        try:
            return await RunRecords(self._store, run_id).find_plan()
        except NotReadyError as error:
            log.warning("skipping a run", run_id=run_id, reason=str(error))
            return None

    async def _read(self) -> RunListing:
        with suppress(NotReadyError):  # a damaged one is made again
            return await self._store.get(KEY, RunListing) or RunListing()
        return RunListing()

    async def _changes(self, listing: RunListing) -> tuple[list[Plan], set[str]]:
        """Return the plans that it lacks, and the ids that it should not have."""
        stored, listed = set(await self._store.children("runs")), {r.run_id for r in listing.runs}
        unlisted, added = list(filter(is_plain, stored - listed)), list[Plan]()
        for first in range(0, len(unlisted), READS_AT_ONCE):
            plans = map(self.plan, unlisted[first : first + READS_AT_ONCE])
            added += filter(None, await asyncio.gather(*plans))
        return added, listed - stored


def position(run: Run | ListedRun) -> str:
    """Return a key that orders runs by age."""
    return f"{run.create_time.ToNanoseconds():020}-{run.run_id}"


def _is_trusted(listing: RunListing) -> bool:
    return abs(datetime.now(UTC) - listing.check_time.ToDatetime(UTC)) < _TRUSTED_FOR


def _changed(listing: RunListing, added: Sequence[Plan], gone: Iterable[str] = ()) -> RunListing:
    dropped = {*gone, *(plan.run.run_id for plan in added)}
    runs = [run for run in listing.runs if run.run_id not in dropped]
    runs += (
        ListedRun(
            run_id=plan.run.run_id,
            create_time=plan.run.create_time,
            fingerprint=plan.fingerprint,
            request_id=plan.request_id,
            owner_name=plan.run.owner.name,
        )
        for plan in added
    )
    return RunListing(runs=sorted(runs, key=position), check_time=listing.check_time)
