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
    """These are the model calls and tokens that were paid for."""

    calls: int
    """The model sent this many replies."""
    input_tokens: int
    """The prompts had this many tokens, including cached ones."""
    cached_tokens: int
    """This many input tokens were read from the provider's cache."""
    output_tokens: int
    """The replies had this many tokens, including reasoning."""
    cost: float | None
    """The calls cost this many US dollars. It is None unless every call's price is known."""
    priced_calls: int
    """The price is known for this many calls."""
    cache_write_tokens: int
    """This many input tokens were written to the provider's cache."""
    price_sources: list[str]
    """The prices came from these sources. See docs/models.md#cost."""


@dataclass(frozen=True)
class Run:
    """This is the state of a run at the moment when it was read."""

    run_id: str
    kind: str
    """The kind is `swe_bench` for tasks of any family, `localization`, `questions` or `mining`."""
    state: str
    """The state is `running`, `complete`, `cancelled`, `interrupted` or `failed`."""
    error: str | None
    """If the run failed, this says why."""
    total: int
    """This is the number of instances times the number of attempts at each."""
    done: int
    """This many attempts have a result."""
    resolved: int
    """This many attempts are resolved."""
    strict_resolved: int
    """This many attempts also pass the strict verdict. See docs/verdicts.md#the-strict-verdict."""
    infra_errors: int
    """This many attempts ended in an infrastructure fault. They still count in `total`."""
    rate: float | None
    """This is `resolved` divided by `total`. It is None until the run is complete, and for a run
    that is not graded or has several attempts per instance."""
    outcomes: dict[str, int]
    """This maps each outcome to its number of attempts."""
    warnings: list[str]
    """The checks before the run found these problems."""
    version: int = field(repr=False)
    """This is the version of the report's format."""
    strict_unknown: int = field(repr=False)
    """This many resolved patches have no strict verdict."""
    interval: tuple[float, float] | None = field(repr=False)
    """This is the 95% Wilson interval of `rate`."""
    rates: dict[str, dict[str, Any]] = field(repr=False)
    """This gives the rate over each denominator that applies, such as the whole `dataset` or your
    `selection`. See docs/running.md#the-json-report."""
    cached: int = field(repr=False)
    """This many verdicts came from the cache."""
    retried: int = field(repr=False)
    """This many results replaced an earlier one because you asked for a retry."""
    usage: Usage = field(repr=False)
    """This is the model usage of the whole run."""
    created: str = field(repr=False)
    """The run was created at this time, in RFC 3339 format."""
    ended: str | None = field(repr=False)
    """The run last stopped at this time. It is None while the run is running."""
    provenance: dict[str, Any] = field(repr=False)
    """This records the dataset, model, limits and versions behind the results."""
    spec: dict[str, Any] = field(repr=False)
    """This is the run's `RunSpec` as a dictionary, with the defaults filled in."""
    message: pb.Run = field(repr=False)
    """This is the `Run` message as the server sent it."""
    mean_reward: float | None = field(default=None, kw_only=True)
    """This is the mean over the attempts that have a reward. It is None until the run is
    complete."""
    broken: int | None = field(default=None, repr=False, kw_only=True)
    """This many attempts failed on an instance whose gold patch fails too. It is None without
    --control."""
    rewarded: int = field(default=0, repr=False, kw_only=True)
    """This many attempts have a reward."""
    unsupported: dict[str, str] = field(default_factory=dict, repr=False, kw_only=True)
    """This maps the id of each task that seagent cannot run to the reason."""

    @classmethod
    def of(cls, run: pb.Run) -> Self:
        return cls(**_with_usage(run_document(run)), message=run)


@dataclass(frozen=True)
class Instance:
    """This is the result of one attempt at an instance."""

    instance_id: str
    sample: int
    """This is the number of the attempt, counted from 0."""
    outcome: str | None
    """This says how the attempt ended. It is None if the attempt was not graded. See
    docs/verdicts.md."""
    resolved: bool
    """This is true if the outcome is `resolved`."""
    strict_resolved: bool | None
    """This is true if the attempt also passes the strict verdict, and None if that is not known."""
    reason: str | None
    """This explains the outcome, if there is more to say."""
    cached: bool
    """This is true if the verdict came from the cache."""
    log: str | None
    """The test log is at this location in the store. For a regraded log, this is the file that was
    read."""
    suspicion: str | None
    """The log hints at this fault in the environment. A suspicion never changes the outcome."""
    failed_tests: list[str]
    """These required tests ran and did not pass."""
    missing_tests: list[str]
    """These required tests do not appear in the log."""
    strict_paths: list[str]
    """The resolved patch changes these test files and test-runner hooks."""
    strict_reason: str | None
    """This says why a resolved attempt did not pass the strict verdict."""
    submitted: bool
    """This is false if the predictions do not mention the instance."""
    repo: str
    image: str | None
    image_digest: str | None
    """This is the digest of the image that ran. It is None in the local sandbox."""
    grader_version: str | None
    """This version of the grader judged the log."""
    faults: int
    """The attempt met this many infrastructure faults, including those that a retry overcame."""
    earlier_outcomes: list[str]
    """The attempt had these outcomes before the retries that you asked for."""
    usage: Usage
    """This is the model usage of the attempt."""
    solve_seconds: float
    """Finding the code and making the patch took this long."""
    test_seconds: float
    """The sandbox that ran the tests took this long."""
    artifacts: dict[str, str]
    """This maps the name of each file that the attempt produced to its location in the store."""
    warnings: list[str]
    """These problems, such as a failed reranking, did not stop the attempt."""
    gold_files: list[dict[str, Any]]
    """The gold patch changes these files. Each has the `rank` that localization gave it, from 1, or
    0 if it was not ranked."""
    gold_functions: list[dict[str, Any]]
    """The gold patch changes these functions. Each has a `rank`, as in `gold_files`."""
    reward: float | None = None
    """A patch earns 1 if it passes the strict verdict, and 0 otherwise. A task that is graded in
    place earns what its tests give. After a fault, the reward is None."""
    rewards: dict[str, float] = field(default_factory=dict)
    """This holds each reward by its name."""
    broken: bool | None = None
    """This is true if the gold patch fails too, and None if that is not known. See
    docs/verdicts.md#the-control."""
    control_reason: str | None = None
    """This says why the gold patch failed."""


@dataclass(frozen=True)
class Report(Run):
    """A report is a run with its results. Its fields are the keys of `seagent report --json`.

    See docs/running.md#the-json-report.
    """

    instances: list[Instance] = field(default_factory=list, repr=False)
    """There is one entry for each finished attempt. Runs of questions and mining runs have none."""
    pass_at_k: dict[int, dict[str, Any]] = field(default_factory=dict, repr=False)
    """For a run with several attempts per instance, this maps each k to its `rate` and
    `interval`."""
    localization: dict[str, Any] | None = field(default=None, repr=False)
    """This scores the ranking of files and functions. See
    docs/localization.md#scoring-a-dataset."""
    classic: dict[str, list[str]] = field(default_factory=dict, repr=False)
    """This lists the instance ids by outcome. See docs/formats.md#the-classic-report."""
    summary: dict[str, Any] = field(default_factory=dict, repr=False)
    """For a run of questions, this holds the overall scores."""
    cases: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """For a run of questions, this holds each case with its answers and scores."""
    reward_interval: tuple[float, float] | None = field(default=None, repr=False)
    """This is the 95% interval of `mean_reward`."""
    mean_rewards: dict[str, float] = field(default_factory=dict, repr=False)
    """This holds the mean of each named reward."""
    funnel: dict[str, int] = field(default_factory=dict, repr=False)
    """For a mining run, this counts the changes, those dropped at each step, and the tasks that
    remain."""
    candidates: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """For a mining run, this says what became of each candidate change."""

    @classmethod
    def with_results(cls, run: pb.Run, results: list[pb.Result]) -> Self:
        document = _with_usage(report_document(run, results))
        instances = [Instance(**_with_usage(each)) for each in document.pop("instances", ())]
        return cls(**document, instances=instances, message=run)


def _with_usage(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"usage": Usage(**document["usage"])}


@dataclass(frozen=True)
class RankedFile:
    """This is a file that a fix may need to change."""

    path: str
    """The path starts at the repository's root."""
    score: float
    """This is the file's share of the likelihood among the candidates, from 0 to 1."""
    reasons: list[str]
    """These phrases explain the file's rank."""


@dataclass(frozen=True)
class RankedSymbol:
    """This is a function, class or other part of a file that a fix may need to change."""

    path: str
    """The path starts at the repository's root."""
    name: str
    """The name is qualified within its file, as in `Flask.route`. It is empty for lines outside any
    definition."""
    start_line: int
    """The symbol starts on this line, counted from 1."""
    end_line: int
    """This is the symbol's last line."""
    score: float
    """This is the symbol's share of the likelihood among the candidates, from 0 to 1."""
    reasons: list[str]
    """These phrases explain the symbol's rank."""


@dataclass(frozen=True)
class Locations:
    """These are the places that a fix is likely to change."""

    commit: str
    """The code was read at this commit."""
    files: list[RankedFile]
    """The most likely file comes first."""
    symbols: list[RankedSymbol]
    """The most likely symbol comes first."""
    warnings: list[str]
    """These problems, such as a failed reranking, did not stop the search."""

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
    """This is a command's output, or one part of it, and how the command ended."""

    output: str
    """Standard output and standard error are merged. Bytes that are not UTF-8 become U+FFFD."""
    exit_code: int | None = None
    """The exit code is -1 after a time-out, and None while the command is running."""
    timed_out: bool = False
    """This is true if the command was killed at its time-out."""
    session_restarted: bool = False
    """This is true if the session's shell was replaced, and so lost its working folder and
    variables."""
    output_cut: bool = False
    """This is true if the output was cut off at 64 MiB."""

    @classmethod
    def ended(cls, output: str, how: execution.CommandExit) -> Self:
        return cls(output, how.exit_code, how.timed_out, how.session_restarted, how.output_cut)


@dataclass(frozen=True)
class Grade:
    """This is the result of grading an episode."""

    reward: float | None
    """A patch earns 1 if it is resolved and passes the strict verdict, and 0 otherwise. A task that
    is graded in place earns what its tests give, or None if they give no reward."""
    outcome: str
    """This is the official outcome, which is never `infra_error`. See docs/verdicts.md."""
    resolved: bool
    """This is true if the outcome is `resolved`."""
    strict_resolved: bool
    """This is true if the patch also passes the strict verdict."""
    reason: str | None
    """This explains the outcome, if there is more to say."""
    suspicion: str | None
    """The tests ran twice, and both logs hinted at a fault. A patch can imitate such hints, so the
    grade stands."""
    cached: bool
    """This is true if the verdict came from the cache."""
    strict_paths: list[str]
    """The resolved patch changes these test files and test-runner hooks."""
    left_out: list[str]
    """These new files were left out of the patch."""
    tests: dict[str, str] = field(repr=False)
    """This maps each required test to `passed`, `failed` or `missing`, by the official verdict."""
    rewards: dict[str, float] = field(default_factory=dict)
    """This holds each reward by its name."""
    done: bool = True
    """This is false if the task has another step."""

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
