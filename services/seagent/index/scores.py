"""How well each file and chunk of a corpus matches queries, by their text alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from seagent.index.bm25 import Bits, Floats, Matches, Terms
from seagent.index.corpus import Corpus
from seagent.index.terms import spellings, terms_of
from seagent.v1 import index_pb2 as pb


@dataclass(frozen=True)
class Scores:
    files: Floats
    chunks: Floats | None = None
    words: Sequence[str] = ()  # if the query asks to explain. The bits say who has which.
    file_words: Bits | None = None
    chunk_words: Bits | None = None


def query_terms(phrases: Iterable[pb.Phrase]) -> Terms:
    uses: dict[int, float] = defaultdict(float)
    for phrase in phrases:
        weight = min(abs(phrase.weight), 1e6) if abs(phrase.weight) > 0 else 1
        for term, count in Counter(terms_of(phrase.text.encode()).tolist()).items():
            uses[term] += count * weight
    return uses


def score_text(corpus: Corpus, aspect: int, queries: Sequence[pb.Query]) -> list[Scores]:
    """Score queries of one aspect, which share a scan."""
    terms = [query_terms(query.phrases) for query in queries]
    if aspect == pb.ASPECT_PATH:
        files, chunks = corpus.path_words.match(terms), None
        scores = map(Scores, files.scores())
    else:
        chunks = (corpus.name_words if aspect == pb.ASPECT_NAMES else corpus.words).match(terms)
        files = chunks.grouped(corpus.file_of_chunk, len(corpus.paths))
        # In a file, repeats say more. A long function is likelier to change: length costs less.
        scores = map(Scores, files.scores(k1=3), chunks.scores(b=0.5))
    return [
        _explained(each, query, number, files, chunks) if query.explain else each
        for number, (query, each) in enumerate(zip(queries, scores, strict=True))
    ]


def _explained(
    scores: Scores, query: pb.Query, number: int, files: Matches, chunks: Matches | None
) -> Scores:
    terms = files.telling_terms(number)
    spelled = spellings("\n".join(phrase.text for phrase in query.phrases))
    return replace(
        scores,
        words=[spelled[term] for term in files.wanted[terms].tolist()],
        file_words=files.holders(terms),
        chunk_words=chunks.holders(terms) if chunks else None,
    )
