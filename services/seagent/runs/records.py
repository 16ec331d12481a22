"""Where one run's records lie in the store. Its state is derived from them alone.

runs/<run>/plan                          the run as it was created
runs/<run>/states/<number>               the run as it was at each start and stop
runs/<run>/replies/<instance>/<number>   a reply that was paid for, until there is a solution
runs/<run>/solutions/<instance>          a patch was made, and need not be paid for again
runs/<run>/lost/<hash>                   a sandbox failed, so the next has the next attempt's name
runs/<run>/pulled/<hash>                 an image to remove
runs/<run>/results/<instance>            the instance is finished
runs/<run>/superseded/<instance>         its result before the last request to retry it
runs/<run>/artifacts/<instance>/<name>   its files

For an attempt after the first, <instance> is followed by its number.
"""

from collections import Counter
from collections.abc import AsyncIterator
from typing import IO

from seagent.core.artifacts import LOG, STRICT_LOG
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.messages import M, content_hash, enum_name
from seagent.core.sanitize import is_plain, safe_name
from seagent.core.usage import add_usage
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Counts, Result, Run
from seagent.v1.execution_pb2 import ExecutionKey, Outcome
from seagent.v1.localization_pb2 import LocalizeResponse
from seagent.v1.questions_pb2 import Judgement
from seagent.v1.records_pb2 import Plan, PulledImage
from seagent.v1.usage_pb2 import Receipt

_READS_AT_ONCE = 64


class Journal:
    def __init__(self, store: Store, run_id: str) -> None:
        if not is_plain(run_id):
            raise InvalidInputError(
                f"{run_id[:200]!r} is not a run id: use up to 128 letters, digits, '.', '_' "
                "and '-', and start with a letter or digit"
            )
        self.run_id = run_id
        self._store = store
        self._folder = f"runs/{run_id}"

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

    async def solution(self, result: Result) -> Result | None:
        return await self._store.get(self._key_of("solutions", result), Result)

    async def add_solution(self, result: Result) -> None:
        await self._store.put(self._key_of("solutions", result), result)
        await self._store.delete_folder(self._key_of("replies", result))

    async def located(self, result: Result) -> LocalizeResponse | None:
        return await self._store.get(f"{self._key_of('replies', result)}/located", LocalizeResponse)

    async def add_located(self, result: Result, located: LocalizeResponse) -> None:
        await self._store.put(f"{self._key_of('replies', result)}/located", located)

    async def receipts(self, result: Result) -> list[Receipt]:
        folder = self._key_of("replies", result)
        names = filter(str.isdigit, await self._store.children(folder))
        found = [await self._store.get(f"{folder}/{name}", Receipt) for name in names]
        return [receipt for receipt in found if receipt is not None]

    async def add_receipt(self, result: Result, number: int, receipt: Receipt) -> None:
        await self._store.put(f"{self._key_of('replies', result)}/{number:06}", receipt)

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
        await self._store.put(self._key_of("results", result), result)

    async def supersede(self, result: Result) -> None:
        """Set a result aside, so that its instance runs again and the report can say so."""
        for artifact in result.artifacts:
            artifact.ClearField("location")
        await self._store.put(self._key_of("superseded", result), result)
        await self._store.delete(self._key_of("results", result))
        stands = result.verdict.outcome == Outcome.OUTCOME_RESOLVED  # only its strict run failed
        for name in [STRICT_LOG] if stands else [LOG, STRICT_LOG]:
            await self._store.delete(self.artifact_key(result.instance_id, name, result.sample))

    async def superseded(self) -> dict[tuple[str, int], Result]:
        return {(r.instance_id, r.sample): r async for r in self._all("superseded", Result)}

    async def results(self, after: str = "") -> AsyncIterator[Result]:
        """Return the results in a stable order, from the one after a `result_name`."""
        async for result in self._all("results", Result, after):
            yield self._with_locations(result)

    async def result(self, instance_id: str, sample: int) -> Result | None:
        found = await self._store.get(self._key("results", instance_id, sample), Result)
        return found and self._with_locations(found)

    async def counts(self, total: int) -> Counts:
        counts = Counts(total=total)
        async for result in self.results():
            count(counts, result)
        return counts

    def artifact_key(self, instance_id: str, name: str, sample: int = 0) -> str:
        return f"{self._key('artifacts', instance_id, sample)}/{safe_name(name)}"

    async def add_artifact(self, result: Result, name: str, data: bytes | IO[bytes]) -> None:
        await self._store.write(self.artifact_key(result.instance_id, name, result.sample), data)
        note_artifact(result, name)

    async def _all(self, part: str, kind: type[M], after: str = "") -> AsyncIterator[M]:
        folder = f"{self._folder}/{part}"
        names = [name for name in await self._store.children(folder) if name > after]
        for first in range(0, len(names), _READS_AT_ONCE):
            keys = [f"{folder}/{name}" for name in names[first : first + _READS_AT_ONCE]]
            for record in await self._store.get_all(keys, kind):
                yield record

    def _with_locations(self, result: Result) -> Result:
        for artifact in result.artifacts:  # not stored, so that a store can be moved
            key = self.artifact_key(result.instance_id, artifact.name, result.sample)
            artifact.location = self._store.location(key)
        return result

    def _pulled_key(self, image: str) -> str:
        return f"{self._folder}/pulled/{content_hash(image)}"

    def _key_of(self, kind: str, result: Result) -> str:
        return self._key(kind, result.instance_id, result.sample)

    def _key(self, kind: str, instance_id: str, sample: int = 0) -> str:
        return f"{self._folder}/{kind}/{result_name(instance_id, sample)}"


def result_name(instance_id: str, sample: int) -> str:
    return safe_name(instance_id) + (f"={sample:04}" if sample else "")


def note_artifact(result: Result, name: str) -> None:
    if all(artifact.name != name for artifact in result.artifacts):
        result.artifacts.add(name=name)


def count(counts: Counts, result: Result) -> None:
    counts.done += 1
    if result.verdict.outcome:
        counts.outcomes[enum_name(Outcome, result.verdict.outcome)] += 1
    counts.cached += result.cached
    counts.unsubmitted += result.unsubmitted
    counts.suspected += bool(result.verdict.suspicion)
    counts.strict_resolved += result.strict_resolved
    resolved = result.verdict.outcome == Outcome.OUTCOME_RESOLVED
    counts.strict_unknown += resolved and not result.HasField("strict_resolved")
    counts.repeated += bool(result.sample)
    counts.retried += bool(result.earlier_outcomes)
    for turn in result.transcript.turns:
        if turn.judgement:
            counts.judgements[enum_name(Judgement, turn.judgement)] += 1
    add_usage(counts.usage, result.usage)
