"""Grades saved logs from their text alone, and stores the result as a run."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from seagent.core import artifacts
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_LOG_BYTES, MAX_PATCH_BYTES, MIB
from seagent.core.sanitize import without_secrets
from seagent.core.words import abridged
from seagent.evaluation.inputs import Inputs
from seagent.families.registry import family_named, patch_verifier
from seagent.families.swebench.layout import instance_of
from seagent.families.swebench.logs import text_of
from seagent.runs.attempts import id_of
from seagent.runs.catalog import Catalog
from seagent.runs.counts import count
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import OUTCOME_RESOLVED
from seagent.v1.records_pb2 import Entry, Instance, Manifest, Plan


@dataclass(frozen=True)
class _Saved:
    """A log, and the patch that it tested, as spooled to disk."""

    path: str
    log: Path
    patch: Path


class Regrader:
    def __init__(self, store: Store, inputs: Inputs, catalog: Catalog) -> None:
        self._store = store
        self._inputs = inputs
        self._catalog = catalog

    async def regrade(self, requests: AsyncIterator[pb.RegradeLogsRequest]) -> pb.Run:
        first = await anext(requests, pb.RegradeLogsRequest())
        if first.run_id:
            await self._catalog.vacant(first.run_id)
        run = pb.Run(kind=pb.RUN_KIND_SWE_BENCH)
        run.spec.stop_after = pb.STAGE_GRADE
        known = await self._entries(first, run.provenance)
        with tempfile.TemporaryDirectory() as folder:
            saved = await _spooled(requests, Path(folder))
            ids = _instance_ids(saved, known)
            entries = {each: known[instance_id] for each, instance_id in ids.items() if instance_id}
            run.warnings.extend(_warnings(ids, run.provenance))
            results = {each: await self._result(each, entry) for each, entry in entries.items()}
            selection = Manifest(entries={e.instance_id: e for e in entries.values()}.values())
            plan = Plan(run=run, manifest=await self._store.add(selection))
            await self._record(first.run_id, plan, results)
        return plan.run

    async def _entries(
        self, request: pb.RegradeLogsRequest, provenance: pb.Provenance
    ) -> dict[str, Entry]:
        if not request.datasets:
            raise InvalidInputError("datasets is missing")
        datasets = [await self._inputs.dataset(source) for source in request.datasets]
        known = {e.instance_id: e for dataset in reversed(datasets) for e in dataset.entries}
        provenance.family = family_named(datasets[0].family).name
        versions = (patch_verifier(dataset.family).version for dataset in datasets)
        provenance.grader_version = "; ".join(dict.fromkeys(versions))
        provenance.dataset = ", ".join(dataset.source for dataset in datasets)
        provenance.dataset_revision = ", ".join(dataset.revision for dataset in datasets)
        provenance.dataset_size, provenance.logs = len(known), request.folder or "."
        return known

    async def _result(self, saved: _Saved, entry: Entry) -> pb.Result:
        instance = await self._store.fetch(entry.instance, Instance)
        return await asyncio.to_thread(_judge, instance, saved)

    async def _record(self, run_id: str, plan: Plan, results: dict[_Saved, pb.Result]) -> None:
        attempts: Counter[str] = Counter()
        plan.run.counts.total = len(results)
        async with self._catalog.storing_finished(run_id, plan) as records:
            for saved, result in results.items():
                result.sample = attempts[result.instance_id]
                attempts[result.instance_id] += 1
                log = text_of(saved.log.read_bytes()).encode()  # it may have been saved as UTF-16
                for name, data in {
                    artifacts.LOG: log,
                    artifacts.PATCH: saved.patch.read_bytes(),
                }.items():
                    if data or name == artifacts.LOG:
                        await records.of(*id_of(result)).add_artifact(name, data)
                        result.artifacts.add(name=name)
                await records.add_result(result)
                count(plan.run.counts, result)


async def _spooled(requests: AsyncIterator[pb.RegradeLogsRequest], folder: Path) -> list[_Saved]:
    saved: list[_Saved] = []
    async for request in requests:
        if not saved or saved[-1].path != request.path:
            saved.append(
                _Saved(request.path, folder / f"{len(saved)}.log", folder / f"{len(saved)}.diff")
            )
        parts = (
            (saved[-1].log, request.log, MAX_LOG_BYTES),
            (saved[-1].patch, request.patch, MAX_PATCH_BYTES),
        )
        for path, piece, most in parts:
            with path.open("ab") as file:
                file.write(piece)
                if file.tell() > most:
                    raise InvalidInputError(f"{request.path}: over the limit of {most // MIB} MiB")
    return saved


def _instance_ids(saved: list[_Saved], known: dict[str, Entry]) -> dict[_Saved, str | None]:
    lowered = {name.lower(): name for name in known}  # as SWE-Gym's harness names its folders
    return {
        each: instance_of(each.path, known) or lowered.get(instance_of(each.path, lowered) or "")
        for each in saved
    }


def _judge(instance: Instance, saved: _Saved) -> pb.Result:
    task, verifier = instance.task, patch_verifier(instance.task.family)
    verdict = verifier.regrade(task, saved.log.read_bytes(), saved.path)
    result = pb.Result(
        instance_id=task.instance_id,
        repo=without_secrets(task.repo),
        verdict=verdict,
        source=saved.path,
    )
    if verdict.outcome != OUTCOME_RESOLVED:
        result.strict_resolved = False
    elif patch := saved.patch.read_bytes():
        result.strict_paths[:] = verifier.suspect_paths(instance, patch)
        if not result.strict_paths:  # otherwise it stays unknown: the tests would have to run again
            result.strict_resolved = True
    return result


def _warnings(ids: dict[_Saved, str | None], provenance: pb.Provenance) -> list[str]:
    strays = [saved.path for saved, instance_id in ids.items() if not instance_id]
    if len(strays) == len(ids):
        raise InvalidInputError(
            f"{provenance.logs} holds no log of an instance of {provenance.dataset}. "
            "A log is named ID/test_output.txt, ID.MODEL.eval.log, ID.log or ID.txt, "
            "or for SWE-bench Pro ID/PREFIX_output.json."
        )
    uses = Counter(filter(None, ids.values()))
    repeated = sorted(instance_id for instance_id, logs in uses.items() if logs > 1)
    warnings = [
        strays
        and f"Left out, as of no instance in the dataset ({len(strays)}): {abridged(strays, 3)}",
        repeated
        and f"Several logs for {abridged(repeated, 3)}: the rate is over logs, and is no score.",
    ]
    return [warning for warning in warnings if warning]
