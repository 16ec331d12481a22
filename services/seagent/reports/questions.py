"""The report of a run of questions: its rates, and what is wrong with each answer."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rich.text import Text

from seagent.core.messages import enum_name
from seagent.core.words import plural
from seagent.reports.documents.questions import RATES, summary
from seagent.reports.scores import attempt_number, notes, worded
from seagent.reports.terminal import out, print_line, printable
from seagent.stats.answers import failed_judgements, hallucinations, missing_facts, passes, turn_id
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import questions_pb2 as questions

NOUN = "case"
HAS_ARTIFACTS = False


def problems(result: pb.Result, turn: questions.Turn) -> Iterator[str]:
    if not turn.HasField("answer"):
        yield f"no answer: {result.verdict.reason}"
        return
    if turn.judgement not in (questions.JUDGEMENT_UNSPECIFIED, questions.JUDGEMENT_CORRECT):
        judged = enum_name(questions.Judgement, turn.judgement).replace(
            "failed", "judgement failed"
        )
        yield f"{judged}: {' '.join(turn.judge_reason.split())}"
    if missing := missing_facts(turn):
        yield f"missing: {', '.join(missing)}"
    if invented := hallucinations(turn):
        yield f"invented: {', '.join(invented)}"
    if turn.HasField("completion") and not turn.completion.exact:
        broken = turn.completion.HasField("parses") and not turn.completion.parses
        yield f"edit similarity {turn.completion.similarity:.2f}" + ", does not parse" * broken


def turns_of(
    run: pb.Run, results: list[pb.Result]
) -> Iterator[tuple[str, pb.Result, questions.Turn]]:
    for result in sorted(results, key=lambda result: (result.instance_id, result.sample)):
        for number, turn in enumerate(result.transcript.turns):
            yield turn_id(result, number) + attempt_number(run, result), result, turn


def print_summary(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    """Print every turn, whatever `everything` says, and then the rates."""
    found = summary(run, results)
    failed = Counter(r.verdict.reason for r in results if r.verdict.outcome)
    if failed:
        said = f"{plural(failed.total(), 'infrastructure error')}, such as: {next(iter(failed))}"
        print_line(said, "bold red")
    if count := failed_judgements(results):
        out.print(f"{plural(count, 'failed judgement')}, counted as not correct.", style="bold red")
    if failed or count:
        out.print(f"To try them again, add --run-id {run.run_id} to the same command.")
    for name, result, turn in turns_of(run, results) if run.provenance.assistant else ():
        mark = Text("PASS", "green") if passes(turn) else Text("FAIL", "red")
        out.print(mark, printable(name), soft_wrap=True)
        for problem in problems(result, turn):
            print_line(f"     {problem}", "yellow")
    size = f"{plural(len(results), 'case')}, {plural(found['turns'], 'turn')}"
    if run.state != pb.RUN_STATE_COMPLETE:
        size += f" so far: {enum_name(pb.RunState, run.state)}"
    out.print(f"\nRun {run.run_id}: {size}", style="bold")
    for line in _summary_lines(found, count):
        print_line(line)
    for line, style in notes(run, results):
        print_line(line, style)


def _summary_lines(found: dict[str, Any], failed: int) -> Iterator[str]:
    for name, (title, *_) in RATES.items():
        if each := found[name]:
            yield f"{title}: {worded(each)}"
    if found["correct"]:
        counts = found["judgements"] | {"failed": failed}
        if unanswered := found["judgements"]["failed"] - failed:
            counts["not answered"] = unanswered
        yield "Judgements: " + ", ".join(f"{n:,} {name}" for name, n in counts.items())
    if found["hallucinations"] is not None:
        yield f"Invented names: {found['hallucinations']:,}"
    if alike := found["edit_similarity"]:
        low, high = alike["interval"]
        yield f"Edit similarity: {alike['mean']:.2f} (95% interval {low:.2f} to {high:.2f})"
