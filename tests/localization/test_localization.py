import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.localization.mentions import Frame, find_mentions
from seagent.v1.localization_pb2 import LocalizeRequest
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal
from tests.support.servers import failure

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
        ("after evict_all ran", "its text has evict_all, entry, cache"),
    ],
)
async def test_what_the_issue_mentions_comes_first_with_its_reason(localize, mention, reason):
    best = (await localize(f"The cache entry is wrong\r\n\r\n{mention}\r\n", top=1)).files
    assert [file.path for file in best] == ["app/beta.py"]
    assert reason in best[0].reasons


@pytest.mark.parametrize(
    ("mention", "reason"),
    [
        ('  File "/venv/app/beta.py", line 99, in evict_all', "named in the traceback"),
        ("see app/beta.py:6", "the issue points at line 6"),
        ("after `evict_all` ran", "defines evict_all, which the issue names"),
    ],
)
async def test_a_function_has_its_lines_and_its_reason(localize, mention, reason):
    symbols = (await localize(f"It is wrong\n\n{mention}")).symbols
    best = symbols[0].symbol
    assert (best.name, best.start_line, best.end_line) == ("evict_all", 5, 6)
    assert reason in symbols[0].reasons


async def test_reasons_name_the_words_as_the_issue_spells_them(localize):
    found = await localize("Evicting Entries in beta, said Zoë")
    assert set(found.files[0].reasons) == {
        "its text has Evicting, Entries",
        "defines names with Evicting",
        "its path has beta",
    }
    assert {(s.symbol.name, *sorted(s.reasons)) for s in found.symbols[:2]} == {
        ("evict_all", "its name has Evicting", "its text has Evicting"),
        ("load", "its text has Entries"),
    }


async def test_a_file_gains_from_one_function_that_has_it_all(stubs, repo):
    apart = "def f():\n    zebra, x\n\n\ndef g():\n    lion, x\n"
    together = "def f():\n    zebra, lion\n\n\ndef g():\n    x, x\n"
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit({"a.py": apart, "b.py": together}))
    request = LocalizeRequest(snapshot=snapshot, issue="zebra lion")
    found = (await stubs.localization.Localize(request)).locations
    assert [file.path for file in found.files] == ["b.py", "a.py"]
    own = [each.score for each in found.symbols if each.symbol.path == "b.py"]
    assert sum(own) == pytest.approx(found.files[0].score)


async def test_earlier_commits_count_and_later_ones_never(stubs, repo):
    def change(path, message):
        repo.commit({path: FILES[path] + "# edited\n"})
        repo.git("commit", "--amend", "--quiet", "--message", message)
        return Snapshot(repo=str(repo.path), commit=repo.git("rev-parse", "HEAD"))

    async def blamed(snapshot):
        request = LocalizeRequest(snapshot=snapshot, issue="The cache leaks zebras")
        files = (await stubs.localization.Localize(request)).locations.files
        return [file.path for file in files if "changed by commits like the issue" in file.reasons]

    repo.commit(FILES)
    before, after = change("app/alpha.py", "Tidy"), change("app/beta.py", "Leak fewer zebras")
    assert await blamed(after) == ["app/beta.py"]
    assert await blamed(before) == []


async def test_matching_tests_point_at_what_they_import(stubs, repo):
    test = "from app import (\n    beta,\n)\n\n\ndef test_zebra(): pass\n"
    files = {"app/alpha.py": "cache = 1\n", "app/beta.py": "cache = 1\n", "tests/test_a.py": test}
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit(files))
    request = LocalizeRequest(snapshot=snapshot, issue="zebra cache")
    best = (await stubs.localization.Localize(request)).locations.files[0]
    assert best.path == "app/beta.py"
    assert "imported by matching tests" in best.reasons


@pytest.mark.parametrize("folder", ["tests", "./tests/", "tests\\"])
async def test_a_source_folder_narrows_it(localize, folder):
    files = (await localize("cache in app/beta.py", source_folder=folder)).files
    assert [file.path for file in files] == ["tests/test_cache.py"]


async def test_a_missing_source_folder_is_named(localize):
    assert "no folder lib" in await refusal(localize("cache", source_folder="lib"), "NOT_FOUND")


async def test_hybrid_breaks_a_tie_by_meaning(stubs, repo, model):
    model.synonyms = {"automobile": "car"}
    files = {"aa.py": "def fuel():\n    boat\n", "bb.py": "def fuel():\n    car\n"}
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit(files))
    for method, best in {"LEXICAL": "aa.py", "HYBRID": "bb.py", "SEMANTIC": "bb.py"}.items():
        request = LocalizeRequest(
            snapshot=snapshot, issue="automobile fuel", method=f"LOCALIZATION_METHOD_{method}"
        )
        assert (await stubs.localization.Localize(request)).locations.files[0].path == best


async def test_a_few_files_are_reranked_in_one_call(localize, model):
    def choose(messages):
        number = re.search(r'number="(\d+)" path="tests/', messages[0]["content"])[1]
        return f"Perhaps [1]. No: ```json\n[{number}, 999, {number}]\n```"

    model.script = choose
    found = await localize("The cache entry is wrong", rerank=True, top=2)
    assert [file.path for file in found.files] == ["tests/test_cache.py", "app/alpha.py"]
    assert found.files[0].score > found.files[1].score
    assert found.symbols[0].reasons[0] == "chosen by the model"
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", ["No idea.", "[0]", failure(400, "no")])
async def test_a_failed_reranking_keeps_the_plain_order_and_warns(stubs, repo, model, reply):
    model.script = [reply]
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit(FILES))
    request = LocalizeRequest(snapshot=snapshot, issue="The cache entry is wrong")
    plain = await stubs.localization.Localize(request)
    request.rerank = True
    reranked = await stubs.localization.Localize(request)
    assert reranked.locations == plain.locations
    assert "reranking failed" in reranked.warnings[0]


async def test_another_packages_frame_is_not_ours(localize):
    files = (await localize('cache\nFile "/venv/else/beta.py", line 2, in load')).files
    assert not any("named in the traceback" in file.reasons for file in files)


@pytest.mark.parametrize("issue", [" \n", "x" * 1_100_000], ids=["empty", "huge"])
async def test_an_unusable_issue_is_refused(localize, issue):
    assert "the issue is" in await refusal(localize(issue), "INVALID_ARGUMENT")


async def test_the_largest_issue_is_taken(localize):
    assert (await localize("cache " * 170_000)).files


async def test_a_clone_without_old_trees_is_localized(stubs, repo, tmp_path):
    commit = repo.commit(FILES)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=tree:0", f"file://{repo.path}", tmp_path / "treeless")
    snapshot = Snapshot(repo=str(tmp_path / "treeless"), commit=commit)
    request = LocalizeRequest(snapshot=snapshot, issue="change the cache")
    assert (await stubs.localization.Localize(request)).locations.files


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
