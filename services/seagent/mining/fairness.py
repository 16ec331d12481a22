"""Whether an instruction is fair, and the names that it must give for the tests to be passable."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from seagent.languages.chunks import definitions_of, source_of
from seagent.languages.definitions import Definition
from seagent.languages.grammars import language_of
from seagent.mining.candidates import changed_lines
from seagent.v1.index_pb2 import SYMBOL_KIND_CLASS
from seagent.v1.records_pb2 import Instance

_LEAST_WORDS = 8
_LEAST_QUOTE = 20  # characters of one line of code, without its white space
_MAX_SIGNATURE = 2000
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_COMMENT = re.compile(r"\s*(#|//|/\*|\*)")
_CONSTRUCTORS = ("__init__", "constructor")
# A constant, an attribute, or a field of a struct.
_ASSIGNED = re.compile(
    r"(?:(?:export |pub |static |const |var |let )*|\s+(?:self|this)\.|\s+(?=[A-Z]))"
    r"(?P<name>\w+)(?:\s*(?::[^=]+)?=(?!=)|: [\w.\[\]]+;?$|\s+[\w.*\[\]]+\s*$)"
)

Sources = Mapping[str, bytes]


def flags_of(text: str, instance: Instance, after: Sources) -> list[str]:
    words = re.findall(r"[^\W\d]{2,}", re.sub(r"https?://\S+", "", text))
    # Chinese and Japanese have no spaces, and about two characters to a word.
    is_thin = len(words) + len(re.findall("[\u3040-\u9fff]", text)) // 2 < _LEAST_WORDS
    return ["thin"] * is_thin + ["quotes_fix"] * _quotes_fix(text, instance, after)


def interface(instance: Instance, before: Sources, after: Sources) -> str:
    """Return the text that tells a solver of the fix's new names that the tests use, if any."""
    added = [line for line in changed_lines(instance.test_patch, b"+") if not _COMMENT.match(line)]
    tests = "\n".join(added)
    parts = []
    for path, content in after.items():
        signatures = list(_new_names(path, before.get(path, b""), content, tests))
        if signatures:
            parts.append(f"In `{path}`:\n\n```\n" + "\n".join(signatures) + "\n```")
        elif path not in before and posixpath.splitext(posixpath.basename(path))[
            0
        ] in _WORD.findall(tests):
            parts.append(f"The new file `{path}`.")
    return "\n\n".join(["The tests use these names, which are new:", *parts]) if parts else ""


def _quotes_fix(text: str, instance: Instance, after: Sources) -> bool:
    def squeezed(code: str) -> str:
        return "".join(code.split())

    said, source = squeezed(text), squeezed(b"".join(after.values()).decode(errors="replace"))
    known = changed_lines(instance.gold_patch, b"-") + changed_lines(instance.test_patch, b"+")
    old = squeezed("".join(known))
    lines = (line for line in changed_lines(instance.gold_patch, b"+") if not _COMMENT.match(line))
    return any(
        len(code) >= _LEAST_QUOTE
        and re.search(r"[=(\[]", code)  # not a sentence of a docstring
        and code in said
        and code in source
        and code not in old
        for code in map(squeezed, lines)
    )


def _new_names(path: str, old: bytes, new: bytes, tests: str) -> Iterator[str]:
    used, keywords = set(_WORD.findall(tests)), set(re.findall(r"(\w+)=(?!=)", tests))
    earlier, now = _signatures(path, old), _signatures(path, new)
    wanted = set()
    for name, signature in now.items():
        *owners, own = name.split(".")
        called = owners[-1] if owners and own in _CONSTRUCTORS else own
        # A new parameter is as hard to guess as a function, even if it is reached through another.
        gained = _parameters(signature) - _parameters(earlier.get(name, ""))
        is_changed = name in earlier and gained and (called in used or gained & keywords)
        if is_changed or (name not in earlier and called in used):
            wanted |= {name, *(".".join(owners[: n + 1]) for n in range(len(owners)))}
    yield from (signature for name, signature in now.items() if name in wanted)

    known = set(
        _WORD.findall(old.decode(errors="replace") + " ".join(now.get(n, "") for n in wanted))
    )
    for line in new.decode(errors="replace").splitlines():
        if (found := _ASSIGNED.match(line)) and found["name"] in used - known:
            known.add(found["name"])
            yield re.sub(r"=.*", "= ...", line).rstrip()


def _parameters(signature: str) -> set[str]:
    untyped = re.sub(r"\[[^()]*?\]", "", signature)
    return set(re.findall(r"[(,]\s*\**([A-Za-z_$][\w$]*)", untyped))


def _signatures(path: str, content: bytes) -> dict[str, str]:
    source = source_of(content)
    lines, language = source.decode(errors="replace").split("\n"), language_of(path)
    found = ((d.name, _signature(d, lines, language)) for d in definitions_of(language, source))
    return {name: text for name, text in found if not re.match(r"\s*@\w+\.(set|dele)ter", text)}


def _signature(definition: Definition, lines: list[str], language: str) -> str:
    """Return a definition up to its body, without its comments."""
    own = lines[definition.start_line - 1 : definition.end_line]
    name = re.compile(rf"(?<![\w$]){re.escape(definition.name.rpartition('.')[2])}(?![\w$])")
    code = [line for line in own if not _COMMENT.match(line)]
    start = next(
        (n for n, line in enumerate(code) if name.search(line) and not _is_marker(line)), 0
    )
    markers = [line for line in code[:start] if re.fullmatch(r"\s*@[\w.]+\s*", line)]
    text, depth = "\n".join(code[start:])[:_MAX_SIGNATURE], 0
    ends = r":" if language == "python" else r"(?<!interface)(?<!struct)\{|=>|;|\n"
    for mark in re.finditer(rf"[(\[]|[)\]]|{ends}", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if not depth and mark[0] not in ")]":
            text = text[: mark.start()]
            break
    colon = ":" * (language == "python" and definition.kind == SYMBOL_KIND_CLASS)
    return "\n".join([*markers, text.rstrip() + colon])


def _is_marker(line: str) -> bool:
    """Tell a decorator or an annotation."""
    return line.lstrip().startswith("@")
