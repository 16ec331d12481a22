"""The scanner is only a short cut, so it must agree with tree-sitter."""

import textwrap

from hypothesis import given
from hypothesis import strategies as st

from seagent.languages import python
from seagent.languages.definitions import parse_definitions

SIMPLE = [
    "pass",
    "x = 1,\ndef after_a_comma(): pass",
    'text = """\n\ndef not_one():\n    pass\n"""',
    "text = 'it\\'s' + \"# no comment\"  # don't",
    "total = f(\n    1,\n2,\n)",
    "total = 1 + \\\n    2",
    "# class Remark:\n\ny = [\n    '('\n]",
    "class Bare: pass",
    "definition = classic = iffy = 1",
]
HEADS = [
    "def f(a):",
    "async def größe(\n    a,\n) -> 'x':  # why",
    "@first\n@second(\n    1,\n)\ndef g():",
    "class A:",
    "@dataclass\nclass B(\n    A,\n):",
    "if x:",
    "with a as b:",
]


def block(statements):
    gaps = st.sampled_from(["\n", "\n\n", "\n\n\n"])
    return st.builds(str.join, gaps, st.lists(statements, min_size=1, max_size=4))


STATEMENTS = st.recursive(
    st.sampled_from(SIMPLE),
    lambda inner: st.builds(
        lambda head, body, indent: f"{head}\n{textwrap.indent(body, indent)}",
        st.sampled_from(HEADS),
        block(inner),
        st.sampled_from(["  ", "    "]),
    ),
    max_leaves=12,
)


@given(block(STATEMENTS))
def test_it_finds_what_the_parser_finds(text):
    source = f"{text}\n".encode()
    assert python.scan(source) == list(parse_definitions("python", source))


@given(block(STATEMENTS))
def test_parts_that_scan_hold_the_definitions_of_the_whole(text):
    source = f"{text}\n".encode()
    parts = python.cut(source)
    assert b"".join(parts) == source
    if None not in (scanned := list(map(python.scan, parts))):
        assert [d.name for part in scanned for d in part] == [d.name for d in python.scan(source)]


def test_an_open_string_is_left_to_the_parser():
    assert python.scan(b'def f():\n    """never closed\n') is None
