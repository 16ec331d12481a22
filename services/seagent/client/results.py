"""What the client returns. Where a command has --json, the fields are that document's keys."""

from dataclasses import dataclass, field
from typing import Any, Self

from seagent.core.messages import enum_name
from seagent.reports.documents import report_document, run_document
from seagent.v1 import episodes_pb2 as episodes
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.localization_pb2 import LocalizeResponse


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None  # in US dollars; None unless every call's price is known
    priced_calls: int
    cache_write_tokens: int
    price_sources: list[str]


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was read. docs/formats.md describes the fields."""

    run_id: str
    kind: str
    state: str
    error: str | None
    total: int
    done: int
    resolved: int
    strict_resolved: int
    infra_errors: int
    rate: float | None
    outcomes: dict[str, int]
    warnings: list[str]
    version: int = field(repr=False)
    strict_unknown: int = field(repr=False)
    interval: tuple[float, float] | None = field(repr=False)
    rates: dict[str, dict[str, Any]] = field(repr=False)
    cached: int = field(repr=False)
    retried: int = field(repr=False)
    usage: Usage = field(repr=False)
    created: str = field(repr=False)
    ended: str | None = field(repr=False)
    provenance: dict[str, Any] = field(repr=False)
    spec: dict[str, Any] = field(repr=False)
    message: pb.Run = field(repr=False)  # as the server sent it
    mean_reward: float | None = field(default=None, kw_only=True)
    broken: int | None = field(default=None, repr=False, kw_only=True)
    rewarded: int = field(default=0, repr=False, kw_only=True)
    unsupported: dict[str, str] = field(default_factory=dict, repr=False, kw_only=True)

    @classmethod
    def of(cls, run: pb.Run) -> Self:
        return cls(**_with_usage(run_document(run)), message=run)


@dataclass(frozen=True)
class Instance:
    """How one attempt at an instance went."""

    instance_id: str
    sample: int
    outcome: str | None
    resolved: bool
    strict_resolved: bool | None
    reason: str | None
    cached: bool
    log: str | None
    suspicion: str | None
    failed_tests: list[str]
    missing_tests: list[str]
    strict_paths: list[str]
    strict_reason: str | None
    submitted: bool
    repo: str
    image: str | None
    image_digest: str | None
    grader_version: str | None
    faults: int
    earlier_outcomes: list[str]
    usage: Usage
    solve_seconds: float
    test_seconds: float
    artifacts: dict[str, str]
    warnings: list[str]
    gold_files: list[dict[str, Any]]
    gold_functions: list[dict[str, Any]]
    reward: float | None = None
    rewards: dict[str, float] = field(default_factory=dict)
    broken: bool | None = None
    control_reason: str | None = None


@dataclass(frozen=True)
class Report(Run):
    """A run and its results. One of questions has `summary` and `cases`, and no instances."""

    instances: list[Instance] = field(default_factory=list, repr=False)
    pass_at_k: dict[int, dict[str, Any]] = field(default_factory=dict, repr=False)
    localization: dict[str, Any] | None = field(default=None, repr=False)
    classic: dict[str, list[str]] = field(default_factory=dict, repr=False)
    summary: dict[str, Any] = field(default_factory=dict, repr=False)
    cases: list[dict[str, Any]] = field(default_factory=list, repr=False)
    reward_interval: tuple[float, float] | None = field(default=None, repr=False)
    mean_rewards: dict[str, float] = field(default_factory=dict, repr=False)
    funnel: dict[str, int] = field(default_factory=dict, repr=False)  # of a mining run
    candidates: list[dict[str, Any]] = field(default_factory=list, repr=False)

    @classmethod
    def with_results(cls, run: pb.Run, results: list[pb.Result]) -> Self:
        document = _with_usage(report_document(run, results))
        instances = [Instance(**_with_usage(each)) for each in document.pop("instances", ())]
        return cls(**document, instances=instances, message=run)


def _with_usage(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"usage": Usage(**document["usage"])}


@dataclass(frozen=True)
class RankedFile:
    path: str
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class RankedSymbol:
    path: str
    name: str
    start_line: int
    end_line: int
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class Locations:
    """Where a fix is likely to go, the best first."""

    commit: str
    files: list[RankedFile]
    symbols: list[RankedSymbol]
    warnings: list[str]

    @classmethod
    def of(cls, commit: str, located: LocalizeResponse) -> Self:
        files = [
            RankedFile(file.path, round(file.score, 4), list(file.reasons))
            for file in located.locations.files
        ]
        symbols = [
            RankedSymbol(
                ranked.symbol.path,
                ranked.symbol.name,
                ranked.symbol.start_line,
                ranked.symbol.end_line,
                round(ranked.score, 4),
                list(ranked.reasons),
            )
            for ranked in located.locations.symbols
        ]
        return cls(commit, files, symbols, list(located.warnings))


@dataclass(frozen=True)
class CommandResult:
    output: str  # stdout and stderr, merged; bytes that are not UTF-8 become U+FFFD
    exit_code: int | None = None  # -1 after a time-out, and None while it runs
    timed_out: bool = False
    session_restarted: bool = False  # the session has lost its folder and variables
    output_cut: bool = False  # it passed 64 MiB

    @classmethod
    def ended(cls, output: str, how: execution.CommandExit) -> Self:
        return cls(output, how.exit_code, how.timed_out, how.session_restarted, how.output_cut)


@dataclass(frozen=True)
class Grade:
    """What an episode's work has earned."""

    # For a patch, 1 if it is resolved in the strict sense too, and else 0. In place, what the
    # tests gave, or None if they gave nothing.
    reward: float | None
    outcome: str
    resolved: bool
    strict_resolved: bool
    reason: str | None
    suspicion: str | None  # two runs' logs hinted at a fault, which a patch can imitate
    cached: bool
    strict_paths: list[str]  # the tests and test hooks that a resolved patch touches
    left_out: list[str]  # new files that are not in the patch
    tests: dict[str, str] = field(repr=False)  # each is "passed", "failed" or "missing"
    rewards: dict[str, float] = field(default_factory=dict)
    done: bool = True  # False if the task has a further step

    @classmethod
    def of(cls, grade: episodes.Grade) -> Self:
        tests = sorted(grade.tests.items())
        return cls(
            reward=None if grade.no_reward else grade.reward,
            rewards=dict(
                grade.verdict.rewards or ({} if grade.no_reward else {"reward": grade.reward})
            ),
            done=not grade.HasField("next_instruction"),
            outcome=enum_name(execution.Outcome, grade.verdict.outcome),
            resolved=grade.verdict.outcome == execution.OUTCOME_RESOLVED,
            strict_resolved=grade.strict_resolved,
            reason=grade.verdict.reason or None,
            suspicion=grade.suspicion or None,
            cached=grade.cached,
            strict_paths=list(grade.strict_paths),
            left_out=list(grade.left_out),
            tests={name: enum_name(episodes.TestStatus, status) for name, status in tests},
        )
