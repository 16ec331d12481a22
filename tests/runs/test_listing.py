"""The listing of runs, against stores that it did not write alone."""

import shutil
from pathlib import Path

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.runs import listing
from seagent.runs.records import RunRecords
from seagent.sdk.paging import some_runs
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.records_pb2 import Plan
from tests.support.calls import refusal
from tests.support.commands import seagent, seagent_json, served
from tests.support.pages import get
from tests.support.stores import store_unlisted


@pytest.fixture
def store():
    return Store(load_settings())


@pytest.fixture
async def evaluation():
    async with stack.embedded(load_settings(), ["evaluation"]) as stubs:
        yield stubs.evaluation


async def ids(evaluation, most=100, token=""):
    return "".join(run.run_id for run in (await some_runs(evaluation, most, token))[0])


async def test_what_an_older_release_adds_deletes_and_replaces_shows(store, evaluation):
    await store_unlisted(store, {"c": 1, "a": 2, "b": 3})
    assert await ids(evaluation) == "bac"
    await store_unlisted(store, {"d": 4}, owner="nightly")
    await RunRecords(store, "a").delete()
    assert await ids(evaluation) == "dbc"
    assert (await evaluation.GetRun(pb.GetRunRequest(run_id="nightly"))).run.run_id == "d"
    await store_unlisted(store, {"c": 5})
    assert [await ids(evaluation), await ids(evaluation, 1)] == ["cdb", "c"]


async def test_a_page_reads_only_its_own_runs_and_survives_changes(store, evaluation, capfd):
    await store_unlisted(store, dict(zip("abcdefg", range(7), strict=True)))
    await ids(evaluation)
    await store.write("runs/a/plan", b"damaged")
    _, token = await some_runs(evaluation, 2)
    assert "skipping" not in capfd.readouterr().err
    await RunRecords(store, "f").delete()  # the run that the token was made of
    await store_unlisted(store, {"h": 8})
    assert await ids(evaluation, token=token) == "edcb"
    assert "skipping" in capfd.readouterr().err
    assert "page token" in await refusal(ids(evaluation, token="2"), "INVALID_ARGUMENT")


async def test_a_listing_that_is_half_added_to_damaged_or_unwritable_hides_nothing(
    store, evaluation
):
    await store_unlisted(store, {"a": 1, "b": 2})
    await store.write("runs/lost/states/00000000", b"")
    crashed = listing.Listing(store, load_settings().home)
    await crashed.correct(Plan(run={"run_id": "lost"}))  # listed, with no plan
    assert await ids(evaluation) == "ba"
    await store.write(listing.KEY, b"damaged")
    assert await ids(evaluation) == "ba"
    shutil.rmtree(folder := Path(store.location("staging")))
    folder.touch()  # no write succeeds
    await RunRecords(store, "b").delete()
    assert await ids(evaluation) == "a"


async def test_people_get_a_page_and_programs_get_every_run(store):
    await store_unlisted(store, {f"r{n}": n for n in range(52)})
    assert len(seagent_json("runs")["runs"]) == 52
    first = seagent("runs")
    assert (len(first.stdout.splitlines()), first.stdout.split()[8]) == (1 + 50, "r51")
    token = first.stderr.split()[-1]
    rest = seagent_json("runs", "--page-token", token, "--limit=1")
    last = seagent_json("runs", "--page-token", rest["next_page_token"])
    assert [run["run_id"] for run in rest["runs"] + last["runs"]] == ["r1", "r0"]
    assert "next_page_token" not in last
    with served("ui") as ui:
        front, back = (get(f"http://{ui.address}/?page_token={t}").text for t in ("", token))
    assert (front.count('href="/runs/'), back.count('href="/runs/')) == (50, 2)
    assert (f'href="/?page_token={token}">Older' in front, "Older" in back) == (True, False)
