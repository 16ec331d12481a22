"""Has a chat model reorder the best candidates, in one call."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

from seagent.core.errors import SeagentError
from seagent.llm import Model
from seagent.llm.errors import ContextOverflowError, RejectedError
from seagent.llm.prompts import Prompts, shortened
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import localization_pb2 as pb
from seagent.v1.index_pb2 import Symbol

_SYMBOLS = 15
_FILES = 10  # each is shown by its best symbol, if none of its symbols is among the best
_ISSUE_TOKENS = 2000
_SYMBOL_TOKENS = 250
_ARRAY = re.compile(r"\[\s*\d{1,4}(?:\s*,\s*\d{1,4})*\s*\]")
_REASON = "chosen by the model"

_prompts = Prompts(__package__)


async def rerank(
    model: Model, reader: SnapshotReader, request: pb.LocalizeRequest, response: pb.LocalizeResponse
) -> None:
    """Reorder the response's locations, or leave them as they are and add a warning."""
    locations = response.locations
    symbols = _candidates(locations)
    if len(symbols) < 2:
        return
    texts = await _texts(reader, symbols)
    candidates = [{"symbol": s, "text": text} for s, text in zip(symbols, texts, strict=True)]
    prompt = _prompts.message(
        "user", "rerank", issue=shortened(request.issue, _ISSUE_TOKENS), candidates=candidates
    )
    try:
        reply = await model.reply([prompt])
        response.usage.CopyFrom(reply.usage)
        response.warnings.extend(reply.warnings)
        chosen = [symbols[number - 1] for number in _numbers(reply.text, len(symbols))]
    except SeagentError as error:
        if request.require_model and not isinstance(error, RejectedError):  # the issue's doing
            raise
        if isinstance(error, ContextOverflowError):
            response.usage.CopyFrom(error.usage)
        response.warnings.append(f"reranking failed, so the order is the plain one: {error}")
        return
    _promote(locations.files, [file.path for file in locations.files], [s.path for s in chosen])
    every = [_key(ranked.symbol) for ranked in locations.symbols]
    _promote(locations.symbols, every, list(map(_key, chosen)))


def _candidates(locations: pb.Locations) -> list[Symbol]:
    symbols = [ranked.symbol for ranked in locations.symbols]
    best_of = {symbol.path: symbol for symbol in reversed(symbols)}
    shown = {symbol.path for symbol in symbols[:_SYMBOLS]}
    others = [file.path for file in locations.files[:_FILES] if file.path not in shown]
    return symbols[:_SYMBOLS] + [best_of[path] for path in others if path in best_of]


async def _texts(reader: SnapshotReader, symbols: list[Symbol]) -> list[str]:
    files = await reader.files({symbol.path for symbol in symbols})
    blobs = await reader.blobs(file.blob_id for file in files)
    lines = {file.path: blobs[file.blob_id].decode(errors="replace").split("\n") for file in files}
    return [
        shortened("\n".join(lines[s.path][s.start_line - 1 : s.end_line]), _SYMBOL_TOKENS)
        for s in symbols
    ]


def _numbers(reply: str, most: int) -> list[int]:
    """Read the last array, since a model may think aloud first."""
    last = "".join(_ARRAY.findall(reply)[-1:])
    if numbers := [n for n in map(int, re.findall(r"\d+", last)) if 1 <= n <= most]:
        return numbers
    raise RejectedError("the model's reply names no candidate")


def _key(symbol: Symbol) -> Hashable:
    return symbol.path, symbol.name, symbol.start_line


def _promote(ranked: Any, keys: Sequence[Hashable], chosen: Sequence[Hashable]) -> None:
    """Move the chosen to the front. Each place keeps its score, so that scores still descend."""
    first = [keys.index(key) for key in dict.fromkeys(chosen) if key in keys]
    reordered = [ranked[at] for at in dict.fromkeys([*first, *range(len(keys))])]
    for each, score in zip(reordered, [each.score for each in ranked], strict=True):
        each.score = score
    for each in reordered[: len(first)]:
        each.reasons.insert(0, _REASON)
    del ranked[:]
    ranked.extend(reordered)
