"""The `Kind` of run whose instances are a repository's changes."""

import re

from seagent.core.dates import day_of
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_RECIPE_BYTES, bounded, require_size
from seagent.core.messages import content_hash
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.core.words import plural
from seagent.families.mined import recipes
from seagent.families.mined.family import Mined, add_commands
from seagent.llm import Model
from seagent.llm.registry import Providers
from seagent.mining import trials
from seagent.mining.candidates import Triage
from seagent.mining.changes import Change, changes_in
from seagent.mining.environments import Environments
from seagent.mining.instructions import Writer
from seagent.mining.links import name_on_github
from seagent.mining.workflow import DROPPED, MiningWorkflow
from seagent.rpc.channels import Stubs
from seagent.runs.kinds import Outcomes
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.runs.specs import completed_spec
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.mining_pb2 import DROP_NO_ENVIRONMENT, Mining
from seagent.v1.records_pb2 import Candidate, Manifest, Plan


class MiningKind:
    def __init__(self, settings: Settings, store: Store, stubs: Stubs) -> None:
        self._settings = settings
        self._store = store
        self._stubs = stubs
        self.models = Providers(settings)

    async def plan(self, asked: pb.RunSpec) -> Plan:
        run = pb.Run(kind=pb.RUN_KIND_MINING, spec=_completed(asked))
        spec, mining, provenance = run.spec, run.spec.mining, run.provenance
        changes, origin = await self._changes(mining, provenance)
        await self._check_sandbox(spec, provenance)
        if model := self._model(mining):
            await model.check()
            provenance.model, provenance.api = model.name, model.api
        api_url, has_token = self._settings.github_api_url, self._settings.github_token
        github_repo = name_on_github(mining.repo, origin, api_url) if has_token else ""

        manifest, unequipped = Manifest(source=mining.repo), []
        triage = Triage(self._stubs.snapshot, mining, changes)
        environments = Environments(self._stubs.snapshot, mining.repo)
        for change in (each for each in changes if each.is_candidate):
            candidate = await triage.candidate(change)
            candidate.github_repo = github_repo
            if not candidate.finding.drop:
                await _equip(candidate, spec, environments)
            if candidate.finding.drop == DROP_NO_ENVIRONMENT:
                unequipped.append(f"at {change.tip.commit[:12]}, {candidate.reason}")
            manifest.entries.add(
                instance_id=candidate.instance.task.instance_id,
                instance=await self._store.add(candidate),
                image=candidate.instance.task.image,
                lacks=[DROPPED] if candidate.finding.drop else [],
            )
        if unequipped and all(entry.lacks for entry in manifest.entries):
            raise InvalidInputError(
                f"no image can be made for {mining.repo}: {unequipped[-1]}. Pass --image or "
                "--dockerfile, and for another language than Python also --test-command."
            )
        mining.ClearField("recipe")
        run.counts.total = len(manifest.entries)
        terms = pb.RunSpec(sandbox=spec.sandbox, limits=spec.limits, no_cache=spec.no_cache)
        rules = f"mining {trials.RULES}, {mining.repeat} times", provenance.grader_version
        fingerprint = content_hash(terms, *rules, provenance.model, manifest)
        return Plan(run=run, manifest=await self._store.add(manifest), fingerprint=fingerprint)

    def is_retried(self, result: pb.Result, retry: Outcomes) -> bool:
        return result.verdict.outcome in retry

    def workflow(self, scheduler: Scheduler, records: RunRecords) -> MiningWorkflow:
        model = self._model(scheduler.run.spec.mining)
        writer = Writer(self._settings, self._stubs.snapshot, model)
        return MiningWorkflow(scheduler, records, self._store, self._stubs, writer)

    def _model(self, mining: Mining) -> Model | None:
        return self.models.model(mining.model, mining.api) if mining.model else None

    async def _changes(self, mining: Mining, provenance: pb.Provenance) -> tuple[list[Change], str]:
        """Return the range's changes, and where the clone is from."""
        after, _, newest = mining.commits.rpartition("..")
        snapshot = await resolve_snapshot(self._stubs.snapshot, mining.repo, newest)
        if after.startswith("HEAD"):  # a mirror's own HEAD is not the remote's
            head = await resolve_snapshot(self._stubs.snapshot, mining.repo, "HEAD")
            after = re.sub(r"^HEAD\b", head.commit, after)
        reader = SnapshotReader(self._stubs.snapshot, snapshot)
        history = await reader.history(after=after, since=mining.since)
        if history.is_cut_short:
            raise InvalidInputError(
                f"{mining.repo} is a shallow clone, and lacks some of these commits. "
                "Run `git fetch --unshallow` in it, or pass its URL."
            )
        changes = changes_in(history.entries)
        changes = [c for c in changes if c.tip.commit_time.seconds >= mining.since.seconds]
        since = f"since {day_of(mining.since)}" if mining.HasField("since") else ""
        where = " ".join(
            filter(None, [mining.repo, mining.commits and f"in {mining.commits}", since])
        )
        widen = "Widen --since or --commits, whose older commit comes first."
        if not changes:
            raise InvalidInputError(f"the range is empty: there are no commits of {where}. {widen}")
        if not any(change.is_candidate for change in changes):
            raise InvalidInputError(
                f"of the {plural(len(changes), 'change')} of {where}, none touches both source "
                f"and tests. Tests have paths such as tests/, test_x.py or x.test.js. {widen}"
            )
        provenance.dataset, provenance.dataset_revision = mining.repo, snapshot.commit
        provenance.dataset_size = len(changes)
        return changes, history.origin

    async def _check_sandbox(self, spec: pb.RunSpec, provenance: pb.Provenance) -> None:
        request = execution.CheckSandboxRequest(sandbox=spec.sandbox, limits=spec.limits)
        checked = await self._stubs.execution.CheckSandbox(request)
        spec.sandbox = checked.sandbox
        spec.limits.CopyFrom(checked.limits)
        provenance.engine, provenance.grader_version = checked.engine, Mined.verifier.version


def _completed(asked: pb.RunSpec) -> pb.RunSpec:
    spec = completed_spec(
        pb.RunSpec(
            mining=asked.mining,
            sandbox=asked.sandbox,
            limits=asked.limits,
            parallelism=asked.parallelism,
            retries=asked.retries if asked.HasField("retries") else None,
            no_cache=asked.no_cache,
            scheduling=asked.scheduling,
        )
    )
    mining = spec.mining
    mining.repeat = bounded("repeat", mining.repeat, 2, 20)
    mining.max_lines = bounded("max_lines", mining.max_lines, 500, 100_000)
    if mining.repo != without_secrets(mining.repo) and mining.repo.startswith("http"):
        raise InvalidInputError("repo holds a login, which would be stored. Use SEAGENT_GIT_TOKEN.")
    if "..." in mining.commits:
        raise InvalidInputError("--commits takes A..B, with two dots")
    if mining.recipe and mining.image:
        raise InvalidInputError("pass --image or --dockerfile, not both")
    if mining.recipe:
        recipes.check_recipe(mining.recipe)
    commands = mining.setup_command + mining.test_command + mining.image
    require_size("a command", len(commands.encode()), MAX_RECIPE_BYTES)
    return spec


async def _equip(candidate: Candidate, spec: pb.RunSpec, environments: Environments) -> None:
    """Give a candidate its image and its commands, or drop it."""
    mining, instance = spec.mining, candidate.instance
    recipe: recipes.Recipe = mining.recipe
    setup = mining.setup_command
    if not (mining.image or recipe or spec.sandbox == execution.SANDBOX_LOCAL):
        try:  # the fix's own, since a solver cannot install what it adds
            environment = await environments.at(candidate.finding.fix_commit)
        except InvalidInputError as error:
            candidate.finding.drop, candidate.reason = DROP_NO_ENVIRONMENT, str(error)
            return
        recipe, setup = environment.recipe, setup or environment.install
    instance.task.image = mining.image
    add_commands(instance, setup, mining.test_command)
    if recipe:
        candidate.recipe.update(recipe)
        recipes.add_recipe(instance, recipe)
