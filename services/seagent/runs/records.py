"""Where one run's records lie in the store. Its state is derived from them alone.

runs/<run>/plan                          the run as it was created
runs/<run>/states/<number>               the run as it was at each start and stop
runs/<run>/replies/<instance>/<number>   a reply that was paid for, until there is a solution
runs/<run>/solutions/<instance>          a patch or some answers, which need not be paid for again
runs/<run>/lost/<hash>                   a sandbox failed, so the next try has another name
runs/<run>/pulled/<hash>                 an image to remove
runs/<run>/results/<instance>            the instance is finished
runs/<run>/superseded/<instance>         its result before the last request to retry it
runs/<run>/artifacts/<instance>/<name>   its files

For an attempt after the first, <instance> is followed by its number.
"""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import IO

from seagent.core import artifacts
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.messages import M, content_hash
from seagent.core.sanitize import is_plain, safe_name
from seagent.core.usage import add_usage, total_usage
from seagent.runs.attempts import AttemptId, id_of
from seagent.runs.counts import count
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Counts, Result, Run
from seagent.v1.execution_pb2 import ExecutionKey
from seagent.v1.localization_pb2 import LocalizeResponse
from seagent.v1.records_pb2 import Entry, Manifest, Plan, PulledImage
from seagent.v1.usage_pb2 import Receipt, Usage

READS_AT_ONCE = 64


class RunRecords:
    def __init__(self, store: Store, run_id: str, parent: str = "runs") -> None:
        if not is_plain(run_id):
            raise InvalidInputError(
                f"{run_id[:200]!r} is not a run id: use up to 128 letters, digits, '.', '_' "
                "and '-', and start with a letter or digit"
            )
        self.run_id = run_id
        self._store = store
        self._folder = f"{parent}/{run_id}"

    async def find_plan(self) -> Plan | None:
        return await self._store.get(f"{self._folder}/plan", Plan)

    async def plan(self) -> Plan:
        if plan := await self.find_plan():
            return plan
        raise NotFoundError(f"there is no run {self.run_id}. `seagent runs` lists them.")

    async def clear(self) -> None:
        """Remove what an interrupted deletion or regrading left under this id."""
        await self._store.delete_folder(self._folder)

    async def add_plan(self, plan: Plan) -> None:
        """From here on, the run exists."""
        await self._store.put(f"{self._folder}/plan", plan)

    async def delete(self) -> None:
        await self._store.delete(f"{self._folder}/plan")
        await self.clear()

    async def last_state(self) -> Run | None:
        folder = f"{self._folder}/states"
        names = await self._store.children(folder)
        return await self._store.get(f"{folder}/{names[-1]}", Run) if names else None

    async def has_started(self) -> bool:
        return bool(await self._store.children(f"{self._folder}/states"))

    async def add_state(self, run: Run) -> None:
        folder = f"{self._folder}/states"
        await self._store.put(f"{folder}/{len(await self._store.children(folder)):08}", run)

    async def entries(self, plan: Plan | None = None) -> Sequence[Entry]:
        """Return the run's instances. One that its caller worked through has none here."""
        manifest = (plan or await self.plan()).manifest
        return (await self._store.fetch(manifest, Manifest)).entries if manifest else ()

    def of(self, instance_id: str, attempt: int) -> "AttemptRecords":
        return AttemptRecords(self._store, self._folder, result_name(instance_id, attempt))

    async def lost_sandboxes(self) -> Counter[tuple[str, str]]:
        """Count them by instance and purpose."""
        keys = self._all("lost", ExecutionKey)
        return Counter([(key.instance_id, key.purpose) async for key in keys])

    async def add_lost_sandbox(self, key: ExecutionKey) -> None:
        await self._store.put(f"{self._folder}/lost/{content_hash(key)}", key)

    async def pulled(self) -> list[str]:
        return [pulled.image async for pulled in self._all("pulled", PulledImage)]

    async def add_pulled(self, image: str) -> None:
        await self._store.put(self._pulled_key(image), PulledImage(image=image))

    async def delete_pulled(self, image: str) -> None:
        await self._store.delete(self._pulled_key(image))

    async def add_result(self, result: Result) -> None:
        await self._store.put(self.of(*id_of(result)).key("results"), result)

    async def supersede(self, result: Result) -> None:
        """Set a result aside, so that its attempt is made again and the report can say so."""
        for artifact in result.artifacts:
            artifact.ClearField("location")
        await self._store.put(self.of(*id_of(result)).key("superseded"), result)
        await self._store.delete(self.of(*id_of(result)).key("results"))

    async def superseded(self) -> dict[AttemptId, Result]:
        return {id_of(result): result async for result in self._all("superseded", Result)}

    async def results(self, after: str = "") -> AsyncIterator[Result]:
        """Return the results in a stable order, from the one after a `result_name`."""
        async for result in self._all("results", Result, after):
            yield self._with_locations(result)

    async def result(self, instance_id: str, attempt: int) -> Result | None:
        found = await self._store.get(self.of(instance_id, attempt).key("results"), Result)
        return found and self._with_locations(found)

    async def counts(self, total: int) -> Counts:
        counts = Counts(total=total, usage=await self.unfinished_usage())
        async for result in self.results():
            count(counts, result)
        return counts

    async def unfinished_usage(self) -> Usage:
        """Return what was paid for on attempts that have no result yet."""
        answered, solved, done = [
            set(await self._store.children(f"{self._folder}/{part}"))
            for part in ("replies", "solutions", "results")
        ]
        keys = [f"{self._folder}/solutions/{name}" for name in solved - done]
        total = total_usage(each.usage for each in await self._store.get_all(keys, Result))
        for name in answered - solved - done:
            attempt = AttemptRecords(self._store, self._folder, name)
            add_usage(total, (await attempt.located() or LocalizeResponse()).usage)
            add_usage(total, total_usage(each.usage for each in await attempt.replies()))
        return total

    async def _all(self, part: str, kind: type[M], after: str = "") -> AsyncIterator[M]:
        folder = f"{self._folder}/{part}"
        async for names in self._store.names(folder, after, READS_AT_ONCE):
            keys = [f"{folder}/{name}" for name in names]
            for record in await self._store.get_all(keys, kind):
                yield record

    def _with_locations(self, result: Result) -> Result:
        for artifact in result.artifacts:  # not stored, so that a store can be moved
            key = self.of(*id_of(result)).artifact_key(artifact.name)
            artifact.location = self._store.location(key)
        return result

    def _pulled_key(self, image: str) -> str:
        return f"{self._folder}/pulled/{content_hash(image)}"


class AttemptRecords:
    """What one attempt keeps on the way to its result."""

    def __init__(self, store: Store, run_folder: str, name: str) -> None:
        self._store = store
        self._run_folder = run_folder
        self._name = name

    def key(self, part: str) -> str:
        return f"{self._run_folder}/{part}/{self._name}"

    async def solution(self) -> Result | None:
        return await self._store.get(self.key("solutions"), Result)

    async def add_solution(self, result: Result) -> None:
        await self._store.put(self.key("solutions"), result)
        await self._store.delete_folder(self.key("replies"))

    async def located(self) -> LocalizeResponse | None:
        return await self._store.get(f"{self.key('replies')}/located", LocalizeResponse)

    async def add_located(self, located: LocalizeResponse) -> None:
        await self._store.put(f"{self.key('replies')}/located", located)

    async def replies(self) -> list[Receipt]:
        names = filter(str.isdigit, await self._store.children(self.key("replies")))
        return await self._store.get_all([f"{self.key('replies')}/{n}" for n in names], Receipt)

    async def add_reply(self, number: int, reply: Receipt) -> None:
        await self._store.put(f"{self.key('replies')}/{number:06}", reply)

    def artifact_key(self, name: str) -> str:
        return f"{self.key('artifacts')}/{safe_name(name)}"

    async def artifacts(self) -> list[str]:
        stored = await self._store.children(self.key("artifacts"))
        return [name for name in artifacts.NAMES if name in stored]

    async def read_artifact(self, name: str) -> bytes:
        return await self._store.read_whole(self.artifact_key(name))

    async def add_artifact(self, name: str, data: bytes | IO[bytes]) -> None:
        await self._store.write(self.artifact_key(name), data)

    async def delete_artifact(self, name: str) -> None:
        await self._store.delete(self.artifact_key(name))

    async def delete_artifacts(self) -> None:
        await self._store.delete_folder(self.key("artifacts"))


def result_name(instance_id: str, attempt: int) -> str:
    return safe_name(instance_id) + (f"={attempt:04}" if attempt else "")
