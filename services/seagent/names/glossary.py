"""Every name in a snapshot, in memory: its paths, its words and its files' scopes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

from seagent.core.messages import grouped
from seagent.languages.roles import role_of
from seagent.names.outlines import Outline
from seagent.names.python import Scope
from seagent.names.syntax import WORD, subwords_of
from seagent.v1.index_pb2 import FILE_ROLE_SOURCE

_DOCUMENT = re.compile(r"\.(md|mdx|rst|txt|adoc|tex|ipynb)$|(^|/)[A-Z]+$|^docs?/(?!.*\.py$)")
_CHANGELOG = re.compile(r"^(docs?/)?(releases/|change(s|log)\.(md|rst|txt))", re.IGNORECASE)
_LAST_WORD = re.compile(r"(?<=[a-zA-Z])[A-Z][a-z]+$")
_USUAL_FILES = 3


class Glossary:
    def __init__(self, repo: str, paths: list[str], outlines: Mapping[str, Outline]) -> None:
        self._outlines = outlines
        self._scopes: dict[str, Scope] = {}
        self.files = set(paths)
        self.folders = {path[:at] for path in paths for at, c in enumerate(path) if c == "/"}
        self.sources = {path for path in outlines if role_of(path) == FILE_ROLE_SOURCE}
        self._source_folders = {part for path in self.sources for part in path.split("/")[:-1]}
        self.suffixes = {path.rpartition(".")[2] for path in self.sources}
        self.words: set[str] = set()  # of code, configuration and templates
        self.prose = set(WORD.findall(" ".join(paths)))  # of comments, documents and paths
        self.usages = Counter[str]()  # how many files have each of Outline.habits
        self._definers: dict[str, list[str]] = defaultdict(list)
        for path, outline in outlines.items():
            if _CHANGELOG.search(path):  # it names what is gone
                continue
            (self.prose if _DOCUMENT.search(path) else self.words).update(outline.words.split())
            self.prose.update(outline.prose.split())
            self.usages.update(outline.habits.split())
            for name in outline.defined.split():
                self._definers[name].append(path)
        self.roots = dict(filter(None, map(self._root, sorted(self.sources))))
        packages = {u[8:] for u in self.usages if u.startswith("package=")} - {"main"}
        name = repo.removesuffix(".git").rstrip("/").rpartition("/")[2].lower()
        self.packages = packages | (set() if self.roots else {name})  # in other languages
        self.own_names = {name, *self.roots, *packages}
        own_words = set[str]().union(*(outlines[path].words.split() for path in self.sources))
        self._subwords = set(subwords_of(" ".join(own_words)))
        entries = len(self.words) + len(self.prose) + len(self.usages) + len(paths)
        self.size = 150 * entries + sum(sum(map(len, each)) for each in outlines.values()) + 1

    def scope(self, path: str) -> Scope:
        if path not in self._scopes:
            outline = self._outlines.get(path)
            self._scopes[path] = json.loads(outline.scope) if outline else {"*": ["?"]}
        return self._scopes[path]

    def definers(self, name: str) -> list[str]:
        """Return the files that define a name at their top level: source files, if any does."""
        paths = self._definers.get(name, [])
        return [path for path in paths if path in self.sources] or paths

    def has(self, name: str) -> bool:
        """Tell whether a source file defines the name at its top level."""
        return not self.sources.isdisjoint(self.definers(name))

    def unknown_subwords(self, name: str) -> list[str]:
        """Return the words in a name that occur in none of the source's names."""
        return [word for word in subwords_of(name) if word not in self._subwords]

    def is_source_folder(self, folder: str) -> bool:
        return folder in self._source_folders

    def mentions(self, word: str) -> bool:
        return word in self.words or word in self.prose

    def depends_on(self, package: str) -> bool:
        return f"needs={package}" in self.usages and package not in self.roots

    def is_often_imported(self, name: str) -> bool:
        return self.usages[f"import={name}"] >= _USUAL_FILES

    def endings(self, path: str) -> list[str]:
        """Return the files and folders whose paths end with this one."""
        namesakes = self._by_last_name.get(path.rpartition("/")[2], [])
        return [each for each in namesakes if f"/{each}".endswith(f"/{path}")]

    def usual_class(self, variable: str) -> str:
        """Return the class, if any, that variables of this name usually have in the codebase."""
        kinds = self._kinds.get(variable, Counter())
        kind, files = kinds.most_common(1)[0] if kinds else ("", 0)
        return kind if files >= _USUAL_FILES and 2 * files > kinds.total() else ""

    def ends_like_ours(self, name: str) -> bool:
        """Tell whether a name in camel case ends as one of ours does, such as in Error."""
        last = _LAST_WORD.search(name)
        return bool(last and last[0] in self._last_words)

    def _root(self, path: str) -> tuple[str, str] | None:
        """Return the top-level module that a file belongs to, and that module's path."""
        *folders, name = path.split("/")
        if not name.endswith(".py"):
            return None
        for depth, folder in enumerate(folders, 1):
            if f"{(place := '/'.join(folders[:depth]))}/__init__.py" in self.files:
                return folder, place
        start = int(folders[:1] in (["src"], ["lib"]))
        if len(folders) == start:
            return name[:-3], path[:-3]
        return folders[start], "/".join(folders[: start + 1])

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        return grouped((*self.files, *self.folders), lambda path: path.rpartition("/")[2])

    @cached_property
    def _kinds(self) -> dict[str, Counter[str]]:
        kinds: dict[str, Counter[str]] = defaultdict(Counter)
        for usage, files in self.usages.items():
            variable, _, kind = usage.partition("=")
            if kind:
                kinds[variable][kind] = files
        return kinds

    @cached_property
    def _last_words(self) -> set[str]:
        ours = (name for name, paths in self._definers.items() if self.sources.intersection(paths))
        return {last[0] for name in ours if (last := _LAST_WORD.search(f"x{name}"))}
