"""What an issue says about code outright: traceback frames, paths, modules and names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_MOST = 300  # of each kind, so that a pasted log cannot flood the index with lookups

# Lengths are bounded and starts are anchored, to keep every pattern linear in the issue's size.
_PATH = r"(?<![\w./\\-])[\w./\\-]{1,300}\.[A-Za-z]\w{0,4}\b"
_FRAME = re.compile(
    r'File "(?P<python>[^"\n]{1,300})", line \d+(?:, in (?P<function>\w+))?'
    rf"|(?P<other>{_PATH})(?::\d+:?)? in (?P<other_function>\w+)(?=\(|\s*$)",  # pytest, IPython
    re.MULTILINE,
)
_DOTTED = re.compile(r"(?<![\w./\\])[A-Za-z_]\w{0,79}(?:\.[A-Za-z_]\w{0,79}){1,10}")
_FROM_IMPORT = re.compile(r"\bfrom ([\w.]{1,200}) import (\w{1,80})")
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w{2,79})\b([(`]?)")
_CODE_LIKE = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")


@dataclass(frozen=True)
class Frame:
    path: str
    function: str


@dataclass(frozen=True)
class Mentions:
    frames: list[Frame]  # the innermost first
    paths: list[str]
    modules: list[str]  # dotted
    names: list[str]


def find_mentions(issue: str) -> Mentions:
    frames = [
        Frame(match["python"] or match["other"], match["function"] or match["other_function"] or "")
        for match in _FRAME.finditer(issue)
    ]
    rest = _FRAME.sub(" ", issue)
    dotted = [*_DOTTED.findall(rest), *map(".".join, _FROM_IMPORT.findall(rest))]
    names = [
        name for before, name, after in _NAME.findall(rest) if before or after or _is_code(name)
    ]
    members = [".".join(name.split(".")[-2:]) for name in dotted]
    return Mentions(
        frames=list(dict.fromkeys(reversed(frames)))[:_MOST],
        paths=_few(re.findall(_PATH, rest)),
        modules=_few(prefix for name in dotted for prefix in _prefixes(name)),
        names=_few(names) + _few(members),
    )


def _is_code(name: str) -> bool:
    return bool(_CODE_LIKE.search(name))


def _prefixes(dotted: str) -> list[str]:
    """Give the modules that a dotted name may start with."""
    parts = dotted.split(".")
    return [".".join(parts[:size]) for size in range(2, len(parts) + 1)]


def _few(found: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(found))[:_MOST]
