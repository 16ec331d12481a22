"""What a run has left to do, by its records."""

from collections.abc import Collection
from dataclasses import dataclass

from seagent.evaluation import specs
from seagent.runs.records import Journal, count
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Counts, Result, Run
from seagent.v1.execution_pb2 import OUTCOME_RESOLVED, Outcome
from seagent.v1.records_pb2 import Entry, Manifest


@dataclass(eq=False, slots=True)
class Attempt:
    """One attempt at one instance."""

    entry: Entry
    sample: int
    earlier: Result | None  # how it had ended before a request to retry it

    def first_result(self) -> Result:
        """Return the result that the steps will fill in."""
        result = Result(
            instance_id=self.entry.instance_id, image=self.entry.image, sample=self.sample
        )
        if earlier := self.earlier:
            fault = earlier.verdict.outcome
            if fault == OUTCOME_RESOLVED:  # only its strict run failed: this verdict stands
                result.CopyFrom(earlier)
                result.ClearField("strict_verdict")
                result.ClearField("strict_resolved")
                fault = earlier.strict_verdict.outcome
            result.usage.CopyFrom(earlier.usage)  # until solving has counted it anew
            result.earlier_outcomes[:] = [*earlier.earlier_outcomes, fault]
        return result


async def pending_attempts(
    run: Run, journal: Journal, store: Store, retry: Collection[Outcome.ValueType]
) -> list[Attempt]:
    """Set aside the results to retry, count the others in the run, and return what has none."""
    entries = (await store.fetch((await journal.plan()).manifest, Manifest)).entries
    samples, done = range(run.spec.attempts or 1), set()
    run.counts.CopyFrom(Counts(total=len(entries) * len(samples)))
    async for result in journal.results():
        if specs.is_retried(result, retry):
            await journal.supersede(result)
        else:
            count(run.counts, result)
            done.add((result.instance_id, result.sample))
    earlier = await journal.superseded()
    pending = [
        Attempt(entry, sample, earlier.get((entry.instance_id, sample)))
        for sample in samples
        for entry in entries
        if (entry.instance_id, sample) not in done
    ]
    if specs.removes_images(run.spec):  # so that an image is needed for one stretch
        pending.sort(key=lambda attempt: attempt.entry.image)
    return pending
