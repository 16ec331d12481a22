import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.families import statuses
from seagent.families.statuses import PARSERS, shortfall, statuses_in

PASSED, FAILED = "PASSED", "FAILED"


@pytest.mark.parametrize(
    ("parser", "log", "expected"),
    [
        ("parse_log_pytest", "PASSED a[x y]\rFAILED b - no\nPASSED", {"a[x": PASSED, "b": FAILED}),
        (
            "parse_log_pytest_options",
            "PASSED a[/tmp/x]\nPASSED b[//x]",
            {"a[/x]": PASSED, "b[//x]": PASSED},
        ),
        ("parse_log_pytest_v2", "\x1b[32mPASSED\x1b[0m a\nb FAILED", {"a": PASSED, "b": FAILED}),
        ("parse_log_pytest_pydantic", "a PASSED\nFAILED [ 1%] b", {"a": PASSED, "b": FAILED}),
        ("pytest_verbose", "a PASSED [ 1%]\nb  XFAIL (why)\nFAILED a", {"a": PASSED, "b": "XFAIL"}),
        ("pytest_xdist", "[gw11] PASSED a\nPASSED b", {"a": PASSED}),
        ("pytest_summary", "PASSED a\nFAILED a - no", {"a": FAILED}),
        ("pytest_last_word", "[gw0] PASSED a\nFAILED b", {"a": PASSED, "b": FAILED}),
        ("unittest", "a (m.C) ... ok\nb (m.C) ... FAIL", {"a (m.C)": PASSED, "b (m.C)": FAILED}),
        (
            "unittest_with_logging",
            "a (m.C) ... ok\nb (m.C) ... skipped 'why'\nc (m.C) ... noise\nFAIL: c (m.C)",
            {"a (m.C)": PASSED, "b (m.C)": "SKIPPED", "c (m.C)": FAILED},
        ),
        (
            "output_json",
            '{"tests": [{"name": "a", "status": "PASSED"}, {"name": "a", "status": "FAILED"},'
            ' {"name": "b", "status": "XFAIL"}]}',
            {"a": PASSED, "b": FAILED},
        ),
        ("output_json", '{"tests": [1]}', {}),
    ],
)
def test_a_parser_names_tests_as_its_dataset_does(parser, log, expected):
    assert statuses_in(log, parser) == expected
    noise = "PASSED z\nz PASSED\n"
    assert (
        statuses_in(f"{noise}{statuses.START}\n{log}\n{statuses.END}\n{noise}", parser) == expected
    )


WORDS = [PASSED, FAILED, "ERROR:", "ok", "a", " ", " ... ", " - ", "[", "/", "]", "\n", "{", '"']


@given(st.lists(st.sampled_from(WORDS)).map("".join))
def test_no_parser_chokes_or_invents_a_pass(log):
    for parser in PARSERS:
        assert PASSED not in statuses_in(log, parser).values() or PASSED in log or "ok" in log


def test_only_a_failure_an_error_or_an_absence_falls_short():
    found = {status: status for status in (PASSED, FAILED, "ERROR", "XFAIL", "SKIPPED")}
    assert shortfall(found, [*found, "absent"]) == ([FAILED, "ERROR"], ["absent"])


def test_the_module_needs_only_the_standard_library():
    assert (
        subprocess.run([sys.executable, "-I", "-S", statuses.__file__], check=False).returncode == 0
    )
