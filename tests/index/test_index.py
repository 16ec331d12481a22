import asyncio

from seagent import stack
from seagent.runtime.settings import load_settings
from seagent.v1 import index_pb2 as pb
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal

FILES = {
    "shop/cart.py": "class Cart:\n    def addItem(self): pass\n\n    def total_price(self): pass\n",
    "shop/vehicles.py": "def car():\n    return 'car'\n\n\ndef boat():\n    return 'boat'\n",
    "other/cart.py": "def total_price(): pass\n",
    "picture.dat": b"\0\1\2",
}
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
