import asyncio
import os

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seagent import stack
from seagent.core.settings import load_settings
from seagent.index.parsing import CHUNK, Parser, searchable_text, text_id
from seagent.languages.chunks import chunk_file
from seagent.v1 import index_pb2 as pb
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal
from tests.support.commands import seagent_json, start, until
from tests.support.repos import Repo

FILES = {
    "shop/cart.py": "class Cart:\n    def addItem(self): pass\n\n    def total_price(self): pass\n",
    "shop/vehicles.py": "def car():\n    return 'car'\n\n\ndef boat():\n    return 'boat'\n",
    "other/cart.py": "def total_price(): pass\n",
    "picture.dat": b"\0\1\2",
}
LINES = [b"", b"\ndef f():", b"\nclass A:", b"    def g(): 1", b"    x,", b"\n@d", b"'''", b"y = ("]
SEMANTIC = pb.SEARCH_MODE_SEMANTIC


def snapshot(repo, files):
    return Snapshot(repo=str(repo.path), commit=repo.commit(files))


def build(stubs, of, mode=pb.SEARCH_MODE_LEXICAL):
    return stubs.index.BuildIndex(pb.BuildIndexRequest(snapshot=of, mode=mode))


async def search(stubs, of, text, mode=pb.SEARCH_MODE_LEXICAL):
    request = pb.SearchIndexRequest(snapshot=of, query=[pb.Phrase(text=text)], mode=mode)
    files = (await stubs.index.SearchIndex(request)).files
    return [(file.path, file.symbols[0].symbol.name) for file in files]


async def test_words_match_split_and_stemmed_identifiers(stubs, repo):
    first = snapshot(repo, FILES)
    assert await search(stubs, first, "items") == [("shop/cart.py", "Cart.addItem")]
    assert await search(stubs, first, "zebra") == []
    assert await search(stubs, first, "?!") == []


async def test_a_blob_is_parsed_once_across_calls_commits_and_processes(stubs, repo):
    first = snapshot(repo, FILES)
    builds = await asyncio.gather(*(build(stubs, first) for _ in range(3)))
    assert sorted(built.parsed_blobs for built in builds) == [0, 0, 5]
    second = snapshot(repo, {"greet.py": "changed = 1\n", "copy.py": FILES["shop/cart.py"]})
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as restarted:
        built = await build(restarted, second)
    assert (built.files, built.parsed_blobs) == (5, 1)


async def test_semantic_search_embeds_once_and_stays_in_its_snapshot(stubs, repo, model):
    model.synonyms = {"automobile": "car"}
    first = snapshot(repo, FILES)
    assert (await search(stubs, first, "automobile", SEMANTIC))[0] == ("shop/vehicles.py", "car")
    second = snapshot(
        repo, {"shop/vehicles.py": "def boat():\n    return 'boat'\n\n\ndef bus(): 1\n"}
    )
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as other:
        assert (await build(other, second, SEMANTIC)).embedded_chunks == 1
        assert len(model.embedded) == len(set(model.embedded))
        assert "car" not in [name for _, name in await search(other, second, "car", SEMANTIC)]


async def test_semantic_search_without_a_model_says_what_to_set(repo):
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as stubs:
        call = search(stubs, snapshot(repo, {}), "x", SEMANTIC)
        assert "SEAGENT_EMBEDDING_MODEL" in await refusal(call, "FAILED_PRECONDITION")


async def test_files_are_found_by_their_endings_and_symbols_by_theirs(stubs, repo):
    first = snapshot(repo, FILES)
    paths = ["C:\\venv\\shop\\cart.py", "cart.py", "art.py"]
    files = (await stubs.index.FindFiles(pb.FindFilesRequest(snapshot=first, paths=paths))).files
    assert [(file.path, file.shared_components) for file in files] == [
        ("shop/cart.py", 2),
        ("other/cart.py", 1),
        ("shop/cart.py", 1),
    ]
    request = pb.FindSymbolsRequest(snapshot=first, names=["Cart.total_price", "art.total_price"])
    (found,) = (await stubs.index.FindSymbols(request)).symbols
    assert (found.symbol.path, found.symbol.start_line) == ("shop/cart.py", 4)


async def test_a_commit_with_no_text_has_an_empty_index(stubs, repo):
    empty = snapshot(repo, {"greet.py": b"\0"})
    assert await search(stubs, empty, "greeting") == []
    assert await search(stubs, empty, "greeting", SEMANTIC) == []


async def test_odd_files_never_fail_an_index(stubs, repo):
    (repo.path / "link.py").symlink_to("/nowhere")
    (repo.path / os.fsdecode(b"\xff.py")).write_text("zebra = 1\n")
    Repo(repo.path / "module").commit({"inner.py": "zebra = 1\n"})
    files = {
        "latin.py": b"def caf\xe9():\n    return 'zebra \xe9'\n",
        "wide.py": "zebra = 1\n".encode("utf-16"),
        "huge.py": "zebra = 1\n" * 200_000,
        "broken.rs": "fn zebra( {{",
        "two.py": "def show():\n\tprint 'zebra'\n",
        '-a "b"\n\u2028*.js': "function zebra() {}",
        "empty.py": "",
    }
    found = await search(stubs, snapshot(repo, files), "zebra")
    assert {path for path, _ in found} == files.keys() - {"wide.py", "huge.py", "empty.py"}


def large_files():
    return {f"f{n}.py": f"def f{n}():\n" + f"    zebra{n} = 1\n" * 30_000 for n in range(40)}


def test_an_index_that_was_killed_half_way_is_finished_by_the_next(repo, tmp_path):
    repo.commit(large_files())
    (tmp_path / "issue").write_text("zebra9")
    arguments = ("localize", "--repo", repo.path, "--issue", tmp_path / "issue")
    killed = start(*arguments)
    until(lambda: list(tmp_path.glob("home/locks/parsing")))
    killed.kill()
    killed.communicate()  # returns once its parser, which shares the pipe, has ended too
    files = seagent_json(*arguments, "--top", 100)["files"]
    assert (files[0]["path"], len(files)) == ("f9.py", 40)


async def test_two_processes_parse_a_snapshot_once(stubs, repo):
    first = snapshot(repo, FILES)
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as other:
        builds = await asyncio.gather(build(stubs, first), build(other, first))
    assert sum(built.parsed_blobs for built in builds) == 5


@given(st.lists(st.lists(st.sampled_from(LINES)).map(b"\n".join), max_size=3))
def test_remembered_parts_give_the_chunks_of_the_whole(versions):
    parser = Parser()
    for content in versions:
        chunks = np.frombuffer(parser.parse("python", content).chunks, CHUNK)
        assert chunks[["text_id", "start_line", "end_line"]].tolist() == [
            (text_id(searchable_text(chunk)), chunk.start_line, chunk.end_line)
            for chunk in chunk_file("python", content)
        ]


async def test_pruning_frees_the_disk_and_the_index_is_rebuilt(stubs, repo, model):
    first = snapshot(repo, {f"f{n}.py": f"def car{n}(): pass\n" * 50 for n in range(30)})
    embedded = (await build(stubs, first, SEMANTIC)).embedded_chunks
    request = pb.PruneIndexRequest()
    assert not (await stubs.index.PruneIndex(request)).freed_bytes
    request.unused_since.GetCurrentTime()
    assert (await stubs.index.PruneIndex(request)).freed_bytes
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as other:
        built = await build(other, first, SEMANTIC)
        assert (built.parsed_blobs, built.embedded_chunks) == (31, 0)
        assert (await other.index.PruneIndex(pb.PruneIndexRequest(vectors=True))).freed_bytes
    assert await search(stubs, first, "car", SEMANTIC)
    assert len(model.embedded) == 2 * embedded + 1
