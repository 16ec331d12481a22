"""What a kind of run supplies. All else is the same for every kind."""

from collections.abc import Collection, Sequence
from typing import Protocol

from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.v1.evaluation_pb2 import Result, RunSpec
from seagent.v1.execution_pb2 import Outcome
from seagent.v1.records_pb2 import Plan

Outcomes = Collection[Outcome.ValueType]


class Kind(Protocol):
    async def plan(self, asked: RunSpec) -> Plan:
        """Check the spec and all that the run will need, before anything is paid for."""

    def is_retried(self, result: Result, retry: Outcomes) -> bool:
        """Tell whether a run that resumes, and is asked to retry these, does this result again."""

    def workflow(self, scheduler: Scheduler, records: RunRecords) -> "Workflow": ...


class Workflow(Protocol):
    """The work of one run, from when it starts or resumes until it stops."""

    async def prepare(self, pending: Sequence[Attempt], check_again: bool) -> None:
        """A run that resumes checks its set-up again, or every instance could fail."""

    async def attempt(self, attempt: Attempt) -> Result | None:
        """Return None if the budget is spent. An error that gets out stops the run."""

    async def release(self, result: Result) -> None:
        """Let go of what was kept until the result was stored."""
