"""Where a ranking puts the files and functions that the gold patch changes."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from seagent.formats.hunks import Hunk, apply_hunks, read_hunks
from seagent.languages.chunks import definitions_of, source_of
from seagent.languages.grammars import language_of
from seagent.sdk.snapshots import SnapshotReader, is_ordinary
from seagent.v1.evaluation_pb2 import GoldLocation, GoldRanks
from seagent.v1.index_pb2 import SYMBOL_KIND_FUNCTION
from seagent.v1.localization_pb2 import Locations

Place = tuple[str, str]  # a path, and a function's name or nothing


async def rank_gold(reader: SnapshotReader, patch: bytes, locations: Locations) -> GoldRanks:
    hunks = read_hunks(patch)
    files = await reader.files(hunks) if hunks else []
    links = {file.path for file in files if not is_ordinary(file)}  # or submodules: no functions
    files = [file for file in files if file.path not in links]
    blobs = await reader.blobs(file.blob_id for file in files)
    contents = {file.path: blobs[file.blob_id] for file in files}
    functions = await asyncio.to_thread(
        changed_functions, contents, {p: h for p, h in hunks.items() if p not in links}
    )
    symbols = [each.symbol for each in locations.symbols]
    return GoldRanks(
        files=_ranked([(path, "") for path in hunks], [(f.path, "") for f in locations.files]),
        functions=_ranked(
            functions, [(s.path, s.name) for s in symbols if s.kind == SYMBOL_KIND_FUNCTION]
        ),
    )


def changed_functions(contents: dict[str, bytes], hunks: dict[str, list[Hunk]]) -> list[Place]:
    """Return the existing functions that the hunks change, or none if a hunk does not fit."""
    changed = []
    for path, of_file in hunks.items():
        source = source_of(contents.get(path, b""))
        patched = apply_hunks(source, of_file)
        if patched is None:
            return []
        before, after = _functions(path, source), _functions(path, patched)
        changed += [(path, name) for name, versions in before.items() if versions - after[name]]
    return changed


def _functions(path: str, source: bytes) -> defaultdict[str, set[bytes]]:
    """Return each name's texts: overloads share a name, as do a property's getter and setter."""
    lines, texts = source.split(b"\n"), defaultdict(set)
    for found in definitions_of(language_of(path), source):
        if found.kind == SYMBOL_KIND_FUNCTION:
            texts[found.name].add(b"\n".join(lines[found.start_line - 1 : found.end_line]))
    return texts


def _ranked(gold: Iterable[Place], ranking: Iterable[Place]) -> list[GoldLocation]:
    ranks = {place: rank for rank, place in enumerate(dict.fromkeys(ranking), 1)}
    return [GoldLocation(path=p, name=name, rank=ranks.get((p, name), 0)) for p, name in gold]
