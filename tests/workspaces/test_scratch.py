import pytest

from seagent.workspaces.scratch import without_scratch
from tests.support.repos import new_file_patch

EDIT = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+import helper\n"


@pytest.mark.parametrize(
    ("path", "is_kept"),
    [
        ("pkg/new.py", True),
        ("pkg/reprocess.py", True),
        ("tests/test_new.py", True),
        ("helper.py", True),
        ("flags.go", True),
        ("src/scratch_buffer.c", True),
        ("check.py", False),
        ("test_fix.py", False),
        ("pkg/repro.py", False),
        ("pkg/a.py.orig", False),
        ("pkg/__pycache__/a.txt", False),
    ],
)
def test_new_files_beside_an_edit(path, is_kept):
    new = new_file_patch(path, "diff --git a/x b/x")
    expected = ((EDIT + new).encode(), []) if is_kept else (EDIT.encode(), [path])
    assert without_scratch((EDIT + new).encode()) == expected


def test_a_new_file_may_be_the_whole_fix():
    assert without_scratch(new_file_patch("LICENSE", "x").encode())[1] == []
