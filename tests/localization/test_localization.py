import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.localization.mentions import Frame, find_mentions
from seagent.v1.localization_pb2 import LocalizeRequest
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal

FILES = {
    "app/alpha.py": "def load():\n    return 'cache entry'\n",
    "app/beta.py": "def load():\n    return 'cache entry'\n\n\ndef evict_all():\n    pass\n",
    "tests/test_cache.py": "def test_cache():\n    assert 'cache entry stale'\n",
}


@pytest.fixture
def localize(stubs, repo):
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit(FILES))

    async def ask(issue, **more):
        request = LocalizeRequest(snapshot=snapshot, issue=issue, **more)
        return (await stubs.localization.Localize(request)).locations

    return ask


async def test_source_outranks_tests(localize):
    files = (await localize("The cache entry is wrong")).files
    assert [file.path for file in files] == ["app/alpha.py", "app/beta.py", "tests/test_cache.py"]


@pytest.mark.parametrize(
    ("mention", "reason"),
    [
        ('  File "/venv/app/beta.py", line 2, in load', "named in the traceback"),
        ("see https://git.test/o/r/blob/main/app/beta.py#L2", "its path is in the issue"),
        ("from app.beta import load", "the issue names the module app.beta"),
        ("after evict_all ran", "defines evict_all, which the issue names"),
    ],
)
async def test_what_the_issue_mentions_comes_first_with_its_reason(localize, mention, reason):
    best = (await localize(f"The cache entry is wrong\r\n\r\n{mention}\r\n", top=1)).files
    assert [file.path for file in best] == ["app/beta.py"]
    assert reason in best[0].reasons


async def test_another_packages_frame_is_not_ours(localize):
    files = (await localize('cache\nFile "/venv/else/beta.py", line 2, in load')).files
    assert not any("named in the traceback" in file.reasons for file in files)


@pytest.mark.parametrize("issue", [" \n", "x" * 1_100_000], ids=["empty", "huge"])
async def test_an_unusable_issue_is_refused(localize, issue):
    assert "the issue is" in await refusal(localize(issue), "INVALID_ARGUMENT")


def test_frames_come_innermost_first():
    issue = 'File "a/outer.py", line 1, in main\nsrc/inner.py:7: in step\n~/x/deep.py in last(self)'
    assert find_mentions(issue).frames == [
        Frame("/x/deep.py", "last"),
        Frame("src/inner.py", "step"),
        Frame("a/outer.py", "main"),
    ]


@given(st.lists(st.sampled_from([*'./\\`( \n"_', "File ", "a", "Bc", "py", " in ", ", line 3"])))
def test_paths_and_names_are_taken_from_the_text(parts):
    issue = "".join(parts)
    mentions = find_mentions(issue)
    assert all(text in issue for text in (*mentions.paths, *mentions.names))
