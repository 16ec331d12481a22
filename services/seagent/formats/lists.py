"""Reads a list of names from text, as JSON, Python or NumPy writes it."""

import ast
import json
import re
import warnings
from contextlib import suppress

_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
# What is left of a list without its strings. NumPy puts no commas between them.
_FRAME = re.compile(r"(array\()?[\[({][\s,]*+[\])}](,\s*dtype=[\w<]*\))?")


def names_in(text: str) -> object:
    """Raises ValueError, whose message says what the text is."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    frame = _STRING.sub("", text).replace("np.str_()", "").strip()
    if _FRAME.fullmatch(frame.replace("...", "")):
        if "..." in frame:
            raise ValueError("a list that NumPy cut short. Save the dataset as parquet or JSONL")
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(string) for string in _STRING.findall(text)]
    raise ValueError("text that does not hold JSON, or a list as Python writes it")
