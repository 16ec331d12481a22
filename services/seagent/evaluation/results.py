"""What solving and grading return, and the result that is assembled from the two."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seagent.runs.attempts import Attempt
from seagent.v1.evaluation_pb2 import Artifact, GoldRanks, Result
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR, OUTCOME_RESOLVED, Outcome, Verdict
from seagent.v1.usage_pb2 import Usage


@dataclass(frozen=True)
class Solved:
    """What a result says of solving."""

    repo: str = ""
    verdict: Verdict = field(default_factory=Verdict)  # it has an outcome if there is no patch
    unsubmitted: bool = False
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    gold_ranks: GoldRanks | None = None
    warnings: Sequence[str] = ()

    @classmethod
    def from_record(cls, record: Result) -> "Solved":
        return cls(
            repo=record.repo,
            verdict=record.verdict,
            usage=record.usage,
            seconds=record.solve_seconds,
            gold_ranks=record.gold_ranks if record.HasField("gold_ranks") else None,
            warnings=record.warnings,
        )


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    cached: bool = False
    strict_paths: Sequence[str] = ()  # what a resolved patch must also pass without
    strict_verdict: Verdict | None = None
    in_place: bool = False

    @property
    def strict_resolved(self) -> bool | None:
        """Return None where it is not known, or there is no patch to be strict with."""
        if self.in_place:
            return None
        if self.strict_verdict is None:
            return self.verdict.outcome == OUTCOME_RESOLVED if self.verdict.outcome else None
        outcome = self.strict_verdict.outcome
        return None if outcome == OUTCOME_INFRA_ERROR else outcome == OUTCOME_RESOLVED


def result_of(attempt: Attempt, solved: Solved, grade: Grade, artifacts: list[str]) -> Result:
    return Result(
        instance_id=attempt.instance_id,
        sample=attempt.number,
        image=attempt.entry.image,
        faults=attempt.faults,
        earlier_outcomes=_earlier_outcomes(attempt.earlier),
        artifacts=[Artifact(name=name) for name in artifacts],
        repo=solved.repo,
        unsubmitted=solved.unsubmitted,
        usage=solved.usage,
        solve_seconds=solved.seconds,
        gold_ranks=solved.gold_ranks,
        warnings=solved.warnings,
        verdict=_verdict(solved, grade),
        cached=grade.cached,
        in_place=grade.in_place,
        strict_paths=grade.strict_paths,
        strict_verdict=grade.strict_verdict,
        strict_resolved=grade.strict_resolved,
    )


def _verdict(solved: Solved, grade: Grade) -> Verdict | None:
    """How a solver was stopped after it had made its patch is part of the reason."""
    verdict = Verdict()
    verdict.CopyFrom(grade.verdict)
    reasons = dict.fromkeys([grade.verdict.reason, solved.verdict.reason])
    verdict.reason = "; ".join(filter(None, reasons))
    return verdict if verdict.ByteSize() else None


def _earlier_outcomes(earlier: Result | None) -> list[Outcome.ValueType]:
    if not earlier:
        return []
    only_strict_failed = earlier.verdict.outcome == OUTCOME_RESOLVED
    retried = earlier.strict_verdict if only_strict_failed else earlier.verdict
    return [*earlier.earlier_outcomes, retried.outcome]
