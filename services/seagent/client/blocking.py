"""The client for plain functions. Each method waits for the asynchronous one of the same name."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from seagent.client.asynchronous import AsyncClient
from seagent.client.options import EpisodeOptions, Source
from seagent.client.results import Grade
from seagent.client.workspaces import AsyncAssignment, AsyncEpisode, AsyncWorkspace
from seagent.core.blocking import wait_for

P = ParamSpec("P")
T = TypeVar("T")


def _waiting(
    method: Callable[Concatenate[Any, P], Awaitable[T]],
) -> Callable[Concatenate[Any, P], T]:
    @wraps(method)
    def call(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return wait_for(method(self._inner, *arguments, **keywords))

    return call


def _iterating(
    method: Callable[Concatenate[Any, P], AsyncIterator[T]],
) -> Callable[Concatenate[Any, P], Iterator[T]]:
    @wraps(method)
    def call(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> Iterator[T]:
        return _items(method(self._inner, *arguments, **keywords))

    return call


def _items(items: AsyncIterator[T]) -> Iterator[T]:
    while (item := wait_for(anext(items, None))) is not None:
        yield item


class Workspace:
    """A workspace is a sandbox that holds a task's files and runs your commands.

    `name` identifies the workspace. `token` gives access to this workspace and nothing else, and
    is empty if the server has no token. Calls survive a restart of the server, and never run a
    command twice.
    """

    def __init__(self, inner: AsyncWorkspace) -> None:
        self._inner = inner
        self.name, self.token = inner.name, inner.token

    run = _waiting(AsyncWorkspace.run)
    stream = _iterating(AsyncWorkspace.stream)
    read = _waiting(AsyncWorkspace.read)
    write = _waiting(AsyncWorkspace.write)
    diff = _waiting(AsyncWorkspace.diff)


class Episode(Workspace):
    """An episode is a workspace for one task, outside any run, that you can grade.

    `instance_id` names the task, and `instruction` says what the agent must do. Use the episode
    in a `with` block, or call its `close` method.
    """

    def __init__(self, inner: AsyncEpisode) -> None:
        super().__init__(inner)
        self._episode = inner
        self.instance_id, self.instruction = inner.instance_id, inner.instruction

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @wraps(AsyncEpisode.grade)
    def grade(self) -> Grade:
        grade = wait_for(self._episode.grade())
        self.instruction = self._episode.instruction
        return grade

    close = _waiting(AsyncEpisode.close)


class Assignment(Workspace):
    """An assignment is an instance that an external-strategy run gives your agent to solve.

    `instance_id` names the task, `instruction` says what the agent must do, and `locations` ranks
    the code that is likely to change. After `max_seconds`, the workspace's diff is taken as the
    patch.
    """

    def __init__(self, inner: AsyncAssignment) -> None:
        super().__init__(inner)
        self.instance_id, self.instruction = inner.instance_id, inner.instruction
        self.locations, self.max_seconds = inner.locations, inner.max_seconds

    submit = _waiting(AsyncAssignment.submit)


class Client:
    """This is the blocking client, which `seagent.connect` returns. Threads may share it.

    A call that fails raises a `SeagentError`. A `run_id` may also be the name of an EvaluationRun.
    """

    def __init__(self, inner: AsyncClient) -> None:
        self._inner = inner

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _waiting(AsyncClient.close)
    run = _waiting(AsyncClient.run)
    start = _waiting(AsyncClient.start)
    resume = _waiting(AsyncClient.resume)
    follow = _iterating(AsyncClient.follow)
    wait = _waiting(AsyncClient.wait)
    cancel = _waiting(AsyncClient.cancel)
    delete = _waiting(AsyncClient.delete)
    runs = _waiting(AsyncClient.runs)
    report = _waiting(AsyncClient.report)
    artifact = _waiting(AsyncClient.artifact)
    compare = _waiting(AsyncClient.compare)
    rank = _waiting(AsyncClient.rank)
    localize = _waiting(AsyncClient.localize)
    prepare = _waiting(AsyncClient.prepare)
    address = _waiting(AsyncClient.address)

    def episode(
        self,
        dataset: Source,
        instance_id: str,
        idle_seconds: int = 0,
        **options: Unpack[EpisodeOptions],
    ) -> Episode:
        """Open an episode for one task. If the server is full, wait for capacity.

        The episode expires after `idle_seconds` without a call. Zero means 1,800.
        """
        opening = self._inner.open_episode(dataset, instance_id, idle_seconds, **options)
        return Episode(wait_for(opening))

    def assignments(self, run_id: str) -> Iterator[Assignment]:
        """Claim and yield the instances of an external-strategy run, until the run stops."""
        return map(Assignment, _items(self._inner.assignments(run_id)))

    def workspace(self, name: str) -> Workspace:
        """Return a workspace that another process opened, by its `name`."""
        return Workspace(wait_for(self._inner.workspace(name)))

    def agent_token(self, run_id: str) -> str:
        """Return a token that can only claim and submit a run's assignments.

        The new token is derived from this client's token, which must be the server's own.
        """
        return self._inner.agent_token(run_id)
