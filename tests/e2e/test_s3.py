"""The store on a real S3 server."""

import json
import signal
import sys
from datetime import timedelta

import obstore.store
import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.runs.attempts import id_of
from seagent.runs.records import RunRecords, result_name
from seagent.sdk.paging import every_result, some_runs
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from tests.support import s3
from tests.support.commands import (
    finish,
    outcomes,
    seagent,
    seagent_json,
    start,
    until,
    write_jsonl,
)
from tests.support.outages import Relay
from tests.support.stores import store_unlisted
from tests.support.tasks import row


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with s3.s3_server(tmp_path_factory.mktemp("s3") / "data") as running:
        yield running


@pytest.fixture
def relay(endpoint, tmp_path, monkeypatch):
    with Relay(endpoint) as running:
        for name, value in s3.account(running.url).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("SEAGENT_STORE_URL", f"s3://{s3.BUCKET}/{tmp_path.name}")
        yield running


def test_a_run_is_stored_cached_read_and_deleted(relay, image, engine, tmp_path):
    loud = "head -c 9000000 /dev/urandom | base64"  # uploaded in parts
    rows = [row("../odd id", image=image, before=loud), row("b", image=image, patch="x")]
    bucket = obstore.store.S3Store(s3.BUCKET)
    bucket.put("tasks.jsonl", write_jsonl(tmp_path / "d", rows).read_bytes())
    command = "run", "--dataset", f"s3://{s3.BUCKET}/tasks.jsonl", "--predictions", "gold"
    first, second = (seagent_json(*command, "--run-id", name) for name in ("first", "second"))
    assert outcomes(first) == outcomes(second) == {"../odd id": "resolved", "b": "no_apply"}
    assert all(instance["cached"] for instance in second["instances"])
    seagent("delete", "first")
    assert [run["run_id"] for run in seagent_json("runs")["runs"]] == ["second"]
    seagent("gc", "--days", 0, "--verdicts")
    log = seagent("artifact", "second", "../odd id").stdout
    assert (len(log) > 12_000_000, "PASSED test_fix" in log) == (True, True)
    left = {blob["path"].split("/")[1] for blob in bucket.list(tmp_path.name).collect()}
    assert (left, (tmp_path / "home/store").exists()) == ({"runs", "content", "listing"}, False)


def test_a_run_outlives_an_outage_and_its_machine(relay, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("SEAGENT_OUTAGE_SECONDS", "600")
    wait = f"touch {tmp_path}/$0; until [ -e {tmp_path}/$0-go ]; do sleep 0.05; done"
    rows = [row(name, before=wait.replace("$0", name)) for name in "ab"]
    command = "run", "--dataset", write_jsonl(tmp_path / "d", rows), "--predictions", "gold"
    command += "--sandbox", "local", "--parallelism", 1, "--retries", 1
    with (tmp_path / "said").open("w") as said:
        process = start(*command, stderr=said)
    until((tmp_path / "a").exists)
    relay.fail(seconds=600)
    (tmp_path / "a-go").touch()
    until(lambda: "the store at s3://" in (tmp_path / "said").read_text(), seconds=180)
    relay.mend()
    until(lambda: seagent_json("runs")["runs"][0]["done"] and (tmp_path / "b").exists())
    process.kill()
    assert process.wait() == -signal.SIGKILL
    (tmp_path / "b-go").touch()
    monkeypatch.setenv("SEAGENT_HOME", str(tmp_path / "another-machine"))
    resumed = finish(start(*command, "--json"))
    assert "1 already done" in resumed.stderr
    assert outcomes(json.loads(resumed.stdout)) == {"a": "resolved", "b": "resolved"}


async def test_pages_of_runs_and_results_do_not_list_everything(relay, monkeypatch):
    monkeypatch.setattr("seagent.store.blobs._NAMES_IN_A_REPLY", 3)  # as if the store were large
    store = Store(load_settings())
    await store_unlisted(store, {"a": 1, "b": 2, "c": 3})
    names = ["a", "a-b", "a.b", "B", "../odd id", *(f"n{n}" for n in range(70))]
    attempts = [(name, sample) for name in names for sample in (0, 1)]
    for name, sample in attempts:
        await RunRecords(store, "a").add_result(pb.Result(instance_id=name, sample=sample))
    async with stack.embedded(load_settings(), ["evaluation"]) as stubs:

        async def ids(most):
            return "".join(run.run_id for run in (await some_runs(stubs.evaluation, most))[0])

        assert await ids(9) == "cba"
        await store_unlisted(store, {"d": 4})
        assert [await ids(9), await ids(sys.maxsize), await ids(9)] == ["cba", "dcba", "dcba"]
        await store_unlisted(store, {"e": 5})
        monkeypatch.setattr("seagent.runs.listing._TRUSTED_FOR", timedelta())
        assert await ids(9) == "edcba"

        monkeypatch.setattr("seagent.sdk.paging._PAGE_SIZE", 7)
        found = [id_of(result) for result in await every_result(stubs.evaluation, "a")]
        assert found == sorted(attempts, key=lambda attempt: result_name(*attempt))


def test_a_wrong_key_is_explained_and_not_shown(relay, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    said = seagent("runs", status=1).stderr
    assert ("the store at s3://" in said, "403" in said, "hunter2" in said) == (True, True, False)
