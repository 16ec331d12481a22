import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from seagent.solvers.diffs import unified_diff
from seagent.solvers.drafts import Draft
from seagent.solvers.edits import EditError, replaced_text
from seagent.solvers.replies import Edit, read_reply
from seagent.solvers.tree import as_shown, split_lines, to_bytes
from tests.support.repos import Repo
from tests.support.servers import edit

BLOCK = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n"
PIECES = ["a", "b", "\n", "\r\n", "\x0c", "-- ", "++ ", "\\", "@@", " ", "\udce9", "\u2028"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
ENDS = st.sampled_from(["\n", "\r\n", ""])
LINES = st.lists(st.text("ab `#<=>", max_size=5), max_size=4)


def apply_edits(edits, texts, paths):
    draft = Draft(paths)
    return draft.files, draft.apply(edits, texts)


def edited(text, search, replace):
    files, problems = apply_edits([Edit("f", search, replace)], {"f": text}, {"f"})
    return problems[0] if problems else files["f"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Why.\n\nsrc/a.py\n{BLOCK}",
        f"Why.\n\n```python\nsrc/a.py\n{BLOCK}```\n",
        f"Why.\n\n**`src/a.py`**:\n\n```python\n{BLOCK}```\n",
        f"Why.\n### File: ./src/a.py\n{BLOCK}".replace("\n", "\r\n"),
    ],
)
def test_edits_are_found_however_they_are_dressed(reply):
    proposal = read_reply(reply)
    assert (proposal.explanation, proposal.problems) == ("Why.", [])
    assert proposal.edits == [Edit("src/a.py", ["old"], ["new"])]


@given(st.lists(st.tuples(st.sampled_from(["a.py", "b c/d.txt", "Makefile"]), LINES, LINES)))
def test_edits_survive_being_written_and_read(edits):
    reply = "".join(
        edit(path, *("".join(f"{line}\n" for line in lines) for lines in halves))
        for path, *halves in edits
    )
    assert read_reply(reply).edits == [Edit(*fields) for fields in edits]


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("Only words.", "holds no edit"),
        (BLOCK, "no file path"),
        ("a.py\n<<<<<<< SEARCH\nold\n=======\n", "no >>>>>>> REPLACE"),
        ("a.py\n<<<<<<< SEARCH\nold\n>>>>>>> REPLACE", "exactly one ======="),
    ],
)
def test_a_malformed_reply_gets_a_reason(reply, problem):
    assert problem in read_reply(reply).problems[0]


@pytest.mark.parametrize(
    ("text", "search", "replace", "expected"),
    [
        ("a\r\nb\r\n", ["a"], ["x", "y"], "x\r\ny\r\nb\r\n"),
        ("a\r\nb", ["b"], ["b", "c"], "a\r\nb\r\nc"),
        ("\ufeffa\n", ["a"], ["x"], "\ufeffx\n"),
        ("# \udce9\na\n", ["# \ufffd", "a"], ["# \ufffd", "x"], "# \udce9\nx\n"),
        ("a\nb\n", ["a"], [], "b\n"),
    ],
)
def test_other_bytes_stay_as_they_were(text, search, replace, expected):
    assert edited(text, search, replace) == expected


@pytest.mark.parametrize(
    ("text", "search", "replace", "expected"),
    [
        (
            "    if a:\n        b\n",
            ["if a:", "    b"],
            ["if c:", "    d", "e"],
            "    if c:\n        d\n    e\n",
        ),
        ("a\n", ["    a"], ["    if x:", "        a"], "if x:\n    a\n"),
        ("\tif a:\n\t\tb\n", ["  if a:", "    b"], ["  if a:", "    c"], "\tif a:\n\t\tc\n"),
        ("a\n  a\n", ["  a"], ["  b"], "a\n  b\n"),
    ],
)
def test_wrong_indentation_is_put_right(text, search, replace, expected):
    assert edited(text, search, replace) == expected


@pytest.mark.parametrize(
    ("text", "search", "replace", "expected"),
    [
        ("f(a, b)\n", "a, ", "", "f(b)\n"),
        ("\ufeffx = 1\r\ny = 2\nz", "1\ny", "3\nw\ny", "\ufeffx = 3\r\nw\r\ny = 2\nz"),
        ("\udce9 = f(1) # \udce8\r\n", "(1)", "(2)", "\udce9 = f(2) # \udce8\r\n"),
        ("f(\udce9, \udce8)\n", "f(\ufffd, \ufffd)", "g(\ufffd, \ufffd)", "g(\udce9, \udce8)\n"),
        ("f(a,\n  b)\n", ",\n", ",", "f(a,  b)\n"),
        ("ab\n", "b\n", "c\n", "ac\n"),
        ("a\nab\n", "a", "c", "c\nab\n"),  # a whole line beats a fragment
        ("  a\nb\n", "a", "", "b\n"),
        ("\ta\n", "a", "b\n\tc", "\tb\n\tc\n"),
        ("\ta\n", "a", "b\nc", "\tb\n\tc\n"),
        ("\ta\n", "a", "\tb", "\tb\n"),
        ("\tif a:\n\t\tb\n", "if a:\n\t\tb", "if c:\n\t\td\n\te", "\tif c:\n\t\td\n\te\n"),
    ],
)
def test_any_unique_text_is_replaced(text, search, replace, expected):
    assert replaced_text("f", text, search, replace) == expected


@given(TEXTS, TEXTS, st.text("ab ", max_size=3))
def test_the_bytes_around_a_fragment_stay_as_they_were(before, after, new):
    assert replaced_text("f", f"{before}xy{after}", "x", new) == f"{before}{new}y{after}"


def test_several_matches_are_given_by_line():
    with pytest.raises(EditError, match="3 places, at lines 1, 1, 3"):
        replaced_text("f", "aaa\nb\n(aa)\n", "aa", "c")


def test_indentation_is_not_guessed():
    text, moved = "def f():\n    x = 1\n", Edit("f.py", ["x = 1"], ["x = 2", "    y = 3"])
    assert "wrong indentation" in apply_edits([moved], {"f.py": text}, {"f.py"})[1][0]
    assert edited(text, ["x = 1"], ["    x = 2"]) == "def f():\n    x = 2\n"
    assert "matches 2 places" in edited("  a\n    a\n", ["a"], ["b"])
    assert "wrong indentation" in edited("  if a:\n    b\n", ["if a:", "b"], ["if a:", "c"])


def test_a_miss_and_an_ambiguity_are_explained():
    assert "matches 2 places" in edited("a\na\n", ["a"], ["b"])
    assert "The nearest is 'total = 1'" in edited("total = 1\n", ["total = 2"], ["b"])


@pytest.mark.parametrize("path", ["../x", "/etc/x", ".git/config", "a/.GIT/x", "f/x", "d", "link"])
def test_files_cannot_be_created_just_anywhere(path):
    files, problems = apply_edits([Edit(path, [], ["x"])], {}, {"f", "d/e", "link"})
    assert (files, len(problems)) == ({}, 1)


PATHS = st.sampled_from(["f.py", "a b/c d", 'q"\u00e9\\.txt'])


def check_diff(before, after):
    patch = unified_diff(before, after)
    assume(patch)
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder))
        for path, text in before.items():
            (repo.path / path).parent.mkdir(exist_ok=True)
            (repo.path / path).write_bytes(to_bytes(text))
        repo.git("apply", "--whitespace=nowarn", input=patch)
        for path, text in (before | after).items():
            file = repo.path / path
            assert not file.exists() if text is None else file.read_bytes() == to_bytes(text)


@given(st.dictionaries(PATHS, TEXTS), st.dictionaries(PATHS, st.none() | TEXTS, min_size=1))
def test_git_applies_our_diff_to_exactly_the_new_texts(before, after):
    check_diff(before, after)


@given(st.dictionaries(PATHS, st.lists(TEXTS, min_size=1, max_size=5), min_size=1), st.data())
def test_git_applies_the_diff_of_any_edits(files, data):
    before = {
        p: "".join(f"{text}line {n}" + data.draw(ENDS) for n, text in enumerate(texts))
        for p, texts in files.items()
    }
    edits = []
    for path, text in before.items():
        shown = [as_shown(line) for line in split_lines(text)]
        start = data.draw(st.integers(0, len(shown) - 1))
        edits.append(
            Edit(path, shown[start : start + 2], data.draw(LINES), data.draw(st.booleans()))
        )
    check_diff(before, apply_edits(edits, before, set(before))[0])
