import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.families.swebench import classic, logs
from seagent.families.swebench.layout import file_name, instance_of
from seagent.v1 import execution_pb2 as pb

TASK = pb.Task(instance_id="a", log_parser="parse_log_pytest", fail_to_pass=["new"])
MARKED = f"+ : '{logs.START}'\n%s\n+ : '{logs.END}'\n"
FAILED = MARKED % "FAILED new"
OLD = "Task Metadata:\n>>>>> Applied Patch (pred_try)\n>>>>> Applied Patch (pred)\n"
TESTS_IN = ">>>>> Applied Patch (test)\n"
INSTALL = "+ python -m pip install -e .\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("log", "outcome"),
    [
        (MARKED % "PASSED new", "RESOLVED"),
        ("PASSED new\n", "RESOLVED"),
        ("FAILED new\n", "UNRESOLVED"),
        ("", "TEST_ERRORED"),
        (f"+ : '{logs.START}'\nPASSED new\n", "TEST_ERRORED"),
        ("PASSED new\n\nTimeout error: 1800 seconds exceeded.", "TEST_TIMEOUT"),
        ("INFO - >>>>> Patch Apply Failed:\nno\n", "NO_APPLY"),
        (f"{INSTALL}error: metadata-generation-failed\n{FAILED}", "INSTALL_FAIL"),
        (f"{INSTALL}error: failed\n{MARKED % 'PASSED new'}", "RESOLVED"),
        (f"{INSTALL}ERROR: pip's dependency resolver does not\n{FAILED}", "UNRESOLVED"),
        (f"{INSTALL}Network is unreachable\nERROR: no version\n{FAILED}", "UNRESOLVED"),
        (f"+ git apply -v -\nerror: t.py: patch does not apply\n{FAILED}", "RESET_FAILED"),
        (f"{OLD}{TESTS_IN}PASSED new\n", "RESOLVED"),
        (f"PASSED new\n{OLD}{TESTS_IN}a crash\n", "UNRESOLVED"),
        (f"{OLD}PASSED new\n", "TEST_ERRORED"),
        (f"{OLD}>>>>> Patch Apply Failed; (test)\n", "RESET_FAILED"),
        (f"{OLD}>>>>> Init Failed\n", "INSTALL_FAIL"),
        (f"{OLD}{TESTS_IN}PASSED new\n>>>>> Tests Timed Out after 900 seconds\n", "TEST_TIMEOUT"),
        (">>>>> Patch Apply Failed; (pred_try)\n", "NO_APPLY"),
    ],
)
def test_saved_logs(log, outcome, encoding):
    for text in (log, log.replace("\n", "\r\n")):
        verdict = logs.grade_saved(TASK, text.encode(encoding))
        assert pb.Outcome.Name(verdict.outcome) == f"OUTCOME_{outcome}"


@given(
    outcome=st.sampled_from(sorted(set(pb.Outcome.values()) - {0, 3, 10})),
    noise=st.lists(st.sampled_from([">>>>> Init Failed", ">>>>> Applied Patch (pred)", "x", ""])),
    model=st.sampled_from(["m", ">>>>> Reset Failed"]),
)
def test_our_classic_logs_read_as_they_were_written(outcome, noise, model):
    status = "PASSED" if outcome == pb.OUTCOME_RESOLVED else "FAILED"
    log = classic.write_log("a", model, outcome, MARKED % "\n".join([f"{status} new", *noise]))
    assert logs.grade_saved(TASK, log.encode()).outcome == outcome


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(pb.Outcome.values()))))
def test_the_classic_report_adds_up(predictions):
    report = classic.report(classic.Graded(str(n), *each) for n, each in enumerate(predictions))
    assert len(report["no_generation"]) + len(report["generated"]) == len(predictions)
    nested = [set(report[key]) for key in ("generated", "with_logs", "applied", "resolved")]
    assert nested[0] >= nested[1] >= nested[2] >= nested[3]


@given(st.text() | st.text("./\\"))
def test_a_name_stays_one_component(text):
    name = file_name(text)
    assert name.strip(".")
    assert not set(name) & set("/\\\0")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("x/o__three.js-1/test_output.txt", "o__three.js-1"),
        ("o__three.js-1.gpt-4.1.eval.log", "o__three.js-1"),
        ("a/a-10.log", "a-10"),
        ("a-100.log", None),
    ],
)
def test_a_log_is_known_by_its_name(path, expected):
    assert instance_of(path, {"o__three.js-1", "a", "a-10"}) == expected


def test_a_classic_row_gets_its_projects_parser():
    task = pb.Task(instance_id="scikit-learn__scikit-learn-1", fail_to_pass=["t"])
    assert logs.with_parser(task).log_parser == "parse_log_scikit"
