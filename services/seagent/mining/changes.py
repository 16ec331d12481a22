"""Divides a history into changes, however each reached the branch: merged, squashed or rebased."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from seagent.languages.roles import role_of
from seagent.mining.links import closed_issues, pull_request
from seagent.v1.index_pb2 import FILE_ROLE_SOURCE, FILE_ROLE_TEST
from seagent.v1.snapshot_pb2 import HistoryEntry

# What tests read, where `role_of` does not already count it as a test.
_TEST_DATA = re.compile(r"(^|/)(test|spec|fixtures?|test[_-]?data|__\w+__)/|\.(snap|golden)$")
_TEST_CODE = re.compile(r"(^|/)(tests\.py$|__(mocks|fixtures)__/)|[^/]Tests?\.(cs|php|swift)$")
_BRANCH_MERGE = re.compile(r"merge (?!pull request|branch '.*' into '.*'$)", re.IGNORECASE)
_REBASE_SECONDS = 10  # between the commits of one series

History = dict[str, HistoryEntry]


@dataclass(frozen=True)
class Change:
    base: str
    tip: HistoryEntry
    commits: Sequence[HistoryEntry]  # a merge first, and then from the oldest on
    paths: Sequence[str]

    @property
    def tests(self) -> list[str]:
        return list(filter(is_test, self.paths))

    @property
    def fix(self) -> list[str]:
        return [path for path in self.paths if not is_test(path)]

    @property
    def sources(self) -> list[str]:
        return list(filter(is_source, self.paths))

    @property
    def is_candidate(self) -> bool:
        return bool(self.tests and self.sources)


def is_test(path: str) -> bool:
    role = role_of(path)
    is_data = role != FILE_ROLE_SOURCE and _TEST_DATA.search(path)
    return bool(role == FILE_ROLE_TEST or is_data or _TEST_CODE.search(path))


def is_source(path: str) -> bool:
    return role_of(path) == FILE_ROLE_SOURCE and not is_test(path)


def changes_in(entries: Sequence[HistoryEntry]) -> list[Change]:
    """Return the changes, the oldest first. The entries begin with the newest commit."""
    if not entries:
        return []
    return list(_along(entries[0].commit, {e.commit: e for e in entries}, _Ancestry(entries)))


class _Ancestry:
    def __init__(self, entries: Sequence[HistoryEntry]) -> None:
        self._entries = entries
        self._places = {entry.commit: place for place, entry in enumerate(entries)}

    def reaches(self, tip: str, commits: Iterable[str]) -> bool:
        """Tell whether a commit descends from all of these that are in the range."""
        wanted = {self._places[commit] for commit in commits if commit in self._places}
        last, seen, pending = max(wanted, default=-1), set(), [tip]
        while pending:  # a commit comes before its parents, which bounds the search
            place = self._places.get(pending.pop(), last + 1)
            if place <= last and place not in seen:
                seen.add(place)
                pending += self._entries[place].parents
        return wanted <= seen


def _along(tip: str, history: History, ancestry: _Ancestry) -> Iterator[Change]:
    """Follow a line of first parents, and take from `history` all that it reaches."""
    line = []
    while entry := history.pop(tip, None):
        line.append(entry)
        tip = next(iter(entry.parents), "")
    series: list[HistoryEntry] = []
    for entry in reversed(line):
        if series and not _continues(series[-1], entry):
            yield from _of_series(series)
            series = []
        if len(entry.parents) > 1:
            yield from _of_merge(entry, history, ancestry)
        elif entry.parents:
            series.append(entry)
    yield from _of_series(series)


def _of_merge(merge: HistoryEntry, history: History, ancestry: _Ancestry) -> Iterator[Change]:
    side, pending = {}, list(merge.parents[1:])
    while pending:
        if entry := history.pop(pending.pop(), None):
            side[entry.commit] = entry
            pending += entry.parents
    # A branch that catches up with the main line gains changes that were counted there.
    forks = {parent for entry in side.values() for parent in entry.parents} - side.keys()
    is_new = side and ancestry.reaches(merge.parents[0], forks)
    if not is_new or _holds_several(merge, side):
        for parent in merge.parents[1:]:
            yield from _along(parent, side, ancestry)
    else:
        own = [entry for entry in reversed(side.values()) if len(entry.parents) == 1]
        yield Change(merge.parents[0], merge, [merge, *own], merge.paths)


def _holds_several(merge: HistoryEntry, side: History) -> bool:
    """A pull request is one change, unless it brings in a branch that has collected others."""
    # Merging the main line into a branch does not count: that parent is not on the side.
    has_merges = any(parent in side for entry in side.values() for parent in entry.parents[1:])
    has_requests = any(pull_request(entry.message) for entry in side.values())
    if len(merge.parents) > 2 or has_merges or (has_requests and len(side) > 1):
        return True
    whole = [entry for entry in side.values() if _alone(entry).is_candidate]
    issues = {numbers[0] for entry in whole if (numbers := closed_issues(entry.message))}
    subject = merge.message.partition("\n")[0]
    is_request = pull_request(merge.message) and not _BRANCH_MERGE.match(subject)
    return len(issues) > 1 or (len(whole) > 1 and not is_request)


def _continues(earlier: HistoryEntry, later: HistoryEntry) -> bool:
    """Tell two parts of one rebased change, such as a fix and then its tests."""
    if len(later.parents) > 1 or later.author != earlier.author:
        return False
    if any(_alone(each).is_candidate or pull_request(each.message) for each in (earlier, later)):
        return False
    apart = abs(later.commit_time.seconds - earlier.commit_time.seconds)
    is_rebased = apart <= _REBASE_SECONDS and later.author_time != later.commit_time
    mentioned = [set(re.findall(r"#\d+", each.message)) for each in (earlier, later)]
    return is_rebased or bool(set.intersection(*mentioned))


def _of_series(series: list[HistoryEntry]) -> Iterable[Change]:
    if not series:
        return []
    paths = sorted({path for entry in series for path in entry.paths})
    whole = Change(series[0].parents[0], series[-1], series, paths)
    return [whole] if whole.is_candidate else map(_alone, series)


def _alone(entry: HistoryEntry) -> Change:
    return Change(next(iter(entry.parents), ""), entry, [entry], entry.paths)
