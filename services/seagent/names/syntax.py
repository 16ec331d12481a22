"""Words, comments and strings, found without a parser, since answers hold fragments of code."""

import re

WORD = re.compile(r"[^\W\d]\w*")
COMPOUND = re.compile(r"[^\W_]_+[^\W_]|^_+[a-zA-Z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_STRING = r"""(?<!\\)(?P<string>"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}')"""
_HASH = re.compile(rf"""(?P<comment>#.*|(?s:\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)))|{_STRING}""")
# An apostrophe before a word with no partner close by is one of Rust's lifetimes.
_SLASH = re.compile(rf"(?P<comment>//.*|(?s:/\*.*?(?:\*/|\Z)))|(?<=[<&])'\w+\b(?!')|{_STRING}")
_SUBWORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")


def non_code(language: str) -> re.Pattern[str]:
    """Return a pattern with the groups `comment`, which includes docstrings, and `string`."""
    return _HASH if language == "python" else _SLASH


def subwords_of(names: str) -> list[str]:
    """Return the words, of three letters or more, that names are made of."""
    return list(map(str.lower, _SUBWORD.findall(names)))


def blanked(text: str) -> str:
    """Replace every character but newlines with a space, so that offsets stay valid."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blank(found: re.Match[str]) -> str:
    return blanked(found[0])
