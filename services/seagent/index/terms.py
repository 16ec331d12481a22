"""Text into search terms: each identifier whole, and its words stemmed.

A term is a 32-bit hash, so blobs are indexed apart, with no vocabulary to agree on.
"""

import re
import threading
import zlib
from functools import lru_cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

_WORD_BYTES = bytes(b if b > 127 or re.match(r"\w", chr(b)) else ord(" ") for b in range(256))
_IDENTIFIER = re.compile(r"[^\W\d]\w{1,79}")
_MAX_REMEMBERED = 300_000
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


class _Terms(dict[bytes, str]):
    """The terms of each token met so far, so that most lookups run no Python code.

    A term is four Latin-1 characters, since strings are joined five times as fast as bytes.
    """

    def __missing__(self, token: bytes) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        terms = "".join(map(_identifier_terms, _IDENTIFIER.findall(token.decode(errors="replace"))))
        if len(token) < 100:
            self[token] = terms
        return terms


_terms = _Terms()


def term_of(text: str) -> int:
    return zlib.crc32(text.encode())


def terms_of(text: bytes) -> NDArray[np.uint32]:
    """Return a text's terms in order, with repeats."""
    tokens = text.translate(_WORD_BYTES).split()
    return np.frombuffer("".join(map(_terms.__getitem__, tokens)).encode("latin-1"), "<u4")


def spellings(text: str) -> dict[int, str]:
    """Return the first word or identifier of a text that gives each of its terms."""
    found: dict[int, str] = {}
    for identifier in dict.fromkeys(_IDENTIFIER.findall(text)):
        for word in (*_WORD.findall(identifier), identifier):
            for term in terms_of(word.encode())[-1:].tolist():  # a whole follows its parts
                found.setdefault(term, word)
    return found


def _identifier_terms(identifier: str) -> str:
    words, whole = _WORD.findall(identifier), identifier.replace("_", "")
    stems = "".join(map(_stem, words))
    return stems if [whole] == words else stems + _packed(f"_{whole.lower()}")


@lru_cache(_MAX_REMEMBERED)
def _stem(word: str) -> str:
    if len(word) < 2 or word.lower() in _STOP_WORDS:
        return ""
    with _stemming:
        return _packed(_stemmer.stemWord(word.lower()))


def _packed(text: str) -> str:
    return term_of(text).to_bytes(4, "little").decode("latin-1")
