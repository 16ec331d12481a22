"""What an answer's code binds for itself. Scopes are ignored: a name bound anywhere is bound."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from seagent.names.mentions import Mention
from seagent.names.python import CALL
from seagent.names.syntax import WORD

Parts = tuple[str, ...]

CLASS = re.compile(r"^ *class +(\w+)(?:\[[^\]\n]*\])? *(?:\(([^()]{0,500})\))?", re.MULTILINE)
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|type|struct|enum|interface|trait|mod|func(?: \([^()\n]{0,200}\))?)"
    r" +\*?(\w+)"
)
# Each captures text in which every word is a name being bound.
_BINDERS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\b(?:const|let|var|as) +((?:mut )?\w+|[\[{(][^=\n]{0,300})",
        r"\bfor\b([^\n:]{1,200}?)\b(?:in|of)\b",
        r"\blambda\b([^:\n]{0,200}):",
        r"^ {0,80}([\w(][\w, *()]{0,200}?)(?::[^=\n]{0,80})?=(?![=>])",
        r"\b(\w+) {0,80}(?::=|=(?!=))",
        r"\(([^()]{0,300})\) *=>",
        r"^ {0,80}(?:[\w<>\[\],.?]+ ){0,8}(\w+)\([^()\n]*\)[^;\n()]{0,80}\{",
    )
]
_SIGNATURE = re.compile(r"\b(?:def|function|func|fn)\b[^()\n]{0,200}\(([^)]{0,2000})")
_PARAMETER = re.compile(r"(?:^|,)[\s*&]*(\w+)")
_ATTRIBUTE = re.compile(r"\.(\w+) *(?::[^=\n]{0,80})?=(?!=)")
_ASSIGNED = re.compile(r"^ {0,80}(?:(?:const|let|var|mut) ){0,2}(\w+) :?= *(?:new )?", re.MULTILINE)
_DECLARED = [
    re.compile(pattern)
    for pattern in (
        r"\b(?P<name>\w+): (?P<type>[A-Z][\w.]*) *[,)=]",
        r"(?<![\w.])(?P<type>[A-Z]\w*) (?P<name>[a-z]\w*) *[,)=]",
        r"[(,] ?(?P<name>\w+) \*(?P<type>[\w.]+)[,)]",
    )
]


@dataclass
class Bindings:
    local: set[str] = field(default_factory=set)
    definitions: set[str] = field(default_factory=set)
    imports: dict[str, Parts] = field(default_factory=dict)
    values: dict[str, Parts] = field(default_factory=dict)  # a call or a type, if it has only one
    bases: dict[str, list[Parts]] = field(default_factory=dict)  # of its classes
    attributes: set[str] = field(default_factory=set)  # that it assigns to
    stars: list[Parts] = field(default_factory=list)  # modules that it imports everything from

    def read(self, code: str, used: Mapping[int, Mention]) -> None:
        """Record what code binds. It has no comments, strings or imports; `used` is by offset."""
        self.definitions.update(_DEFINED.findall(code))
        stretches = [each for binder in _BINDERS for each in binder.findall(code)]
        self.local.update(
            self.definitions,
            *(WORD.findall(each) for each in stretches if not re.search(r"\w\(", each)),
            *map(_PARAMETER.findall, _SIGNATURE.findall(code)),
        )
        self.attributes.update(_ATTRIBUTE.findall(code))
        for name, bases in CLASS.findall(code):
            self.bases[name] = [tuple(b.strip().split(".")) for b in bases.split(",") if b.strip()]
        for found in (each for pattern in _DECLARED for each in pattern.finditer(code)):
            self._assign(found["name"], tuple(found["type"].split(".")))
        for found in _ASSIGNED.finditer(code):
            value, rest = used.get(found.end()), code[found.end() : found.end() + 2000]
            is_made = value and value.called and _is_one_call(rest[value.end - value.start :])
            self._assign(found[1], (*value.parts, CALL) if value and is_made else ())

    def _assign(self, name: str, value: Parts) -> None:
        self.values[name] = value if self.values.get(name, value) == value else ()


def _is_one_call(text: str) -> bool:
    """Tell whether a statement ends with the bracket that closes the text's first."""
    depth = 0
    for bracket in re.finditer(r"[()]", text[: text.rfind(")") + 1]):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bool(re.match(r"[ ;]*(\n(?!\s*\.)|$)", text[bracket.end() :]))
    return False
