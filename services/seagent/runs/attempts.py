"""The attempts that a run has left to make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seagent.v1.evaluation_pb2 import Result, RunSpec
from seagent.v1.records_pb2 import Entry

AttemptId = tuple[str, int]  # an instance, and the attempt's number


@dataclass(eq=False, slots=True)
class Attempt:
    """One attempt at one instance."""

    entry: Entry
    number: int  # from 0. Messages call it `sample`.
    earlier: Result | None = None  # how it had ended before a request to retry it
    uncontrolled: Result | None = None  # its result, which lacks only a control
    faults: int = 0  # counted by `Retries`

    @property
    def instance_id(self) -> str:
        return self.entry.instance_id


def id_of(result: Result) -> AttemptId:
    return result.instance_id, result.sample


def pending_attempts(
    spec: RunSpec,
    entries: Sequence[Entry],
    done: Iterable[AttemptId],
    earlier: Mapping[AttemptId, Result],
) -> list[Attempt]:
    finished = set(done)
    return [
        Attempt(entry, number, earlier.get((entry.instance_id, number)))
        for number in range(spec.attempts or 1)
        for entry in entries
        if (entry.instance_id, number) not in finished
    ]
