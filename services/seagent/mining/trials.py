"""Derives a candidate's test lists from runs before and after its fix."""

from collections.abc import Awaitable, Callable

from seagent.core.limits import MAX_TASK_BYTES, MIB
from seagent.core.words import abridged
from seagent.families.mined.junit import Status
from seagent.families.mined.verifier import TEST_PATCH
from seagent.mining.testing import TestRun
from seagent.v1 import execution_pb2 as execution
from seagent.v1 import mining_pb2 as pb
from seagent.v1.records_pb2 import Instance, Trial

RULES = 1  # raise this when the same candidate can get other test lists
FIRST_RUN = "after-1"
# Without the fix, the tests count as hung after this many times as long, or this many seconds.
_PATIENCE, _LEAST_SECONDS = 10, 120
_FINISHED = (execution.OUTCOME_RESOLVED, execution.OUTCOME_TEST_ERRORED)

# It takes the task, the run's name, the patch and the time limit.
RunTests = Callable[[execution.Task, str, bytes, int], Awaitable[TestRun]]


class _Dropped(Exception):
    def __init__(self, drop: pb.Drop.ValueType, reason: str) -> None:
        self.drop, self.reason = drop, reason


async def try_out(instance: Instance, repeat: int, run_tests: RunTests) -> tuple[Trial, bool]:
    """Return what the runs showed, and whether more runs would show the same."""
    runs: list[TestRun] = []

    async def run(task: execution.Task, name: str, patch: bytes, seconds: int) -> TestRun:
        runs.append(await run_tests(task, name, patch, seconds))
        return runs[-1]

    try:
        trial = await _lists(instance, repeat, run)
    except _Dropped as dropped:
        trial = Trial(drop=dropped.drop, reason=dropped.reason[:1000])
    trial.log = b"".join(b">>>>> %b\n%b\n" % (each.name.encode(), each.log) for each in runs)
    trial.test_runs, trial.seconds = len(runs), sum(each.verdict.seconds for each in runs)
    # A busy machine or a download can cause a time-out, or a set-up that fails.
    return trial, trial.drop == pb.DROP_HANGS or runs[-1].verdict.outcome in _FINISHED


async def _lists(instance: Instance, repeat: int, run: RunTests) -> Trial:
    task, before, after = instance.task, list[TestRun](), list[TestRun]()
    already: set[str] | None = None  # what passed before the task's tests were put in
    for number in range(1, repeat + 1):
        after.append(await run(task, f"after-{number}", instance.gold_patch, 0))
        if not after[-1].passed or after[-1].verdict.outcome not in _FINISHED:
            raise _Dropped(pb.DROP_BROKEN, f"with the fix, {problem_of(after[-1])}")
        seconds = max(_LEAST_SECONDS, round(_PATIENCE * after[0].verdict.seconds))
        before.append(_finished(await run(task, f"before-{number}", b"", seconds)))

        passing = set.intersection(*(each.passed for each in after))
        fixed = passing - set.union(*(each.passed for each in before))
        # One bad import can keep a whole suite from running. That makes no target of its tests.
        unproven = {n for n in fixed if any(b.statuses.get(n) != Status.FAILED for b in before)}
        if unproven and already is None:
            already = _finished(await run(_without_tests(task), "base", b"", seconds)).passed
        targets = fixed - (unproven & (already or set()))
        flaky = _varying(after) | _varying(before)
        if not targets:
            raise _Dropped(*_no_target(number, flaky, fixed, after[0]))

    trial = Trial(
        fail_to_pass=sorted(targets),
        pass_to_pass=sorted(passing - targets - flaky),
        flaky=sorted(flaky),
    )
    if trial.ByteSize() + task.ByteSize() > MAX_TASK_BYTES - 1000:
        problem = f"its tests and their names are over {MAX_TASK_BYTES // MIB} MiB"
        raise _Dropped(pb.DROP_TOO_LARGE, f'{problem}. Run only "$@" in --test-command')
    return trial


def problem_of(run: TestRun) -> str:
    problem = run.verdict.reason or "no test passes"
    return f"{problem} ({run.missing})" if run.missing else problem


def _finished(run: TestRun) -> TestRun:
    if run.verdict.outcome in (execution.OUTCOME_INSTALL_FAIL, execution.OUTCOME_RESET_FAILED):
        raise _Dropped(pb.DROP_BROKEN, f"without the fix, {problem_of(run)}")
    if run.verdict.outcome not in _FINISHED:
        raise _Dropped(pb.DROP_HANGS, f"without the fix, the tests were {run.verdict.reason}")
    return run


def _varying(runs: list[TestRun]) -> set[str]:
    passed = [each.passed for each in runs]
    return set.union(*passed) - set.intersection(*passed)


def _no_target(
    rounds: int, flaky: set[str], fixed: set[str], after: TestRun
) -> tuple[pb.Drop.ValueType, str]:
    if rounds > 1:
        return pb.DROP_FLAKY, f"the results vary for {abridged(sorted(flaky), 3)}"
    if fixed:
        return pb.DROP_NO_TARGET, "the only tests that cannot run without the fix passed before it"
    hint = f" ({after.missing})" if after.missing else ""
    return pb.DROP_NO_TARGET, f"no test fails without the fix and passes with it{hint}"


def _without_tests(task: execution.Task) -> execution.Task:
    bare = execution.Task()
    bare.CopyFrom(task)
    bare.details[TEST_PATCH] = ""
    return bare
