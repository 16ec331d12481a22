"""The client, for asyncio."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Self, Unpack

from seagent.agents.uploads import agent_of
from seagent.client import files
from seagent.client.connections import Connection
from seagent.client.datasets import Uploads
from seagent.client.options import (
    EpisodeOptions,
    LocalizeOptions,
    RunOptions,
    Source,
    outcomes,
    run_spec,
    variables,
)
from seagent.client.results import Locations, Report, Run
from seagent.client.workspaces import AsyncAssignment, AsyncEpisode, AsyncWorkspace
from seagent.core.errors import AbortedError, InvalidInputError, our_errors
from seagent.rpc.channels import Stubs
from seagent.rpc.tokens import scoped_token
from seagent.sdk.paging import every_result, every_run
from seagent.sdk.patience import repeated
from seagent.sdk.runs import changes_of, find_run, start_run
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import episodes_pb2 as episodes
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.comparison_pb2 import Comparison, Leaderboard
from seagent.v1.localization_pb2 import LocalizeRequest


class AsyncClient:
    """This is the client for asyncio, which `seagent.connect_async` returns.

    A call that fails raises a `SeagentError`. A `run_id` may also be the name of an EvaluationRun.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._uploads = Uploads()
        self._started: dict[str, Stubs] = {}  # embedded, only these services can stop a run
        self._episodes: set[AsyncEpisode] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the episodes that this client opened, and disconnect.

        Any runs inside this process are interrupted.
        """
        await asyncio.gather(*(episode.close() for episode in self._episodes))
        self._started.clear()
        await self._connection.close()

    async def stubs(self) -> Stubs:
        """Return the services' gRPC stubs, for the calls that have no method here."""
        return await self._connection.stubs()

    async def run(self, dataset: Source, **options: Unpack[RunOptions]) -> Report:
        """Do what `seagent run` does, and return the report.

        The call raises an error if the run fails or is cancelled. Interrupting the call, as with
        Ctrl-C, cancels the run.
        """
        run_id = (await self.start(dataset, **options)).run_id
        try:
            report = await self.wait(run_id)
        except asyncio.CancelledError:
            await self.cancel(run_id)
            raise
        if report.state != "complete":
            raise AbortedError(f"the run {run_id} did not finish: {report.error or report.state}")
        return report

    async def start(self, dataset: Source, **options: Unpack[RunOptions]) -> Run:
        """Start a run, and return without waiting for it.

        If an unfinished run has the same inputs, that run is resumed instead.
        """
        spec, retry = run_spec(options), outcomes(options.get("retry"))
        with our_errors():
            stubs = await self._connection.stubs(spec.sandbox)
            stub = stubs.evaluation
            await self._uploads.complete(stub, spec.dataset, os.fspath(dataset))
            if spec.HasField("predictions"):
                spec.predictions.uri = await files.predictions_uri(stub, spec.predictions.uri)
            if spec.solver.HasField("agent"):
                spec.solver.agent.CopyFrom(await agent_of(stubs.execution, spec.solver.agent.name))
            run = await start_run(stub, spec, options.get("run_id") or "", retry)
        self._started[run.run_id] = stubs
        return Run.of(run)

    async def resume(
        self,
        run_id: str,
        *,
        retry: str | Iterable[str] | None = None,
        parallelism: int | None = None,
        run_budget: float | None = None,
        remove_images: bool | None = None,
        control: bool = False,
        env: Mapping[str, str] | Iterable[str] | None = None,
    ) -> Run:
        """Resume a run, and return without waiting. The options are those of `seagent resume`."""
        request = pb.ResumeRunRequest(
            retry=outcomes(retry),
            parallelism=pb.Parallelism(grading=parallelism) if parallelism else None,
            max_cost=run_budget,
            remove_images=remove_images,
            variables=variables(env),
            control=control,
        )
        with our_errors():
            stubs, request.run_id = await self._find(run_id)
            return Run.of((await stubs.evaluation.ResumeRun(request)).run)

    async def follow(self, run_id: str) -> AsyncIterator[Run]:
        """Yield the run's current state, and then each change, until the run stops."""
        with our_errors():
            stubs, run_id = await self._find(run_id)
            async for run in changes_of(stubs.evaluation, run_id):
                yield Run.of(run)

    async def wait(self, run_id: str) -> Report:
        """Wait for a run to stop, and return its report, even if the run did not complete."""
        async for run in self.follow(run_id):
            run_id = run.run_id
        return await self.report(run_id)

    async def cancel(self, run_id: str) -> Run:
        """Stop a run and remove its sandboxes. Its results are kept."""
        with our_errors():
            stubs, run_id = await self._find(run_id)
            stopped = await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id=run_id))
        return Run.of(stopped.run)

    async def delete(self, run_id: str) -> str:
        """Delete a run and its results, and return its id. Cached verdicts are kept."""
        with our_errors():
            stubs, run_id = await self._find(run_id)
            await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id=run_id))
        return run_id

    async def runs(self) -> list[Run]:
        """Return every run, the newest first."""
        with our_errors():
            return list(map(Run.of, await every_run((await self.stubs()).evaluation)))

    async def report(self, run_id: str) -> Report:
        """Return a report of the results that a run has so far, without waiting."""
        with our_errors():
            stub = (await self.stubs()).evaluation
            run = await find_run(stub, run_id)
            return Report.with_results(run, await every_result(stub, run.run_id))

    async def artifact(
        self, run_id: str, instance_id: str, name: str = "test_output.txt", attempt: int = 1
    ) -> bytes:
        """Return a file that an instance produced, such as patch.diff or trajectory.json."""
        request = pb.ReadArtifactRequest(instance_id=instance_id, name=name, sample=attempt - 1)
        with our_errors():
            stub = (await self.stubs()).evaluation
            request.run_id = (await find_run(stub, run_id)).run_id
            return b"".join([piece.data async for piece in stub.ReadArtifact(request)])

    async def compare(self, before: str, after: str) -> Comparison:
        """Compare two runs over the ids that both have, as `seagent diff` does."""
        request = pb.CompareRunsRequest(before=before, after=after)
        with our_errors():
            return (await (await self.stubs()).evaluation.CompareRuns(request)).comparison

    async def rank(self, runs: Sequence[str], measure: str = "") -> Leaderboard:
        """Return a leaderboard of the runs, as `seagent diff` does for more than two."""
        request = pb.RankRunsRequest(run_ids=runs, measure=measure)
        with our_errors():
            return (await (await self.stubs()).evaluation.RankRuns(request)).leaderboard

    async def localize(
        self,
        repo: Source,
        issue: str,
        commit: str = "HEAD",
        top: int = 10,
        **options: Unpack[LocalizeOptions],
    ) -> Locations:
        """Rank the files and symbols that a fix for an issue's text is likely to change."""
        how = run_spec(options, LocalizeOptions).solver
        with our_errors():
            stubs = await self.stubs()
            request = LocalizeRequest(
                snapshot=await resolve_snapshot(stubs.snapshot, files.repo_of(repo), commit),
                issue=issue,
                top=top,
                method=how.localization,
                rerank=how.rerank,
                model=how.model,
                api=how.api,
                source_folder=how.source_folder,
            )
            return Locations.of(request.snapshot.commit, await stubs.localization.Localize(request))

    @asynccontextmanager
    async def episode(
        self,
        dataset: Source,
        instance_id: str,
        idle_seconds: int = 0,
        **options: Unpack[EpisodeOptions],
    ) -> AsyncIterator[AsyncEpisode]:
        """Open an episode for the length of an `async with` block."""
        episode = await self.open_episode(dataset, instance_id, idle_seconds, **options)
        try:
            yield episode
        finally:
            await episode.close()

    async def open_episode(
        self,
        dataset: Source,
        instance_id: str,
        idle_seconds: int = 0,
        **options: Unpack[EpisodeOptions],
    ) -> AsyncEpisode:
        """Open an episode that you close yourself. If the server is full, wait for capacity.

        The episode expires after `idle_seconds` without a call. Zero means 1,800.
        """
        with our_errors():
            stubs, spec = await self._episode_spec(dataset, instance_id, idle_seconds, options)
            request = episodes.OpenEpisodeRequest(spec=spec)
            opened = await stubs.evaluation.OpenEpisode(request, wait_for_ready=False)
        self._episodes.add(episode := AsyncEpisode(stubs, opened.episode, self._episodes.discard))
        return episode

    async def prepare(
        self,
        dataset: Source,
        instance_id: str,
        idle_seconds: int = 0,
        *,
        count: int = 1,
        **options: Unpack[EpisodeOptions],
    ) -> int:
        """Open `count` episodes in advance, and return how many are ready.

        A later call to `episode` with the same arguments takes one of them without waiting.
        """
        if count < 1:
            raise InvalidInputError(f"count must be at least 1, not {count}")
        with our_errors():
            stubs, spec = await self._episode_spec(dataset, instance_id, idle_seconds, options)
            request = episodes.PrepareEpisodesRequest(spec=spec, count=count)
            return (await stubs.evaluation.PrepareEpisodes(request, wait_for_ready=False)).count

    async def assignments(self, run_id: str) -> AsyncIterator[AsyncAssignment]:
        """Claim and yield the instances of an external-strategy run, until the run stops."""
        request = pb.ClaimAssignmentRequest(run_id=run_id)
        with our_errors():
            stubs = await self._stubs_of(run_id)
            claim = stubs.evaluation.ClaimAssignment
            while True:
                claimed = await repeated(lambda: claim(request, wait_for_ready=False))
                if not claimed.HasField("assignment"):
                    return
                yield AsyncAssignment(stubs, claimed.assignment)

    async def address(self, run_id: str) -> str:
        """Return the address at which other processes can claim a run's assignments.

        A run inside this process has an address too.
        """
        with our_errors():
            return (await self._stubs_of(run_id)).address

    async def workspace(self, name: str) -> AsyncWorkspace:
        """Return a workspace that another process opened, by its `name`."""
        return AsyncWorkspace(await self.stubs(), name)

    def agent_token(self, run_id: str) -> str:
        """Return a token that can only claim and submit a run's assignments.

        The new token is derived from this client's token, which must be the server's own.
        """
        return scoped_token(self._connection.token, "agent", run_id)

    async def _stubs_of(self, run_id: str) -> Stubs:
        return self._started.get(run_id) or await self._connection.stubs_of(run_id)

    async def _find(self, name: str) -> tuple[Stubs, str]:
        stubs = await self._stubs_of(name)
        return stubs, (await find_run(stubs.evaluation, name)).run_id

    async def _episode_spec(
        self, dataset: Source, instance_id: str, idle_seconds: int, options: EpisodeOptions
    ) -> tuple[Stubs, episodes.EpisodeSpec]:
        spec = run_spec(options, EpisodeOptions)
        stubs = await self._connection.stubs(spec.sandbox)
        await self._uploads.complete(stubs.evaluation, spec.dataset, os.fspath(dataset))
        return stubs, episodes.EpisodeSpec(
            dataset=spec.dataset.uri,
            family=spec.dataset.family,
            variables=spec.variables,
            split=spec.dataset.split,
            revision=spec.dataset.revision,
            complete_from=spec.dataset.complete_from,
            instance_id=instance_id,
            sandbox=spec.sandbox,
            limits=spec.limits,
            idle_seconds=idle_seconds,
            no_cache=spec.no_cache,
        )
