"""Turns the spec of a run of tasks into a plan, after checking all that it will need."""

import asyncio

from seagent import __version__
from seagent.core.messages import chosen_name, content_hash
from seagent.core.sanitize import without_secrets
from seagent.evaluation import specs
from seagent.evaluation.classic_rows import Completion
from seagent.evaluation.images import check_images
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.live import planning as live
from seagent.evaluation.selection import (
    check_columns,
    check_needs,
    drop_unsupported,
    graded_entries,
    mark_unsolvable,
    select,
)
from seagent.families.registry import family_named, is_live
from seagent.rpc.channels import Stubs
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import CheckSandboxRequest
from seagent.v1.index_pb2 import SEARCH_MODE_SEMANTIC, CheckSearchRequest
from seagent.v1.localization_pb2 import LOCALIZATION_METHOD_LEXICAL
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.records_pb2 import Entry, Manifest, Plan
from seagent.v1.suggestion_pb2 import CheckSolverRequest


class Planner:
    def __init__(self, store: Store, inputs: Inputs, stubs: Stubs) -> None:
        self._store = store
        self._inputs = inputs
        self._stubs = stubs

    async def plan(self, asked: pb.RunSpec) -> Plan:
        kind = pb.RUN_KIND_LOCALIZATION if specs.only_localizes(asked) else pb.RUN_KIND_SWE_BENCH
        run = pb.Run(kind=kind, spec=specs.completed_spec(asked))
        selection = await self._select(run)
        if in_place := is_live(run.provenance.family):
            live.adapt(run)
        if specs.solves(run.spec):
            await self._check_solver(run)
            run.spec.solver.in_place = in_place  # whatever another server made of it
        if specs.needs_sandbox(run.spec):
            await self._check_sandbox(run.spec, run.provenance, selection)
        check_columns(run.spec, selection, run.provenance.dataset)
        check_needs(run.spec, selection)
        if in_place:
            live.require_images(run.spec, run.provenance.family)
        stub, graded = self._stubs.execution, graded_entries(run.spec, selection)
        selection.warnings.extend(await check_images(stub, self._store, run.spec.sandbox, graded))
        run.warnings.extend(selection.warnings)
        run.spec.dataset.ClearField("instance_ids")
        run.counts.total = len(selection.entries) * (run.spec.attempts or 1)
        return Plan(
            run=run,
            manifest=await self._store.add(selection),
            fingerprint=_fingerprint(run, selection),
        )

    async def _select(self, run: pb.Run) -> Manifest:
        spec, provenance = run.spec, run.provenance
        dataset = await self._inputs.dataset(spec.dataset)
        spec.dataset.uri = without_secrets(spec.dataset.uri)
        provenance.dataset, provenance.dataset_revision = dataset.source, dataset.revision
        provenance.dataset_size = len(dataset.entries) + len(dataset.other_ids)
        provenance.family = family_named(dataset.family).name
        provenance.predictions = provenance.model = spec.predictions.uri
        predictions = None
        if specs.has_predictions_file(spec):
            predictions = await self._inputs.predictions(spec.predictions.uri)
            spec.predictions.uri = without_secrets(spec.predictions.uri)
            provenance.predictions, provenance.model = predictions.source, predictions.model
            provenance.predictions_revision = predictions.revision
        selection = select(dataset, spec.dataset, predictions)
        await self._inputs.fetch_files(graded_entries(spec, selection))
        if specs.solves(spec) and specs.needs_sandbox(spec):
            mark_unsolvable(selection)
        if specs.needs_sandbox(spec):
            run.unsupported.extend(drop_unsupported(selection))
        await self._complete(spec.dataset, graded_entries(spec, selection), selection, provenance)
        return selection

    async def _complete(
        self,
        source: pb.DatasetSource,
        entries: list[Entry],
        selection: Manifest,
        provenance: pb.Provenance,
    ) -> None:
        completion = Completion(self._store, self._inputs, source.complete_from)
        await completion.complete(entries, provenance.dataset)
        provenance.completed_from.extend(completion.used)
        selection.warnings.extend(completion.warnings)
        source.complete_from[:] = map(without_secrets, source.complete_from)

    async def _check_solver(self, run: pb.Run) -> None:
        spec, provenance = run.spec, run.provenance
        if spec.solver.rerank or not specs.only_localizes(spec):
            checked = await self._stubs.suggestion.CheckSolver(
                CheckSolverRequest(solver=spec.solver, budgeted=bool(spec.max_cost))
            )
            spec.solver.CopyFrom(checked.solver)
            provenance.model = checked.solver.model or checked.solver.server
            provenance.api = chosen_name(ModelApi, spec.solver.api)
            agent = spec.solver.agent
            provenance.agent = "@".join(filter(None, [agent.name, agent.version]))
            provenance.agent_digest = agent.files.digest
            run.warnings.extend(checked.warnings)
        if spec.solver.localization not in (0, LOCALIZATION_METHOD_LEXICAL):
            search = await self._stubs.index.CheckSearch(
                CheckSearchRequest(mode=SEARCH_MODE_SEMANTIC)
            )
            provenance.embedding_model = search.embedding_model

    async def _check_sandbox(
        self, spec: pb.RunSpec, provenance: pb.Provenance, selection: Manifest
    ) -> None:
        parsers = {entry.log_parser for entry in graded_entries(spec, selection)} - {""}
        verifier = family_named(provenance.family).verifier
        await asyncio.to_thread(verifier.check, parsers)
        checked = await self._stubs.execution.CheckSandbox(
            CheckSandboxRequest(sandbox=spec.sandbox, limits=spec.limits)
        )
        spec.sandbox = checked.sandbox
        spec.limits.CopyFrom(checked.limits)
        selection.warnings.extend(filter(None, [checked.warning]))
        provenance.engine, provenance.grader_version = checked.engine, verifier.version


def _fingerprint(run: pb.Run, selection: Manifest) -> str:
    """Hash what can change a result. File names, parallelism and retries cannot."""
    spec = run.spec
    settings = pb.RunSpec(
        solver=spec.solver,
        stop_after=spec.stop_after,
        sandbox=spec.sandbox,
        limits=spec.limits,
        no_cache=spec.no_cache,
        attempts=spec.attempts,
        variables=spec.variables,
        overrides=spec.overrides if spec.HasField("overrides") else None,
    )
    if settings.solver.api:  # the catalog compares it, since older runs have none
        settings.solver.ClearField("api")
    return content_hash(
        settings,
        "file" if specs.has_predictions_file(spec) else spec.predictions.uri,
        run.provenance.model,
        run.provenance.embedding_model,
        run.provenance.grader_version,
        __version__ if specs.solves(spec) else "",  # for its ranking and prompts
        *sorted(entry.instance + entry.prediction for entry in selection.entries),
    )
