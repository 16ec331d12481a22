"""A short cut past tree-sitter for plainly laid out Python, at a twentieth of its cost.

An outline needs only indentation and strings. Anything ambiguous is left to the parser.
"""

import re

from seagent.languages.definitions import MAX_NAME, Definition
from seagent.v1.index_pb2 import SYMBOL_KIND_CLASS, SYMBOL_KIND_FUNCTION

# Groups are atomic, (?>(?:x)*), since before 3.11.5 `re` mishandles the possessive (?:x)*+.
_STRING = "|".join(
    rf"{q * 3}(?>(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*){q * 3}"
    rf"|{q}(?!{q * 2})(?>(?:[^{q}\\\n]++|\\.)*){q}"
    for q in "\"'"
)
_GAP = r"(?>(?:[ \t]*+(?:\#[^\n]*+)?\n)*)"  # blank lines and comments
_NEXT_DEFINITION = rf"{_GAP}[ \t]*+(?:def\ |class\ |async\ |@)"
# Inside brackets a statement goes on at any indentation.
_CONTINUED = rf"(?<=[,(\[{{+%])\n(?!{_NEXT_DEFINITION}){_GAP}|\n{_GAP}[ \t]*+[)\]}}]"
_CODE = rf"[^\n\"'\#\\]++|{_STRING}|\\\n|\#[^\n]*+|{_CONTINUED}"
_BLOCK = rf"(?>(?:{_CODE}|\n{_GAP}(?P=indent)[ \t]++(?=[^\n\#]))*)"  # with all deeper lines
_STATEMENT = re.compile(
    rf"""{_GAP}(?:\Z|(?P<indent>[ \t]*+)(?:
        (?:async[ ]++)?def[ ]++(?P<function>[\w\x80-\xff]++){_BLOCK}
        |(?:class[ ]++(?P<type>[\w\x80-\xff]++)|(?P<branch>if|elif|else|try|except|finally|with)\b)
            (?>(?:{_CODE})*)
        |(?P<decorator>@)?(?![-+*/%|&,.\f]){_BLOCK}
    )\n)""".encode(),
    re.VERBOSE | re.DOTALL,
)
_CUT = re.compile(rb"\n\n(?=def |class |@|async def )")


def cut(source: bytes) -> list[bytes]:
    """Cut before top-level definitions. A part that `scan` accepts means the same on its own."""
    *parts, last = _CUT.split(source)
    return [part + b"\n\n" for part in parts] + [last]


def scan(source: bytes) -> list[Definition] | None:
    """Return the definitions of a source that ends with a newline, or None if in doubt."""
    found: list[Definition] = []
    classes: list[tuple[int, Definition]] = []  # those still open, with their indentation
    at = line = decorated = 0
    while statement := _STATEMENT.match(source, at):
        if statement["indent"] is None:
            return None if decorated else found
        start, stop = statement.span("indent")[0], statement.end()
        first = line + source.count(b"\n", at, start) + 1
        at, line = stop, first - 1 + source.count(b"\n", start, stop)
        depth = len(statement["indent"])
        while classes and classes[-1][0] >= depth:
            classes.pop()
        for _, enclosing in classes:
            enclosing.end_line = line
        if name := statement["function"] or statement["type"]:
            prefix = f"{classes[-1][1].name}." if classes else ""
            kind = SYMBOL_KIND_CLASS if statement["type"] else SYMBOL_KIND_FUNCTION
            qualified = (prefix + name.decode(errors="replace"))[-MAX_NAME:]
            found.append(Definition(qualified, kind, decorated or first, line))
            if statement["type"]:
                classes.append((depth, found[-1]))
        decorated = (decorated or first) if statement["decorator"] else 0
    return None
