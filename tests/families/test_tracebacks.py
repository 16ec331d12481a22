import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.families.tracebacks import Tracebacks

UNITTEST = """
import unittest
class One(unittest.TestCase):
    def test_same(self): raise KeyError("one")
    def test_described(self):
        "It has a docstring."
        try: 1 / 0
        except Exception: raise ValueError("the later one")
    def test_parts(self):
        with self.subTest(n=1): self.assertEqual(1, 2)
    def test_fine(self): pass
class Two(unittest.TestCase):
    def test_same(self): raise KeyError("two")
class Three(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no set-up")
    def test_never(self): pass
"""
PYTEST = """
import pytest
def test_same(): raise KeyError(__name__)
@pytest.mark.parametrize("text", ["a b"])
def test_cut(text): assert not text
class TestIt:
    def test_set_up(self, absent): pass
def test_prints():
    print("E   Misleading: output")
    raise OSError("its own")
"""


def errors_in(log, tests):
    tracebacks = Tracebacks(log)
    found = {test: tracebacks.own(test) or tracebacks.shared(test) for test in tests}
    assert all(log[each.start - 1 : each.start] == b"\n" for each in found.values() if each)
    return {test: each and tracebacks.error(each) for test, each in found.items()}


def output_of(folder, files, *arguments):
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_unittest(tmp_path, ending):
    log = output_of(tmp_path, {"a.py": UNITTEST, "b.py": "import gone"}, "unittest", "-v", "a", "b")
    expected = {
        "test_same (a.One.test_same)": "KeyError: 'one'",
        "test_same (a.Two.test_same)": "KeyError: 'two'",
        "a.Two::test_same": "KeyError: 'two'",
        "It has a docstring.": "ValueError: the later one",
        "test_parts (a.One.test_parts)": "AssertionError: 1 != 2",
        "test_never (a.Three.test_never)": "OSError: no set-up",
        "test_any (b.Any)": "ModuleNotFoundError: No module named 'gone'",
        "test_fine (a.One.test_fine)": None,
    }
    assert errors_in(log.replace(b"\n", ending), expected) == expected


@pytest.mark.parametrize("colour", ["yes", "no"])
def test_pytest(tmp_path, colour, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    files = {"test_a.py": PYTEST, "test_b.py": PYTEST, "test_c.py": "import gone"}
    options = "-rA", f"--color={colour}", "--continue-on-collection-errors"
    expected = {
        "test_a.py::test_same": "KeyError: 'test_a'",
        "test_b.py::test_same": "KeyError: 'test_b'",
        "test_a.py::test_cut[a": "AssertionError: assert not 'a b'",
        "test_a.py::TestIt::test_set_up": "fixture 'absent' not found",
        "test_a.py::test_prints": "OSError: its own",
        "test_c.py::test_any": "ModuleNotFoundError: No module named 'gone'",
        "test_a.py::test_unknown": None,
        "test_elsewhere.py::test_prints": None,
    }
    log = output_of(tmp_path, files, "pytest", *options)
    assert errors_in(log, expected) == expected
    assert len(Tracebacks(log).reported(100)) == 9


@pytest.mark.parametrize(
    ("test", "log", "error"),
    [
        ("test_a", '____ x/test_b.py:test_a ____\n  File "b", line 1\n    c\nOdd: d', "Odd: d"),
        ("a.py::test_b", "FAILED a.py::test_b - KeyError: 1", "KeyError: 1"),
        (
            "TestA/b",
            "    --- FAIL: TestA/b (0.00s)\n        a_test.go:7: got 1",
            "a_test.go:7: got 1",
        ),
        ("a::b", "---- a::b stdout ----\nthread 'a::b' panicked", "thread 'a::b' panicked"),
        ("list adds", "  \u25cf list \u203a adds\n\n    TypeError: no add", "TypeError: no add"),
    ],
)
def test_other_runners(test, log, error):
    assert errors_in(f"Running\n{log}\n".encode(), [test]) == {test: error}


def test_a_namesakes_traceback_is_taken_only_for_a_test_that_is_known_to_have_failed():
    tracebacks = Tracebacks(b"\n___ test_x ___\nE   KeyError: 1\n\nbase.py:3: KeyError\n")
    assert tracebacks.own("a.py::test_x") is None
    assert tracebacks.own("a.py::test_x", has_failed=True).start == 1


def test_logged_errors_do_not_crowd_out_a_traceback():
    log = b"ERROR: cannot connect\nERROR in a thread\n" * 60_000 + b"FAIL: test_a (b.C)\n"
    assert Tracebacks(log).own("test_a (b.C)")


def test_a_crash_leads_to_the_start_of_its_traceback(tmp_path):
    log = b"Running\n" + output_of(tmp_path, {"a.py": "import gone"}, "a") + b"Cleaning up\n"
    tracebacks = Tracebacks(log)
    assert tracebacks.error(crash := tracebacks.last()).startswith("ModuleNotFoundError")
    assert log[crash.start :].startswith(b"Traceback")
    assert Tracebacks(b"All is well\n").last() is None


PIECES = [
    "\n",
    "\r",
    " ",
    "___",
    "E  ",
    "a",
    "a.py::a",
    "ERROR: a (a)",
    "FAILED ",
    '  File "',
    "\x1b[1m",
]


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_log_gives_places_inside_it(pieces):
    tracebacks = Tracebacks(log := "".join(pieces).encode())
    found = [*tracebacks.reported(9), tracebacks.last(), *map(tracebacks.own, PIECES)]
    for each in filter(None, found):
        assert 0 <= each.start <= each.end <= len(log)
        assert "\n" not in tracebacks.error(each)
