import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.languages import definitions
from seagent.languages.chunks import chunk_file
from seagent.languages.grammars import language_of

# The definitions of each source, as name:first-last. A type's name ends with a dot.
CASES = {
    "a.js": (
        """import x from "x";
/** Adds. */
export function add(a, b) {
  function inner() {}
}
export const twice = (a) => a * 2;
class Cart {
  total() {}
  onClick = () => {};
}
Cart.prototype.clear = function () {};
module.exports = {
  load(path) {},
};
""",
        "add:2-5 twice:6-6 Cart.:7-10 Cart.total:8-8 Cart.onClick:9-9 Cart.clear:11-11 load:13-13",
    ),
    "a.ts": (
        """interface Shape { area(): number }
export abstract class Box<T> {
  @bound
  open(lid: T): void {}
}
namespace Inner {
  export function make<T>(): T {}
}
""",
        "Shape.:1-1 Box.:2-5 Box.open:3-4 make:7-7",
    ),
    "umd.js": ("(function () {\n  function inner() {}\n})();\n", "inner:2-2"),
    "a.h": ("BEGIN_SHOP\nclass API Cart : Box {\n  void add() {}\n};\n", "Cart.:2-4 Cart.add:3-3"),
    "A.TSX": ("const Title = () => <h1>{name}</h1>;\n", "Title:1-1"),
    "a.go": (
        """package a

type Stack[T any] struct{}

// Push adds.
func (s *Stack[T]) Push(v T) {
}
var n = 1 // not New's
func New() {}
""",
        "Stack.:3-3 Stack.Push:5-7 New:9-9",
    ),
    "A.java": (
        """class Outer {
  Outer() {}
  /** Runs. */
  @Override
  public void run() {}
  enum Mode {
    ON;
    void flip() {}
  }
}
""",
        "Outer.:1-10 Outer.Outer:2-2 Outer.run:3-5 Outer.Mode.:6-9 Outer.Mode.flip:8-8",
    ),
    "a.rs": (
        """/// A stack.
#[derive(Debug)]
struct Stack<T>(Vec<T>);
impl<T> Drop for Stack<T> {
    fn drop(&mut self) {}
}
mod tests {
    fn works() {}
}
""",
        "Stack.:1-3 Stack.drop:5-5 tests.works:8-8",
    ),
    "a.c": (
        """struct node *head;
typedef struct { int a; } pair;
#ifdef FAST
static char *name(struct node *n) {
}
#endif
int declared(void);
""",
        "pair.:2-2 name:4-5",
    ),
    "a.cpp": (
        """namespace shop {
template <typename T>
class Cart {
  int total() const { return 0; }
  ~Cart() {}
};
const int& Box<T>::size() {}
}
""",
        "Cart.:2-6 Cart.total:4-4 Cart.~Cart:5-5 Box.size:7-7",
    ),
    "old.py": ("def a():\n  print 'x'\ndef b(:\n  'open\nclass C:\n\tpass\n", None),
}


@pytest.mark.parametrize("path", [path for path, (_, found) in CASES.items() if found])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_definitions_are_named_and_placed(path, line_end):
    source, expected = CASES[path]
    chunks = chunk_file(language_of(path), source.replace("\n", line_end).encode())
    found = [f"{c.name}{'.' * (c.kind == 2)}:{c.start_line}-{c.end_line}" for c in chunks if c.name]
    assert " ".join(found) == expected


def test_a_syntax_error_hides_no_other_definition():
    names = {chunk.name for chunk in chunk_file("python", CASES["old.py"][0].encode())}
    assert {"a", "C"} <= names


@pytest.mark.parametrize("path", CASES)
@given(data=st.data())
def test_jumbled_source_is_covered_once(path, data):
    lines = [*CASES[path][0].encode().split(b"\n"), b"\xff", b"{", b"'''", b"\x0c\r"]
    content = b"\n".join(data.draw(st.lists(st.sampled_from(lines))))
    chunks = chunk_file(language_of(path), content)
    assert sorted(b" ".join(chunk.text for chunk in chunks).split()) == sorted(content.split())


@pytest.mark.parametrize("nested", [b"namespace a {", b"struct a {", b"("])
def test_deep_nesting_is_no_error(nested):
    assert chunk_file("cpp", nested * 3000)


def test_python_too_deep_for_its_grammar_is_cut_into_windows():
    source = "".join(f"{' ' * depth}if x:\n" for depth in range(600)) + " " * 600 + "'open"
    assert len(chunk_file("python", source.encode())) == 11


def test_a_file_that_outlasts_the_time_limit_is_cut_into_windows(monkeypatch):
    wide = "".join(f"int größe_{n}() {{}}\n" for n in range(500))  # its characters straddle reads
    assert [c.name for c in chunk_file("c", wide.encode())] == [f"größe_{n}" for n in range(500)]
    monkeypatch.setattr(definitions, "_PARSE_SECONDS", 0.05)
    source = b"int f() {}\n" + b"/* " * 300_000 + b"\n"  # the lexer seeks the end of each comment
    assert [(c.name, c.text) for c in chunk_file("c", source)] == [("", source)]
    assert not definitions.parses("c", source.decode())
