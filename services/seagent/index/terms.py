"""Text into search terms: each identifier whole, and its words stemmed.

A term is a 32-bit hash, so blobs are indexed apart, with no vocabulary to agree on.
"""

import re
import threading
import zlib
from collections import Counter
from functools import lru_cache
from itertools import chain

import Stemmer

_IDENTIFIER = re.compile(r"[^\W\d]\w{1,79}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be because been being but by can could
        def did do does for from had has have here how i if in into is it its just like me my no
        not of on one only or our out self should so some such than that the their them then
        there these they this those to up us was we were what when where which while who why
        will with would you your""",
    )
)
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer keeps state


def count_terms(text: str) -> Counter[int]:
    return Counter(chain.from_iterable(map(_terms, _IDENTIFIER.findall(text))))


@lru_cache(maxsize=200_000)
def _terms(identifier: str) -> tuple[int, ...]:
    words = [word.lower() for word in _WORD.findall(identifier)]
    with _stemming:
        terms = _stemmer.stemWords([w for w in words if len(w) > 1 and w not in _STOP_WORDS])
    if len(words) > 1:
        terms.append("_".join(words))
    return tuple(zlib.crc32(term.encode()) for term in terms)
