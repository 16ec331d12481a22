"""Shows a run as it goes: a bar on a terminal, and plain lines anywhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress

from seagent.core.words import plural
from seagent.reports.kinds import kind_of
from seagent.reports.terminal import err
from seagent.v1 import evaluation_pb2 as pb

_LINES = 20  # about how many are printed where there is no terminal


@contextmanager
def progress_bar() -> Iterator[Callable[[pb.Run], None]]:
    """Yield a function that shows a run's progress. Its first call prints the run's id."""
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=err,
        transient=True,
        refresh_per_second=2,
        disable=not err.is_terminal,
    )
    task, printed = bar.add_task("", total=None), None

    def show(run: pb.Run) -> None:
        nonlocal printed
        counts = run.counts
        ends = sorted([*counts.outcomes.items(), *counts.findings.items()])
        tally = ", ".join(f"{n} {name}" for name, n in ends)
        bar.update(task, total=counts.total, completed=counts.done, description=tally)
        if printed is None:
            printed, done = counts.done, f", {counts.done:,} already done" * bool(counts.done)
            err.print(f"Run {run.run_id}: {plural(counts.total, kind_of(run).NOUN)}{done}")
        elif bar.disable and (counts.done - printed) * _LINES >= counts.total:
            printed = counts.done
            err.print(f"{counts.done}/{counts.total} {tally}".strip())

    with bar:
        yield show
