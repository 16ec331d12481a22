"""A converted task's grader must agree with its verifier, and suit the oldest images."""

import ast
import runpy

import pytest

from seagent.families.registry import families, is_live
from seagent.families.statuses import END, START
from seagent.families.swebench import lean, official
from seagent.v1 import execution_pb2 as pb

PARSER_REGISTRY = lean.load("harness.log_parsers").PARSER_REGISTRY
# Those that read a log. A mined task's grader reads JUnit XML, and is tested with mining.
VERIFIERS = {n: f.verifier for n, f in families().items() if not is_live(n) and n != "mined"}
OUTPUTS = {
    "PASSED new\r\nPASSED old": True,
    "PASSED new\nSKIPPED old": True,
    "PASSED new\nPASSED old\nERROR old": False,
    "PASSED old": False,
    "": False,
}


@pytest.mark.parametrize("family", VERIFIERS)
def test_a_grader_agrees_with_its_verifier(family, tmp_path):
    task = pb.Task(log_parser="parse_log_pytest", fail_to_pass=["new"], pass_to_pass=["old"])
    for name, data in VERIFIERS[family].grader(task).items():
        (tmp_path / name).write_bytes(data)
        ast.parse(data, feature_version=(3, 6))
    is_resolved = runpy.run_path(tmp_path / "grader.py")["is_resolved"]
    report = pb.ExitReport(cause=pb.EXIT_CAUSE_EXITED)
    for output, expected in OUTPUTS.items():
        (tmp_path / "log").write_bytes(log := f"{START}\n{output}\n{END}\n".encode())
        verdict = VERIFIERS[family].verdict(pb.Execution(task=task), report, {"log": log})
        assert is_resolved(tmp_path / "log") == expected, output
        assert (verdict.outcome == pb.OUTCOME_RESOLVED) == expected, output


def test_every_parser_of_swebench_can_be_copied():
    for name in PARSER_REGISTRY:
        source, copied = official.grader(pb.Task(log_parser=name))["official.py"], {}
        exec(compile(ast.parse(source, feature_version=(3, 6)), name, "exec"), copied)
        assert copied["PARSER_REGISTRY"][name].__name__ == PARSER_REGISTRY[name].__name__
