"""The report of a mining run: a funnel from changes to tasks."""

from collections import Counter

from seagent.core.messages import enum_name
from seagent.core.words import plural
from seagent.reports.funnel import fate, funnel, in_order, tasks
from seagent.reports.terminal import print_line, print_table
from seagent.v1 import evaluation_pb2 as pb

NOUN = "candidate"
HAS_ARTIFACTS = True

_LISTED = 20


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
