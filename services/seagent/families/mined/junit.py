"""Reads each test's status from JUnit XML."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any

from junitparser import Attr, JUnitXml, JUnitXmlError, TestCase, TestSuite

from seagent.families.mined.grader import name_of


class Status(IntEnum):
    """Of several tests with one name, the highest counts."""

    PASSED = 0
    SKIPPED = 1
    ERROR = 2
    FAILED = 3


Statuses = dict[str, Status]


class _Case(TestCase):
    file = Attr("file")


def read_statuses(xml: bytes) -> Statuses:
    """Return nothing for what is no JUnit XML."""
    statuses: Statuses = {}
    try:
        for name, status in _cases(JUnitXml.fromstring(xml), []):
            statuses[name] = max(status, statuses.get(name, status))
    except (SyntaxError, JUnitXmlError, LookupError, ValueError, RecursionError):
        return {}
    return statuses


def _cases(parent: JUnitXml | TestSuite, suites: list[str]) -> Iterator[tuple[str, Status]]:
    children: Callable[[type], Iterator[Any]] = parent.iterchildren
    for case in children(_Case):
        yield name_of(suites, case.classname or "", case.name or "", case.file or ""), _status(case)
    for suite in children(TestSuite):
        yield from _cases(suite, [*suites, suite.name or ""])
    for document in children(JUnitXml):  # one for each file of a folder
        yield from _cases(document, suites)


def _status(case: TestCase) -> Status:
    if case.is_failure:
        return Status.FAILED
    if case.is_error:
        return Status.ERROR
    return Status.SKIPPED if case.is_skipped else Status.PASSED
