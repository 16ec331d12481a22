"""The two plain ways to rank files that seagent is measured against."""

import asyncio
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from seagent.index.indexer import MAX_FILE_BYTES
from seagent.languages.roles import is_generated, role_of
from seagent.llm.onnx import OnnxEmbedder
from seagent.sdk.snapshots import is_ordinary
from seagent.snapshot.repository import Repository
from seagent.v1.index_pb2 import FILE_ROLE_SOURCE


def texts_at(clone: Path, commit: str) -> dict[str, str]:
    """Read the same files that seagent indexes, in the same way."""
    repository = Repository.open(clone)
    files = [
        file
        for file in repository.files(commit)
        if is_ordinary(file) and file.size <= MAX_FILE_BYTES and not is_generated(file.path)
    ]
    blobs = {piece.blob_id: piece.data for piece in repository.blobs({f.blob_id for f in files})}
    return {
        file.path: blobs[file.blob_id].decode(errors="replace")
        for file in files
        if b"\0" not in blobs[file.blob_id][:8000]
    }


class PlainBm25:
    """bm25s as its README uses it: English stop words and stems, over whole files."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._paths, self._index = list(texts), bm25s.BM25()
        documents = [f"{path}\n{text}" for path, text in texts.items()]
        self._index.index(self._tokens(documents), show_progress=False)

    def rank(self, issue: str) -> list[str]:
        most = min(100, len(self._paths))
        found, _ = self._index.retrieve(self._tokens([issue]), k=most, show_progress=False)
        return [self._paths[number] for number in found[0]]

    def _tokens(self, texts):
        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)


class FileVectors:
    """One vector for each source file. A small model reads only a file's start."""

    def __init__(self, model: str) -> None:
        self._embedder, self._vectors = OnnxEmbedder(model), {}

    def rank(self, texts: dict[str, str], issue: str) -> list[str]:
        starts = {p: f"{p}\n{t[:1000]}" for p, t in texts.items() if role_of(p) == FILE_ROLE_SOURCE}
        new = list({issue, *starts.values()} - self._vectors.keys())
        for text, vector in zip(new, asyncio.run(self._embedder.embed(new)), strict=True):
            self._vectors[text] = np.array(vector) / np.linalg.norm(vector)
        query = self._vectors[issue]
        return sorted(starts, key=lambda path: -self._vectors[starts[path]] @ query)[:100]
