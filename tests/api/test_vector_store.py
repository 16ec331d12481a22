import subprocess
import sys

import pytest

from seagent import SeagentError, create_vector_store
from seagent.compat.vector_cache import identity_of
from seagent.store.milvus import milvus_client
from tests.support.commands import ROOT
from tests.support.embedders import Letters

FILES = {"src/a.py": "aaa", "src/deep/b it's.txt": "bbb", "src/empty": "", "src/c.bin": b"c\0"}


def paths(store, query, k=10):
    found = store.similarity_search(query, k=k)
    assert all(each.id == each.metadata["filepath"] for each in found)
    return [each.id for each in found]


def test_a_store_holds_every_text_file_by_its_relative_path(repo, tmp_path):
    repo.commit(FILES)
    (repo.path / "src/link").symlink_to(repo.path / "greet.py")
    store = create_vector_store(repo.path / "src", tmp_path / "s.db", Letters())
    assert sorted(paths(store, "b")) == ["a.py", "deep/b it's.txt", "empty"]
    assert [each.page_content for each in store.similarity_search("b", k=1)] == ["bbb"]


def test_a_commit_is_embedded_once_whatever_the_process_or_uri(repo, tmp_path):
    commit = repo.commit(FILES)
    repo.commit({"src/a.py": "changed", "src/later.py": "zzz"})
    first = Letters()
    create_vector_store(repo.path / "src", tmp_path / "s.db", first, commit)
    assert len(first.embedded) == 3
    program = f"""
from seagent import create_vector_store
from tests.support.embedders import Letters
for name in "s.db", "copy.db":
    uri, letters = {str(tmp_path)!r} + "/" + name, Letters()
    store = create_vector_store({str(repo.path / "src")!r}, uri, letters, {commit!r})
    print(letters.embedded, store.similarity_search("a", k=1)[0].page_content)
"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert said == "[] aaa\n[] aaa\n"


def test_another_commit_or_embedder_replaces_the_store(repo, tmp_path):
    def build(letters, commit):
        return create_vector_store(repo.path / "src", tmp_path / "s.db", letters, commit)

    old = build(Letters(), repo.commit(FILES))
    assert "z.py" in paths(build(same := Letters(), repo.commit({"src/z.py": "zzz"})), "z")
    build(other := Letters(model="other"), "main")
    assert (same.embedded, len(other.embedded)) == (["zzz"], 4)
    with pytest.raises(SeagentError, match="another store"):
        old.similarity_search("a")


def test_a_half_built_store_is_rebuilt(repo, tmp_path):
    commit, uri = repo.commit({f"src/{n}.py": f"a{'b' * n}" for n in range(40)}), tmp_path / "s.db"
    with pytest.raises(ConnectionError):
        create_vector_store(repo.path / "src", uri, Letters(most=32), commit)
    create_vector_store(repo.path / "src", uri, rest := Letters(), commit)
    assert len(rest.embedded) == 8
    with milvus_client(str(uri), "") as client:
        client.delete("seagent_files", ["0.py"])
    assert len(paths(create_vector_store(repo.path / "src", uri, rest, commit), "a", 99)) == 40


@pytest.mark.parametrize("pattern", ["schema.json", "*.parquet", "*.idx"])
def test_a_store_with_a_file_cut_short_is_rebuilt(repo, tmp_path, pattern):
    create_vector_store(repo.path, uri := tmp_path / "s.db", Letters())
    (file,) = uri.rglob(pattern)
    file.write_bytes(file.read_bytes()[:50])
    assert paths(create_vector_store(repo.path, uri, Letters(most=0)), "a") == ["greet.py"]


@pytest.mark.parametrize("content", ["", "half a store"])
def test_a_file_at_the_uri_makes_way_and_is_not_lost(repo, tmp_path, content):
    (uri := tmp_path / "s.db").write_text(content)
    assert paths(create_vector_store(repo.path, uri, Letters()), "a") == ["greet.py"]
    assert "".join(file.read_text() for file in tmp_path.glob("s.db.*.old")) == content


def test_a_store_does_not_take_in_another(repo):
    for name in ("s.db", "copy.db"):
        store = create_vector_store(repo.path, repo.path / name, Letters())
        assert paths(store, "a") == ["greet.py"]


def test_embedders_differ_by_what_shapes_their_vectors():
    def identity(**attributes):
        vars(letters := Letters()).update(attributes)
        return identity_of(letters)

    assert identity(calls=2, last_query="a", api_key="new") == identity()
    assert identity(inner=Letters("a")) == identity(inner=Letters("a"))
    assert identity(inner=Letters("a")) != identity(inner=Letters("b"))
    assert identity(encode_kwargs={"prompt": "a"}) != identity(encode_kwargs={"prompt": "b"})


def test_a_query_of_another_size_is_explained(repo, tmp_path):
    store = create_vector_store(repo.path, tmp_path / "s.db", letters := Letters())
    letters.embed_query = lambda _: [1, 2]
    with pytest.raises(SeagentError, match="26 dimensions, and the query 2"):
        store.similarity_search("a")


@pytest.mark.parametrize(
    ("folder", "uri", "commit", "message"),
    [
        ("nowhere", "s.db", None, "is not a folder"),
        ("nowhere", "s.db", "main", "has no folder nowhere"),
        (".", "s.db", "nowhere", "has no commit"),
        (".", "store", None, "end in .db"),
    ],
)
def test_bad_arguments(repo, tmp_path, folder, uri, commit, message):
    with pytest.raises(SeagentError, match=message):
        create_vector_store(repo.path / folder, tmp_path / uri, Letters(), commit)
