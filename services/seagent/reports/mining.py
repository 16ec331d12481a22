"""The report of a mining run: a funnel from changes to tasks."""

from collections import Counter

from seagent.core.messages import enum_name, enum_names
from seagent.core.words import plural
from seagent.reports import scores
from seagent.reports.terminal import print_line, print_table
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.mining_pb2 import Drop

NOUN = "candidate"
HAS_ARTIFACTS = True

_LISTED = 20
_MEANINGS = {
    "not_candidate": "do not touch both source and tests",
    "revert": "undo an earlier change",
    "reverted": "were undone later",
    "too_large": "are too large",
    "duplicate": "repeat an earlier fix",
    "no_environment": "have no metadata to build an image from",
    "broken": "have no passing tests even with the fix",
    "hangs": "have tests that never end without the fix",
    "no_target": "make no test pass",
    "flaky": "make only flaky tests pass",
    "infra_error": "met a fault, and are tried again next time",
    "pending": "are not done yet",
}


def fate(result: pb.Result) -> str:
    drop = result.finding.drop
    return scores.outcome(result.verdict) or (enum_name(Drop, drop) if drop else "task")


def in_order(results: list[pb.Result]) -> list[pb.Result]:
    return sorted(results, key=lambda result: result.finding.commit_time.seconds)


def tasks(results: list[pb.Result]) -> list[pb.Result]:
    return [result for result in in_order(results) if fate(result) == "task"]


def funnel(run: pb.Run, results: list[pb.Result]) -> list[tuple[str, int, int, str]]:
    """Return each step with how many changes it took out, how many it left, and its meaning."""
    left, taken = run.provenance.dataset_size, Counter(map(fate, results))
    taken["not_candidate"], taken["pending"] = (
        left - run.counts.total,
        run.counts.total - len(results),
    )
    steps = []
    for name in ("not_candidate", *enum_names(Drop), "infra_error", "pending"):
        left -= taken[name]
        steps.append((name, taken[name], left, _MEANINGS[name]))
    return steps


def headline(run: pb.Run, results: list[pb.Result]) -> str:
    found, changes = (
        plural(len(tasks(results)), "task"),
        plural(run.provenance.dataset_size, "change"),
    )
    return f"{found} from {plural(run.counts.total, NOUN)} among {changes}"


def detail(result: pb.Result) -> str:
    if fate(result) != "task":
        return result.verdict.reason
    finding = result.finding
    counts = f"{finding.fail_to_pass:,} to fix, {finding.pass_to_pass:,} to keep passing"
    flaky = f"{finding.flaky:,} flaky" if finding.flaky else ""
    return ", ".join(filter(None, [counts, flaky, *finding.flags]))


def print_summary(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    state = "" if run.state == pb.RUN_STATE_COMPLETE else f" ({enum_name(pb.RunState, run.state)})"
    print_line(f"{headline(run, results)}{state}", "bold")
    if run.error:
        print_line(run.error, "red")
    print()
    steps = [[n, f"{out:,}", f"{left:,}", why] for n, out, left, why in funnel(run, results) if out]
    if steps:
        print_table(["STEP", "DROPPED", "LEFT", "THOSE DROPPED"], steps)
    found = [result.finding for result in tasks(results)]
    for label, counts in {
        "Instructions from": Counter(each.instruction_source for each in found),
        "Flagged": Counter(flag for each in found for flag in each.flags),
    }.items():
        if counts:
            print_line(f"{label}: {', '.join(f'{n:,} {name}' for name, n in counts.most_common())}")
    shown = [r for r in in_order(results) if everything or fate(r) != "task" or r.finding.flags]
    rows = [[r.instance_id, fate(r), r.finding.subject[:50], detail(r)] for r in shown]
    if rows:
        print()
        print_table(
            ["CANDIDATE", "RESULT", "SUBJECT", "WHY"], rows if everything else rows[:_LISTED]
        )
    if not everything and len(rows) > _LISTED:
        print_line(f"and {len(rows) - _LISTED:,} more: seagent report {run.run_id} --all")
