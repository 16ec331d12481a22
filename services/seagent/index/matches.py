"""Picks the best files by their scores, and turns them into the API's messages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from seagent.index.bm25 import Floats, Numbers
from seagent.index.corpus import Corpus
from seagent.index.scores import Scores
from seagent.languages.imports import imported_modules, module_names
from seagent.v1 import index_pb2 as pb

_BEST_SYMBOLS = 10
_MAX_SYMBOLS = 2000


def best_files(
    corpus: Corpus, scores: Sequence[Scores], role_weights: Mapping[int, float], limit: int
) -> Iterator[pb.FileMatch]:
    """Order files by the mean of their own summed score and their best chunk's."""
    weights = np.array([role_weights.get(role, 1.0) for role in corpus.roles.tolist()])
    of_chunks = [s.files[corpus.file_of_chunk] if s.chunks is None else s.chunks for s in scores]
    chunks = _scaled(np.sum(of_chunks, axis=0) * weights[corpus.file_of_chunk])
    files = _scaled(np.sum([each.files for each in scores], axis=0) * weights)
    files = (files + corpus.best_of_each_file(chunks)) / 2
    for file in _best(files, limit):
        span = corpus.chunks_of(file)
        best = [span.start + chunk for chunk in _best(chunks[span], _BEST_SYMBOLS)]
        symbols = [
            pb.SymbolMatch(symbol=symbol, score=chunks[chunk])
            for chunk, symbol in zip(best, corpus.symbols(file, best), strict=True)
        ]
        yield pb.FileMatch(path=corpus.paths[file], score=files[file], symbols=symbols)


def scored_files(
    corpus: Corpus, scores: Sequence[Scores], limit: int, paths: Iterable[str]
) -> Iterator[pb.ScoredFile]:
    total = np.zeros(len(corpus.paths))
    for each in scores:
        total += _scaled(each.files)
        if each.chunks is not None:
            total += _scaled(corpus.best_of_each_file(each.chunks))
    chosen = {corpus.numbers[path] for path in paths if path in corpus.numbers}
    for role in (pb.FILE_ROLE_SOURCE, pb.FILE_ROLE_TEST, pb.FILE_ROLE_OTHER):
        # Other files make up for a lack of source, as in a repository of documents.
        most = max(limit // 10, limit - len(chosen)) if role != pb.FILE_ROLE_SOURCE else limit
        chosen.update(_best(total * (corpus.roles == role), most))
    modules = {name: corpus.paths[f] for f in chosen for name in module_names(corpus.paths[f])}
    for file in sorted(chosen):
        path, span, names = corpus.paths[file], corpus.chunks_of(file), corpus.names_in(file)
        kept = _best_chunks(scores, span)
        chunks = corpus.chunks[kept]
        imported = (
            modules.get(name)
            for statement in corpus.imports[file].decode().splitlines()
            for name in imported_modules(path, statement)
        )
        yield pb.ScoredFile(
            path=path,
            role=corpus.roles[file],
            scores=[_query_scores(each, file, kept) for each in scores],
            imports=sorted(set(filter(None, imported)) - {path}),
            names=[names[at] for at in (kept - span.start).tolist()],
            kinds=chunks["kind"].tolist(),
            start_lines=chunks["start_line"].tolist(),
            end_lines=chunks["end_line"].tolist(),
        )


def _best_chunks(scores: Sequence[Scores], span: slice) -> Numbers:
    """Return a file's chunks in order, without the worst if they are too many."""
    total = np.zeros(span.stop - span.start)
    for each in scores if len(total) > _MAX_SYMBOLS else ():
        total += 0 if each.chunks is None else _scaled(each.chunks[span])
    return np.sort(np.argsort(-total, kind="stable")[:_MAX_SYMBOLS] + int(span.start))


def _query_scores(scores: Scores, file: int, kept: Numbers) -> pb.QueryScores:
    if not scores.files[file]:
        return pb.QueryScores()
    return pb.QueryScores(
        file=scores.files[file],
        symbols=() if scores.chunks is None else scores.chunks[kept].tolist(),
        file_words=0 if scores.file_words is None else int(scores.file_words[file]),
        symbol_words=() if scores.chunk_words is None else scores.chunk_words[kept].tolist(),
    )


def _scaled(scores: Floats) -> Floats:
    return scores / float(scores.max(initial=0) or 1)


def _best(scores: Floats, limit: int) -> list[int]:
    return [int(at) for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0]
