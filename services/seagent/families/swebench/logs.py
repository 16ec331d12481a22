"""From a log's text to a verdict, whichever harness wrote it.

Whether it is resolved is always the official grader's word. This module finds the part of the log
to show it, and names the stage at which an unresolved instance went wrong.
"""

import json
import re
from collections.abc import Callable

from seagent.core.errors import InvalidInputError
from seagent.families.diagnosis import NO_NETWORK
from seagent.families.statuses import END, START
from seagent.families.swebench import classic, official
from seagent.families.swebench.layout import HARNESS_LOG
from seagent.v1 import execution_pb2 as pb

ERRORED_LINE = "\n>>>>> Tests Errored\n"
TIMEOUT_LINE = re.compile(r"\n(Timeout error|>{5} Tests Timed Out): \d+ seconds exceeded\.?\s*\Z")

# In a script's trace: a command, and its output up to the next command.
_STEP = re.compile(r"^\+ (.*)\n((?:(?!\+ ).*\n)*)", re.MULTILINE)
_INSTALLS = re.compile(r"\bpip install|\bsetup\.py (install|develop|build)")
_INSTALL_ERROR = re.compile(r"^(?:ERROR|error): (?!pip's dependency resolver)(.*)", re.MULTILINE)
_APPLY_ERROR = re.compile(r"^error: (.*(?:does not apply|already exists.*|No such file.*))", re.M)

Grader = Callable[[pb.Task, str], pb.Verdict]


def grade_output(task: pb.Task, output: bytes) -> pb.Verdict:
    """Judge an eval script's output, with its markers."""
    text = output.decode(errors="replace")
    verdict = official.grade(task, text)
    _name_the_stage(verdict, text)
    return verdict


def text_of(saved: bytes) -> str:
    return saved.decode(json.detect_encoding(saved[:4]), errors="replace")


def grade_saved(
    task: pb.Task, saved: bytes, name: str = "", grade: Grader | None = None
) -> pb.Verdict:
    """Judge a log file: with markers, from before there were any, or classic.

    Another family passes its own `grade`, for the tests' output.
    """
    grade = grade or _grade_text
    text = text_of(saved).replace("\r\n", "\n")
    if classic.is_classic(text):
        verdict = _grade_classic(task, text, grade)
    elif timed_out := TIMEOUT_LINE.search(text[-200:]):
        verdict = pb.Verdict(outcome=pb.OUTCOME_TEST_TIMEOUT, reason=timed_out[0].strip())
    elif START not in text and classic.APPLY_FAILED in text:
        verdict = pb.Verdict(outcome=pb.OUTCOME_NO_APPLY)
    elif name.lower().endswith(HARNESS_LOG):
        verdict = pb.Verdict(
            outcome=pb.OUTCOME_INFRA_ERROR, reason="the harness never ran the tests"
        )
    else:
        verdict = grade(task, text)
    verdict.grader_version = official.grader_version()
    return verdict


def with_parser(task: pb.Task) -> pb.Task:
    """Check that a task can judge a log. Classic rows name no parser, so they are given one."""
    task.log_parser = task.log_parser or official.conventional_parser(task)
    if not task.log_parser:
        raise InvalidInputError(f"the dataset has no log_parser for {task.instance_id}")
    if not (task.fail_to_pass or task.eval_script):  # any log would pass
        raise InvalidInputError(f"the dataset has no FAIL_TO_PASS for {task.instance_id}")
    return task


def as_official(log: str, outcome: pb.Outcome.ValueType, timeout_seconds: int) -> str:
    """Return the test_output.txt from which the official harness draws the same verdict."""
    output = classic.read_log(log)[1] or log if classic.is_classic(log) else log
    return with_ending(_marked(output), outcome, timeout_seconds)


def with_ending(text: str, outcome: pb.Outcome.ValueType, timeout_seconds: int) -> str:
    """Add what harnesses write below a log that was cut short."""
    if outcome == pb.OUTCOME_TEST_TIMEOUT:  # perhaps after the tests, which alone would pass
        timeout = f"Timeout error: {timeout_seconds} seconds exceeded."
        return text if TIMEOUT_LINE.search(text) else f"{text}\n>>>>> Tests Timed Out\n\n{timeout}"
    cut_short = outcome in (pb.OUTCOME_TEST_ERRORED, pb.OUTCOME_OUT_OF_MEMORY)
    return text + ERRORED_LINE if cut_short else text


def _marked(text: str) -> str:
    """Before 2025 there were no markers, and the whole log was parsed."""
    return text if START in text else f"{START}\n{text}\n{END}\n"


def _grade_classic(task: pb.Task, text: str, grade: Grader) -> pb.Verdict:
    outcome, output = classic.read_log(text)
    if outcome:
        return pb.Verdict(outcome=outcome)
    verdict = grade(task, output)
    # The old harness kept "errored" for its own failures. Tests that crashed had failed.
    if verdict.outcome == pb.OUTCOME_TEST_ERRORED:
        verdict.outcome = pb.OUTCOME_UNRESOLVED
    return verdict


def _grade_text(task: pb.Task, text: str) -> pb.Verdict:
    verdict = official.grade(task, _marked(text))
    _name_the_stage(verdict, text)
    return verdict


def _name_the_stage(verdict: pb.Verdict, text: str) -> None:
    """Eval scripts go on after an error, so the first thing to fail shows only in their trace."""
    if verdict.outcome == pb.OUTCOME_RESOLVED:
        return
    for command, said in _STEP.findall(text.partition(START)[0]):
        # Without a network every install fails, and the image's own copy is tested instead.
        offline = NO_NETWORK.search(said)
        if _INSTALLS.search(command) and not offline and (error := _INSTALL_ERROR.search(said)):
            reason = f"{command}: {error[1]}"
            verdict.outcome, verdict.reason = pb.OUTCOME_INSTALL_FAIL, reason[:500]
            return
        if command.startswith("git apply") and (error := _APPLY_ERROR.search(said)):
            reason = f"the instance's tests do not apply: {error[1]}"
            verdict.outcome, verdict.reason = pb.OUTCOME_RESET_FAILED, reason[:500]
            return
