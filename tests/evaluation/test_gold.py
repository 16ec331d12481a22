import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.evaluation.gold import changed_functions
from seagent.formats.hunks import apply_hunks, read_hunks

SOURCE = """import os


class Cart:
    limit = 3

    @property
    def total(self):
        def inner():
            return 1
        return inner()

    def clear(self):
        pass
"""


def diff(old, new, context=3):
    lines = difflib.unified_diff(
        old.splitlines(True), new.splitlines(True), "a/x.py", "b/x.py", n=context
    )
    return "".join(lines).encode()


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("return 1", "return 2", ["Cart.total"]),
        ("@property", "@cached_property", ["Cart.total"]),
        ("        pass\n", "        pass\n        self.done()\n", ["Cart.clear"]),
        ("    def clear(self):\n        pass\n", "", ["Cart.clear"]),
        ("        pass\n", "        pass\n\n    def added(self):\n        pass\n", []),
        ("limit = 3", "limit = 4", []),
        ("import os", "import re", []),
    ],
)
@pytest.mark.parametrize("lead", ["", "# moved down\n" * 9])
def test_gold_is_the_existing_functions_that_change(old, new, names, lead):
    hunks = read_hunks(diff(SOURCE, SOURCE.replace(old, new)).replace(b"\n", b"\r\n"))
    found = changed_functions({"x.py": (lead + SOURCE).encode()}, hunks)
    assert found == [("x.py", name) for name in names]


def test_a_patch_that_does_not_fit_has_no_gold_functions():
    hunks = read_hunks(diff(SOURCE, SOURCE.replace("return 1", "return 2")))
    assert changed_functions({"x.py": SOURCE.replace("return 1", "return 3").encode()}, hunks) == []


def test_new_files_are_no_gold_and_quoted_names_are_read():
    patch = b'--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n--- "a/\\303\\244 b"\t\n+++ /dev/null\n'
    assert list(read_hunks(patch)) == ["ä b"]


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- a/c\n", "@@ -1 +1 @@\n"])).map("".join)


@given(TEXTS, TEXTS, st.integers(0, 3))
def test_any_diff_applies(old, new, context):
    hunks = read_hunks(diff(old, new, context))
    assert set(hunks) <= {"x.py"}
    assert apply_hunks(old.encode(), hunks.get("x.py", [])) == new.encode()
