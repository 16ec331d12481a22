"""Checks the names in a text against a snapshot, whose glossary it builds and keeps."""

import asyncio
from pathlib import Path

from cachetools import LRUCache

from seagent.core.limits import MIB, require_size
from seagent.index.blobs import BlobCache
from seagent.index.indexer import Indexer, blob_key, is_indexed
from seagent.languages.grammars import language_of
from seagent.names.glossary import Glossary
from seagent.names.outlines import FORMAT_VERSION, Outline, outline_of
from seagent.v1.index_pb2 import CheckNamesRequest, Name
from seagent.v1.snapshot_pb2 import File, Snapshot

_MAX_TEXT_BYTES = MIB
_MEMORY_BYTES = 256 * MIB  # for glossaries. A larger one is kept alone.


class NameChecker:
    def __init__(self, home: Path, indexer: Indexer) -> None:
        self._indexer = indexer
        self._outlines = BlobCache(home, "outlines", FORMAT_VERSION, Outline)
        self._building = asyncio.Lock()
        self._glossaries = LRUCache[tuple[str, str], Glossary](
            _MEMORY_BYTES, lambda glossary: min(glossary.size, _MEMORY_BYTES)
        )

    async def check(self, request: CheckNamesRequest) -> list[Name]:
        from seagent.names.checking import check_names  # slow, and a search does not need it

        snapshot, text, span = request.snapshot, request.text, request.within
        within = range(span.start, span.end if request.HasField("within") else len(text))
        require_size("the text", len(text.encode()), _MAX_TEXT_BYTES)
        key = snapshot.repo, snapshot.commit
        if not (glossary := self._glossaries.get(key)):
            async with self._building:
                glossary = self._glossaries.get(key) or await self._build(snapshot)
                self._glossaries[key] = glossary
        return await asyncio.to_thread(check_names, glossary, text, within)

    async def prune(self, unused_since: float) -> None:
        await asyncio.to_thread(self._outlines.prune, unused_since)

    async def _build(self, snapshot: Snapshot) -> Glossary:
        files = await self._indexer.files(snapshot, "")
        texts = list(filter(is_indexed, files))
        known = await asyncio.to_thread(self._outlines.load, list(map(blob_key, texts)))
        new = {blob_key(file): file for file in texts if blob_key(file) not in known}
        async for batch in self._indexer.read(snapshot, new.values()):
            known |= await asyncio.to_thread(self._parse, batch)
        outlines = {file.path: known[blob_key(file)] for file in texts}
        return await asyncio.to_thread(Glossary, snapshot.repo, [f.path for f in files], outlines)

    def _parse(self, batch: list[tuple[File, bytes]]) -> dict[str, Outline]:
        parsed = {blob_key(f): outline_of(language_of(f.path), content) for f, content in batch}
        self._outlines.add(parsed)
        return parsed
