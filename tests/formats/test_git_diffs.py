import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from seagent.formats.git_diffs import Change, changes_in, reversed_patch
from tests.support.repos import Repo

LINES = [
    b"a\n",
    b"b\n",
    b"\n",
    b"c\r\n",
    b"-- a/x\n",
    b"++ b/x\n",
    b"@@ -1 +1 @@\n",
    b"\\ d",
    b"\0",
]
contents = st.lists(st.sampled_from(LINES), max_size=12).map(b"".join)


def diff(repo, *arguments):
    return subprocess.check_output(["git", "diff", "--binary", *arguments], cwd=repo.path)


def assert_undoes(repo, before):
    repo.git("apply", "--index", input=reversed_patch(diff(repo, before)))
    assert not diff(repo, before)


def test_every_kind_of_change_is_named_and_reversed(tmp_path):
    repo = Repo(tmp_path)
    names = ["gone", "sp ace", "é", "mode", "old name"]
    before = repo.commit({name: f"{name}\n" * 9 for name in names} | {"binary": b"\0"})
    repo.git("rm", "--quiet", "gone", "old name")
    (tmp_path / "mode").chmod(0o755)
    moved = "old name\n" * 9 + "more\n"
    repo.commit({"sp ace": "", "é": "x", "empty": "", "binary": b"\0\1", "moved": moved})
    assert set(changes_in(diff(repo, before))) == {
        *(Change(name, name) for name in ("sp ace", "é", "mode", "binary")),
        *(Change("gone", ""), Change("", "empty"), Change("old name", "moved")),
    }
    assert_undoes(repo, before)


@settings(max_examples=5)
@given(st.lists(st.tuples(contents, contents), min_size=30, max_size=30))
def test_git_takes_any_reversed_edit(tmp_path_factory, pairs):
    repo = Repo(tmp_path_factory.mktemp("repo"))
    before = repo.commit({f"{number}": old for number, (old, _) in enumerate(pairs)})
    repo.commit({f"{number}": new for number, (_, new) in enumerate(pairs)} | {"new": "x"})
    assert_undoes(repo, before)
