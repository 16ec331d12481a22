"""What a release stored opens whole. Fix a failure here in the product, never in homes/."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import seagent as api
from seagent import stack
from seagent.core.settings import load_settings
from seagent.github.inbox import Inbox
from seagent.index import indexer
from seagent.store import Store
from seagent.v1.evaluation_pb2 import ReadArtifactRequest
from seagent.v1.index_pb2 import SEARCH_MODE_SEMANTIC, BuildIndexRequest
from tests.compatibility import make_home, scenario
from tests.support.calls import drained
from tests.support.commands import outcomes, seagent_json, served, until
from tests.support.embedders import Letters

# Sentences that are worded when a report is made, and not stored.
WORDED = ("strict_reason",)


@pytest.fixture(params=sorted(make_home.HOMES.glob("*.tar.xz")), ids=lambda path: path.name)
def known(request, isolated, monkeypatch):
    """Unpack a home as SEAGENT_HOME, and return what was said of it. Its remote is gone."""
    home = load_settings().home
    shutil.unpack_archive(request.param, home)
    monkeypatch.setenv("SEAGENT_GIT_URL", make_home.GIT_URL)
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    text = request.param.with_suffix("").with_suffix(".json").read_text()
    return json.loads(text.replace(str(make_home.HOME), str(home))) | {"home": home}


def assert_holds(now, then, place=""):
    """Keys may have been added since."""
    if isinstance(then, dict):
        for key in then.keys() - WORDED:
            assert key in (now or {}), f"{place}.{key} is gone"
            assert_holds(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def test_every_run_is_listed_and_reported_as_it_was(known):
    assert [run["run_id"] for run in seagent_json("runs")["runs"]] == list(known["reports"])
    # The first release left out what was paid for unfinished instances.
    known["reports"]["interrupted"]["usage"] = {"calls": 5, "cost": 5 * (100 + 10 * 8) / 1e6}
    for run_id, report in known["reports"].items():
        assert_holds(seagent_json("report", run_id), report, run_id)


async def test_every_artifact_is_read_byte_for_byte(known):
    stored = [
        (
            ReadArtifactRequest(
                run_id=run_id, instance_id=each["instance_id"], sample=each["sample"], name=name
            ),
            Path(location).read_bytes(),
        )
        for run_id, report in known["reports"].items()
        for each in report.get("instances", ())
        for name, location in each["artifacts"].items()
    ]
    assert stored
    async with stack.embedded(load_settings(), ["evaluation"]) as stubs:
        for asked, data in stored:
            pieces = await drained(stubs.evaluation.ReadArtifact(asked))
            assert b"".join(piece.data for piece in pieces) == data, asked


def test_an_interrupted_run_goes_on_to_its_end(known, model):
    before = known["reports"]["interrupted"]
    assert (before["state"], before["done"]) == ("interrupted", 1)
    model.script = scenario.agent
    report = seagent_json("resume", "interrupted")
    assert (report["state"], report["resolved"], report["total"]) == ("complete", 4, 4)
    assert_holds(report["instances"][0], before["instances"][0])
    asked = "".join(map(model.prompt, range(len(model.requests))))
    assert "1-finished" not in asked and "2-solved" not in asked
    assert report["usage"]["calls"] == 5 + len(model.requests)  # five were paid for before


def test_uploads_can_be_run(known):
    uploads = [f"--{kind}={uri}" for kind, uri in known["uploads"].items()]
    assert outcomes(seagent_json("run", *uploads)) == {"uploaded": "resolved"}


async def test_a_cached_verdict_is_recalled_with_its_log(known):
    store = Store(load_settings())
    cache, verdict = make_home.verdict_cache(store), make_home.VERDICT
    assert await cache.recall(make_home.TRIAL, verdict.image_digest, "log") == verdict
    assert await store.read_whole("log") == b"PASSED a\n"


async def test_the_mirror_and_the_index_spare_a_fetch_a_parse_and_an_embedding(known, stubs):
    snapshot = {"repo": "owner/name", "commit": known["commit"]}
    request = BuildIndexRequest(snapshot=snapshot, mode=SEARCH_MODE_SEMANTIC)
    built = await stubs.index.BuildIndex(request)
    assert (built.files, built.embedded_chunks) == (len(scenario.FILES), 0)
    # Parsed blobs cost nothing but time, so a new format starts empty.
    if f"index/blobs-v{indexer.FORMAT_VERSION}.sqlite" in known["files"]:
        assert built.parsed_blobs == 0


def test_the_index_ranks_code_and_checks_names(known, tmp_path):
    (tmp_path / "text").write_text(scenario.ANSWER)
    where = "--repo=owner/name", "--commit", known["commit"]
    ranked = seagent_json("localize", *where, "--issue", tmp_path / "text")
    assert ranked["symbols"][0]["name"] == "greeting"
    names = seagent_json("qa", "check", *where, "--answer", tmp_path / "text")
    assert [name["text"] for name in names["hallucinated"]] == ["greet.nothing"]
    assert "greeting" in [name["text"] for name in names["verified"]]


def test_a_project_is_evaluated_again_with_no_file_embedded(known, model):
    assert_holds(seagent_json("project", "list"), known["projects"])
    folder = known["home"] / "projects/owner/name/metadata/evaluation/name-1"
    patch, model.script = (folder / "patch.diff").read_bytes(), [scenario.EDIT]
    again = api.evaluate("owner/name", "name-1", scenario.ISSUE, known["commit"])
    assert (again.folder, again.patch) == (folder, patch)
    assert all(scenario.ISSUE in text for text in model.embedded)


def test_a_vector_store_is_loaded_and_another_made_of_kept_vectors(known, tmp_path):
    clone, letters = known["home"] / "projects/owner/name/repo", Letters()

    def nearest(uri):
        store = api.create_vector_store(clone, uri, letters, known["commit"])
        return store.similarity_search("total sum numbers", k=1)[0].page_content

    assert nearest(tmp_path / "new.db") == scenario.FILES["src/count.py"]
    shutil.rmtree(known["home"] / "file-vectors")  # else a store could be rebuilt unnoticed
    assert nearest(known["home"] / "own.db") == scenario.FILES["src/count.py"]
    assert letters.embedded == []


def test_the_inbox_keeps_its_spending_and_posts_a_kept_answer(known, github, monkeypatch):
    monkeypatch.delenv("PROJECTS_STORE")
    file = known["home"] / "github/inbox.sqlite"
    with closing(sqlite3.connect(file)) as database, database:  # only this month's can be asked for
        database.execute("UPDATE spending SET month = strftime('%Y-%m')")
    with closing(Inbox(file)) as inbox:
        assert inbox.spent("owner/name") == pytest.approx(2 * (100 * 1 + 10 * 8) / 1e6)
    for _ in range(2):
        github.open_issue(scenario.ISSUE)
    with served("github"):  # with no model
        (answer,) = until(lambda: github.answers(2))
    assert '+    return "hello"' in answer
    assert github.answers(1) == []
