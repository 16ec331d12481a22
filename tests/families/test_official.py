import subprocess
import sys

import pytest

from seagent.core.errors import InvalidInputError
from seagent.families.swebench import official
from seagent.v1 import execution_pb2 as pb
from tests.support.tasks import script

TASK = pb.Task(
    instance_id="a",
    eval_script=script(),
    log_parser="parse_log_pytest",
    fail_to_pass=["new"],
    pass_to_pass=["old"],
)


def log(output, exit_code=0):
    return (
        b"+ : '>>>>> Start Test Output'\n%b\n+ : '>>>>> End Test Output'\n"
        b">>>>> Test Exit Code: %d\n" % (output, exit_code)
    ).decode(errors="replace")


def test_a_stray_byte_does_not_change_the_verdict():
    verdict = official.grade(TASK, log(b"\xff\xfe\nPASSED new\nPASSED old"))
    assert verdict == pb.Verdict(outcome=pb.OUTCOME_RESOLVED)


def test_failed_and_missing_tests_are_told_apart():
    verdict = official.grade(TASK, log(b"FAILED new", 1))
    assert verdict.outcome == pb.OUTCOME_UNRESOLVED
    assert (verdict.failed_tests, verdict.missing_tests) == (["new"], ["old"])


def test_printed_passes_do_not_outweigh_the_exit_code():
    assert "Test Exit Code" in official.eval_script(TASK)
    assert (
        official.grade(TASK, log(b"PASSED new\nPASSED old", 1)).outcome == pb.OUTCOME_TEST_ERRORED
    )


def test_what_the_log_hints_at_is_only_a_suspicion():
    verdict = official.grade(TASK, log(b"Could not resolve host\nFAILED new\nPASSED old", 1))
    assert (verdict.outcome, verdict.suspicion) == (pb.OUTCOME_UNRESOLVED, "network_unreachable")


def test_an_unknown_parser_is_refused():
    with pytest.raises(InvalidInputError, match="no log_parser 'mine'"):
        official.eval_script(pb.Task(log_parser="mine"))


def test_grading_imports_neither_the_swebench_package_nor_its_heavy_libraries():
    program = """
import sys
from seagent.families.swebench import official
task = official.Task(log_parser="parse_log_pytest", fail_to_pass=["a"], eval_script="true")
log = ">>>>> Start Test Output\\nPASSED a\\n>>>>> End Test Output"
print(official.Outcome.Name(official.grade(task, log).outcome))
print(*sys.modules.keys() & {"swebench", "datasets", "modal", "pandas", "docker"})
"""
    said = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert said.split() == ["OUTCOME_RESOLVED"]
