"""The formats of the harness from before Docker: its .eval.log files, and its ten-key report."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from seagent.families.swebench.layout import file_name
from seagent.v1 import execution_pb2 as pb

APPLY_FAILED = ">>>>> Patch Apply Failed"
_APPLIED = ">>>>> Applied Patch"
_OUTPUT_FOLLOWS = ">>>>> Output of the eval script, from seagent\n"
_IS_CLASSIC = re.compile(r"^>>>>> (Applied Patch|Patch Apply Failed;) \(|Task Metadata:$", re.M)

# In the order in which the old harness looked for them. We write the first of each.
_MARKERS = {
    pb.OUTCOME_NO_APPLY: [f"{APPLY_FAILED}; (pred_try)", f"{APPLY_FAILED}; (pred"],
    pb.OUTCOME_INSTALL_FAIL: [">>>>> Init Failed", ">>>>> Init Timed Out"],
    pb.OUTCOME_RESET_FAILED: [">>>>> Reset Failed", f"{APPLY_FAILED}; (test)"],
    pb.OUTCOME_TEST_TIMEOUT: [">>>>> Tests Timed Out"],
    pb.OUTCOME_OUT_OF_MEMORY: [">>>>> Tests Errored: out of memory"],
    pb.OUTCOME_TEST_ERRORED: [">>>>> Tests Errored"],
}
# As then, `applied` means that the tests ran and were read.
_KEYS_OF = {
    pb.OUTCOME_INSTALL_FAIL: ["install_fail"],
    pb.OUTCOME_RESET_FAILED: ["reset_failed"],
    pb.OUTCOME_NO_APPLY: ["no_apply"],
    pb.OUTCOME_UNRESOLVED: ["applied"],
    pb.OUTCOME_TEST_ERRORED: ["test_errored"],
    pb.OUTCOME_OUT_OF_MEMORY: ["test_errored"],
    pb.OUTCOME_TEST_TIMEOUT: ["test_timeout"],
    pb.OUTCOME_RESOLVED: ["applied", "resolved"],
}
KEYS = (
    *("no_generation", "generated", "with_logs", "install_fail", "reset_failed"),
    *("no_apply", "applied", "test_errored", "test_timeout", "resolved"),
)


class Graded(NamedTuple):
    instance_id: str
    has_patch: bool
    outcome: pb.Outcome.ValueType  # unspecified where there is no log


def report(predictions: Iterable[Graded]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {key: [] for key in KEYS}
    for instance_id, has_patch, outcome in predictions:
        ran = ["with_logs", *_KEYS_OF[outcome]] if outcome in _KEYS_OF else []
        for key in ["generated", *ran] if has_patch else ["no_generation"]:
            lists[key].append(instance_id)
    return lists


def log_name(instance_id: str, model: str, suffix: str = "") -> str:
    parts = [instance_id, model, *filter(None, [suffix])]
    return ".".join(map(file_name, parts)) + ".eval.log"


def is_classic(text: str) -> bool:
    return bool(_IS_CLASSIC.search(text.partition(">>>>> Start Test Output")[0]))


def read_log(text: str) -> tuple[pb.Outcome.ValueType, str]:
    """Return the outcome that the harness marked, if it marked one, and the tests' output."""
    marks, ours, output = text.partition(_OUTPUT_FOLLOWS)  # in ours, output cannot pose as a mark
    for outcome, markers in _MARKERS.items():
        if any(marker in marks for marker in markers):
            return outcome, ""
    if f"{_APPLIED} (pred)" not in marks or f"{_APPLIED} (test)" not in marks:
        return pb.OUTCOME_TEST_ERRORED, ""  # the harness was stopped
    return pb.OUTCOME_UNSPECIFIED, output if ours else marks.rpartition(f"{_APPLIED} (pred)")[2]


def write_log(instance_id: str, model: str, outcome: pb.Outcome.ValueType, output: str) -> str:
    """Return a log that we and the old harness's own report both read as this outcome."""
    lines = ["Task Metadata:", f"\t- Instance ID: {instance_id}", f"\t- Evaluation Model: {model}"]
    lines = [line.replace(">>>>>", "") for line in lines]
    if outcome != pb.OUTCOME_NO_APPLY:
        lines += [f"{_APPLIED} ({patch})" for patch in ("pred_try", "pred", "test")]
    passed = (
        ">>>>> All Tests Passed" if outcome == pb.OUTCOME_RESOLVED else ">>>>> Some Tests Failed"
    )
    lines.append(_MARKERS.get(outcome, [passed])[0])
    return "\n".join([*lines, _OUTPUT_FOLLOWS]) + output
