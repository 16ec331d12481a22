"""Checks an episode's spec as that of a run of one task."""

import asyncio
import uuid
from collections.abc import Collection

from cachetools import TTLCache

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.messages import content_hash
from seagent.evaluation import specs
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.planning import Planner
from seagent.evaluation.variables import Variables
from seagent.rpc.channels import Stubs
from seagent.store import Store
from seagent.v1.episodes_pb2 import EpisodeSpec
from seagent.v1.evaluation_pb2 import DatasetSource, PredictionSource, RunSpec
from seagent.v1.records_pb2 import EpisodePlan, Instance, Manifest

_DATASETS, _DATASET_SECONDS = 32, 1800  # pruning spares a dataset's rows for longer than that


class EpisodePlanner:
    def __init__(
        self, store: Store, allowed_hosts: Collection[str], stubs: Stubs, variables: Variables
    ) -> None:
        self._store = store
        self._variables = variables
        self._planner = Planner(store, _RecentInputs(store, allowed_hosts, stubs), stubs)

    async def plan(self, spec: EpisodeSpec) -> EpisodePlan:
        idle_seconds = bounded("idle_seconds", spec.idle_seconds, 1800, 86_400)
        if not spec.instance_id:
            raise InvalidInputError("an episode needs an instance_id")
        asked = RunSpec(
            dataset=DatasetSource(
                uri=spec.dataset,
                family=spec.family,
                split=spec.split,
                revision=spec.revision,
                complete_from=spec.complete_from,
                instance_ids=[spec.instance_id],
            ),
            predictions=PredictionSource(uri=specs.NONE),  # so that no solver is looked for
            sandbox=spec.sandbox,
            limits=spec.limits,
            no_cache=spec.no_cache,
            variables=spec.variables,
        )
        await self._variables.take(asked.variables)
        plan = await self._planner.plan(asked)
        plan.run.spec.ClearField("predictions")
        entry, *others = (await self._store.fetch(plan.manifest, Manifest)).entries
        if others:
            raise InvalidInputError("an episode is of one instance")
        # Without tests to fix, any change would earn the reward.
        if lacking := {"problem_statement", "FAIL_TO_PASS"}.intersection(entry.lacks):
            dataset = plan.run.provenance.dataset
            raise InvalidInputError(f"{dataset} has no {min(lacking)} for {entry.instance_id}")
        plan.run.run_id, plan.run.uid = "episodes", str(uuid.uuid4())
        plan.run.create_time.GetCurrentTime()
        instance = await self._store.fetch(entry.instance, Instance)
        return EpisodePlan(run=plan.run, instance=instance, idle_seconds=idle_seconds)


class _RecentInputs(Inputs):
    """Reads a dataset once for the many episodes that name it."""

    def __init__(self, store: Store, allowed_hosts: Collection[str], stubs: Stubs) -> None:
        super().__init__(store, allowed_hosts, stubs.snapshot)
        self._reads: TTLCache[str, asyncio.Task[Manifest]] = TTLCache(_DATASETS, _DATASET_SECONDS)

    async def dataset(self, source: DatasetSource) -> Manifest:
        key = content_hash(source.uri, source.split, source.revision, source.family)
        read, whole = self._reads.get(key), DatasetSource()
        whole.CopyFrom(source)
        whole.ClearField("instance_ids")
        if not read or (read.done() and read.exception()):
            read = self._reads[key] = asyncio.create_task(super().dataset(whole))
        return await asyncio.shield(read)
