"""docs/limits.md and the benchmark that tries its rows stay in step."""

import subprocess
import sys

from benchmarks.limits import runner, trials
from tests.support.commands import ROOT


def test_every_row_has_a_trial_and_every_trial_a_row():
    assert set(runner.documented()) == set(trials.TRIALS) >= set(trials.NEEDS)


def test_a_trial_runs_and_is_reported():
    command = [sys.executable, "-m", "benchmarks.limits", "An issue"]
    said = subprocess.check_output(command, cwd=ROOT, text=True)
    assert "| An issue | 1 MiB | Refused: " in said


def test_a_crash_or_another_outcome_is_a_failure():
    assert runner.is_as_documented("Refused: over 1 MiB", "Refused", "1 MiB")
    for said in ("over 1 MiB", "Refused: it is empty", "Refused: Traceback: 1 MiB"):
        assert not runner.is_as_documented(said, "Refused", "1 MiB")
