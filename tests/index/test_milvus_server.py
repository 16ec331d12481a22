"""The index on a Milvus that is reached by URI: Milvus Lite, as a server in its own process."""

import asyncio
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from seagent import stack
from seagent.core.errors import UnavailableError
from seagent.core.settings import load_settings
from seagent.index.vectors import Vectors
from seagent.store.milvus import milvus_client
from seagent.v1 import index_pb2 as pb
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal
from tests.support.commands import seagent, seagent_json, until
from tests.support.servers import free_port

WORDS = ["car", "boat", "price", "cart", "user", "page", "order", "stock", "mail", "tax", "road"]
ISSUE = "The price of a boat order lacks the tax"


class Milvus:
    def __init__(self):
        self._port = free_port()
        self.uri = f"http://127.0.0.1:{self._port}"

    def start(self, folder):
        options = ["--host", "127.0.0.1", "--port", str(self._port), "--data-dir", folder]
        self._process = subprocess.Popen([sys.executable, "-m", "milvus_lite", "server", *options])
        until(self._listens)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        assert self._process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@pytest.fixture
def milvus(model, tmp_path, monkeypatch):
    server = Milvus()
    server.start(tmp_path / "milvus")
    monkeypatch.setenv("SEAGENT_MILVUS_URI", server.uri)
    yield server
    server.stop()


def commit(repo, files=8, functions=5):
    pick = random.Random(0).choices
    texts = {
        f"f{file}.py": "".join(
            f"def f{file}_{n}():\n    return '{' '.join(pick(WORDS, k=30))}'\n\n\n"
            for n in range(functions)
        )
        for file in range(files)
    }
    return Snapshot(repo=str(repo.path), commit=repo.commit(texts))


def index(**settings):
    return stack.embedded(load_settings(**settings), ["snapshot", "index"])


async def ranking(stubs, snapshot):
    request = pb.SearchIndexRequest(
        snapshot=snapshot, query=[pb.Phrase(text=ISSUE)], mode=pb.SEARCH_MODE_SEMANTIC
    )
    files = (await stubs.index.SearchIndex(request)).files
    return [(file.path, file.symbols[0].symbol.name) for file in files]


async def test_homes_and_restarts_share_a_server_and_rank_as_without_it(
    milvus, repo, model, tmp_path
):
    snapshot = commit(repo)
    async with index(milvus_uri="") as stubs:
        expected = await ranking(stubs, snapshot)
    assert len(expected) == 9
    model.embedded.clear()
    for home in ("first", "second", "first"):
        async with index(home=tmp_path / home) as stubs:
            assert await ranking(stubs, snapshot) == expected
    chunks = [text for text in model.embedded if text != ISSUE]
    assert len(chunks) == len(set(chunks)) == 41
    assert not (tmp_path / "first/index/milvus.db").exists()


async def test_an_outage_is_an_error_and_lost_vectors_are_made_again(milvus, repo, tmp_path):
    snapshot = commit(repo)
    async with index() as stubs:
        expected = await ranking(stubs, snapshot)
        milvus.stop()
        said, report = await asyncio.gather(
            refusal(ranking(stubs, snapshot), "UNAVAILABLE"),
            asyncio.to_thread(seagent_json, "doctor", "--sandbox=local", status=1),
        )
        (failed,) = [check for check in report["checks"] if check["status"] == "failed"]
        assert f"Milvus at {milvus.uri}" in said
        assert f"Milvus at {milvus.uri}" in failed["detail"]
        milvus.start(tmp_path / "empty")
        assert await ranking(stubs, snapshot) == expected


async def test_a_loss_is_noticed_though_enough_vectors_are_left_to_fill_the_answer(milvus, repo):
    snapshot = commit(repo, files=11, functions=100)
    async with index() as stubs:
        expected = await ranking(stubs, snapshot)
        with milvus_client(milvus.uri, "") as client:
            (name,) = client.list_collections()
            client.delete(name, [row["id"] for row in client.query(name, "id >= 0", limit=90)])
            assert await ranking(stubs, snapshot) == expected
            assert client.query(name, "", ["count(*)"])[0]["count(*)"] == 1101


def test_the_commands_work_with_it_and_leave_other_collections(milvus, repo, tmp_path):
    commit(repo)
    (tmp_path / "issue").write_text(ISSUE)
    localize = "localize", "--repo", repo.path, "--issue", tmp_path / "issue", "--method=semantic"
    assert seagent_json(*localize)["files"]
    assert seagent_json("doctor", "--sandbox=local")["ok"]
    with milvus_client(milvus.uri, "") as client:
        client.create_collection("theirs", dimension=2)
        assert len(client.list_collections()) == 2
        seagent("gc", "--vectors")
        assert client.list_collections() == ["theirs"]


async def test_a_search_among_few_of_many_vectors_is_exact():
    """Embedded, where reopening the store makes sure that its index is built and used."""
    points = np.random.default_rng(0).normal(size=(3000, 32))
    vectors, among = Vectors(load_settings()), np.arange(0, len(points), 20)
    await vectors.add(dict(enumerate(points.tolist())))
    cosines = points[among] @ points[1] / np.linalg.norm(points[among], axis=1)
    nearest = await vectors.nearest(points[1].tolist(), among.tolist(), 100)
    assert list(nearest) == among[np.argsort(-cosines)[:100]].tolist()


async def test_a_refused_call_is_explained():
    def refuse(request, context):
        context.abort(grpc.StatusCode.PERMISSION_DENIED, "permission deny to reader")

    handlers = {
        "Connect": grpc.unary_unary_rpc_method_handler(lambda *_: b""),
        "DescribeCollection": grpc.unary_unary_rpc_method_handler(refuse),
    }
    service = grpc.method_handlers_generic_handler("milvus.proto.milvus.MilvusService", handlers)
    server = grpc.server(ThreadPoolExecutor(1), [service])
    uri = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        with pytest.raises(UnavailableError, match=f"Milvus at {uri}: permission deny"):
            await Vectors(load_settings(milvus_uri=uri)).check()
    finally:
        server.stop(0)
