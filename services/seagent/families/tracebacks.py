"""Finds each failing test's traceback in a log, by the headings that test runners print.

A patch can print anything, so nothing here bears on a verdict.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from seagent.core.colours import plain_text

_MOST_HEADINGS = 100_000
_HEADING_BYTES, _TRACEBACK_BYTES, _ERROR_CHARACTERS = 2000, 100_000, 300
# This finds the lines that may be headings. It is the only pattern to see the whole log.
_CANDIDATE = re.compile(
    rb"\n(?:\x1b\[[\d;]{0,9}m){0,4}"
    rb"(?:_+ [^_]|_+ _\w|(?:ERROR|FAIL): \S+ \(|(?:ERROR|FAILED)(?:\x1b\[0m)? \S+\.py"
    rb"|(?:=== | {0,16}--- )FAIL: |---- |  \xe2\x97\x8f )"
)
_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        # unittest, which prints a test's docstring below its name
        r"(?:ERROR|FAIL): (\S+ \([^\s)]+\)).*\n(?:(.+)\n-{10})?",
        r"_+ \S+\.py:(\w+) _*\n",  # SymPy
        r"_+ (?:ERROR at \w+ of )?(.+) _+\n",  # pytest
        r"(?:=== | *--- )FAIL: (?:\S+ )?(\S+) \(",  # Go
        r"---- (\S+) stdout ----",  # Rust
        r"  ● (.+)",  # Jest
    )
]
_SUMMARY = re.compile(r"(?:FAILED|ERROR) (\S+\.py.*?)(?: - (.*))?\n")  # pytest's, near the end
_OF_UNITTEST = re.compile(r"(\S+) \((\S+)\)")
_END = re.compile(r"^(={3}|-+ Captured |Ran \d+ tests? in )", re.MULTILINE)
_EXPLAINED = re.compile(r"(?:^E(?: .*)?\n)+", re.MULTILINE)  # as pytest marks an exception
_RAISED = re.compile(r"^E +((?:\w+\.)*[A-Z]\w*(?:: .*|:?)|assert .*)$", re.MULTILINE)
_AFTER_FRAMES = re.compile(r'^  File ".*\n(?:  (?!File ").*\n)*([\w.<>]+(?::.*)?)$', re.MULTILINE)
_IN_OTHER_LANGUAGES = re.compile(
    r"^[ \t]*((?:[\w.]*(?:Error|Exception)|panic): .*|thread '.*|\w+_test\.go:\d+: .*)", re.M
)


@dataclass(frozen=True)
class Traceback:
    title: str
    start: int
    end: int
    said: str = ""  # the error, where the heading is all that there is


class Tracebacks:
    def __init__(self, log: bytes) -> None:
        self._log = log
        self._by_title: dict[str, list[Traceback]] = defaultdict(list)
        self._headed: list[Traceback] = []
        self._summaries: list[Traceback] = []
        self._read_headings()

    def own(self, test: str, has_failed: bool = False) -> Traceback | None:
        """Return the traceback under this test's own name."""
        path, _, inner = test.partition("::")
        names, bracket, parameters = inner.partition("[")
        alike = self._by_title.get(names.replace("::", ".") + bracket + parameters, [])
        # These headings leave out the file, so one may be that of a namesake.
        if not (has_failed and len(alike) == 1):
            alike = [each for each in alike[:20] if f"{path}:" in self._text(each)]
        return next(iter(alike or self._by_title.get(test, [])), None)

    def shared(self, test: str) -> Traceback | None:
        """Return the traceback of a failed import or set-up, which kept this test from running."""
        owner = test.partition(" (")[2].removesuffix(")").split(".")
        scopes = (".".join(owner[:depth]) for depth in range(len(owner), 0, -1))
        titles = [f"ERROR collecting {test.partition('::')[0]}"]
        for scope in scopes:
            titles += [f"setUpClass ({scope})", f"setUpModule ({scope})"]
            titles += [f"import {scope}", f"import {scope.rpartition('.')[2]}"]
        return next((self._by_title[each][0] for each in titles if each in self._by_title), None)

    def reported(self, most: int) -> list[Traceback]:
        """Return the failures that the log reports. pytest gives passing tests headings too."""
        return list(filter(self.error, self._headed[:most])) or self._summaries[:most]

    def last(self) -> Traceback | None:
        """Return the exception nearest to the log's end, for a run that crashed."""
        start = max(0, len(self._log) - _TRACEBACK_BYTES)
        if not (error := _error_in(plain_text(self._log[start:]) + "\n")):
            return None
        line = max(start, self._log.rfind(error[:40].encode(), start))
        opening = self._log.rfind(b"Traceback (most recent", max(0, line - 20_000), line)
        return Traceback("", self._log.rfind(b"\n", 0, max(opening, 0) or line) + 1, line, error)

    def error(self, traceback: Traceback) -> str:
        """Return the exception that a traceback ends in, with the first line of its message."""
        if traceback.said:
            return traceback.said[:_ERROR_CHARACTERS]
        body = self._text(traceback).partition("\n")[2]
        return _error_in(_END.split(body, maxsplit=1)[0] + "\n")

    def _text(self, traceback: Traceback) -> str:
        end = min(traceback.end, traceback.start + _TRACEBACK_BYTES)
        return plain_text(self._log[traceback.start : end])

    def _read_headings(self) -> None:
        end = _Heading(len(self._log), [])
        for heading, following in pairwise([*_headings(self._log), end]):
            start, titles, is_summary, said = heading
            traceback = Traceback(titles[0], start, start if is_summary else following.start, said)
            (self._summaries if is_summary else self._headed).append(traceback)
            for title in dict.fromkeys(alias for each in titles for alias in _aliases(each)):
                self._by_title[title].append(traceback)


class _Heading(NamedTuple):
    start: int
    titles: list[str]
    is_summary: bool = False
    said: str = ""


def _headings(log: bytes) -> Iterator[_Heading]:
    for candidate in islice(_CANDIDATE.finditer(log), _MOST_HEADINGS):
        start = candidate.start() + 1
        lines = log[start : start + _HEADING_BYTES].split(b"\n", 3)[:3]
        text = plain_text(b"\n".join([*lines, b""]))
        if heading := next(filter(None, (each.match(text) for each in _HEADINGS)), None):
            yield _Heading(start, [title for title in heading.groups() if title])
        elif summary := _SUMMARY.match(text):
            yield _Heading(start, [summary[1]], is_summary=True, said=summary[2] or "")


def _aliases(title: str) -> Iterator[str]:
    """Yield the names under which a dataset may know the test with this heading."""
    yield title.strip()
    yield title.replace(" \u203a ", " ")  # Jest puts this sign between a suite and its test
    if "[" in title:  # SWE-bench's parsers cut a test's parameters at their first space
        yield title.partition(" ")[0]
    if named := _OF_UNITTEST.fullmatch(title):
        name, owner = named.groups()
        is_module = owner.startswith("unittest.loader.")
        yield f"import {name}" if is_module else f"{owner.removesuffix(f'.{name}')}::{name}"


def _error_in(text: str) -> str:
    """Of chained exceptions, the last one ended the test."""
    if blocks := _EXPLAINED.findall(text):
        found = _RAISED.findall(blocks[-1])[:1] or [blocks[-1][1:].strip().partition("\n")[0]]
    else:
        found = _AFTER_FRAMES.findall(text)[-1:] or _IN_OTHER_LANGUAGES.findall(text)[:1]
    return str(found[0]).strip()[:_ERROR_CHARACTERS] if found else ""
