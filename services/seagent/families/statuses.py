"""The log parsers and the resolve rule of SWE-bench Pro, SWE-smith, SWE-rebench and SWE-Gym.

A dataset's test names were made by its own parser, so each keeps that parser's quirks. This module
needs only Python 3.6 and its standard library, because converted tasks run it in their images.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator

START, END = ">>>>> Start Test Output", ">>>>> End Test Output"
_STATUSES = ("FAILED", "PASSED", "SKIPPED", "ERROR", "XFAIL")
_STATUS = f"(?P<status>{'|'.join(_STATUSES)})"
_COLOUR, _CONTROL = re.compile(r"\[\d+m"), re.compile("[\x01-\x1f]")

Pairs = Iterator[tuple[str, str]]  # a test's name and its status; the last of a name counts


def statuses_in(log: str, parser: str) -> dict[str, str]:
    """Parse what is between the markers, or all of a log that has none."""
    if START in log:
        log, ended, _ = log.partition(START)[2].partition(END)
        if not ended:
            return {}
    return dict(PARSERS[parser](re.split(r"\r\n?|\n", log)))


def shortfall(statuses: dict[str, str], required: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the required tests that failed, and the absent ones. With neither, it is resolved."""
    names = list(dict.fromkeys(required))
    failed = [name for name in names if statuses.get(name) in ("FAILED", "ERROR")]
    return failed, [name for name in names if name not in statuses]


def _summary(lines: Iterable[str]) -> Pairs:
    """pytest -rA. A name ends at its first space."""
    for line in lines:
        words = (line.replace(" - ", " ") if line.startswith("FAILED") else line).split()
        if line.startswith(_STATUSES) and len(words) > 1:
            yield words[1], words[0]


def _summary_with_short_paths(lines: Iterable[str]) -> Pairs:
    """A parameter that is an absolute path keeps only its last part."""
    for name, status in _summary(lines):
        found = re.match(r"([^[]*)\[(.*)\]", name)
        if found:
            test, parameter = found.groups()
            if re.match("/(?!/)", parameter) and "*" not in parameter:
                parameter = parameter[parameter.rindex("/") :]
            yield f"{test}[{parameter}]", status
        else:
            yield name, status


def _summary_or_verbose(lines: Iterable[str], noise: str = "(?!)") -> Pairs:
    for coloured in lines:
        line = re.sub(noise, "FAILED", _CONTROL.sub("", _COLOUR.sub("", coloured)))
        words = line.split()
        if line.startswith(_STATUSES):
            yield from _summary([line])
        elif line.endswith(_STATUSES) and len(words) > 1:
            yield words[0], words[1]


def _matching(*patterns: str) -> Callable[[list[str]], Pairs]:
    """Make a parser of patterns that have the groups `name` and `status`."""
    words = {"ok": "PASSED", "skipped": "SKIPPED", "FAIL": "FAILED"}
    compiled = [re.compile(pattern) for pattern in patterns]

    def parse(lines: list[str]) -> Pairs:
        for line in lines:
            found = next(filter(None, (each.match(line) for each in compiled)), None)
            if found:
                yield found["name"], words.get(found["status"], found["status"])

    return parse


def _last_word(lines: list[str]) -> Pairs:
    for line in lines:
        if "PASSED" in line or "FAILED" in line:
            yield line.split()[-1], "PASSED" if "PASSED" in line else "FAILED"


def _output_json(lines: list[str]) -> Pairs:
    """What Pro's own parsers write. There, only a pass counts, and one pass is enough."""
    text = "\n".join(lines)
    try:
        tests = json.JSONDecoder().raw_decode(text, text.index("{"))[0]["tests"]
        passed = {test["name"] for test in tests if test["status"] == "PASSED"}
        names = {test["name"] for test in tests}
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    yield from ((name, "PASSED" if name in passed else "FAILED") for name in names)


PARSERS: dict[str, Callable[[list[str]], Pairs]] = {
    "parse_log_pytest": _summary,
    "parse_log_pytest_options": _summary_with_short_paths,
    "parse_log_pytest_v2": _summary_or_verbose,
    "parse_log_pytest_pydantic": lambda lines: _summary_or_verbose(lines, r"FAILED\s*\[.*?\]"),
    "pytest_verbose": _matching(rf"(?P<name>\S+)\s+{_STATUS}"),
    "pytest_xdist": _matching(rf"\[gw\d+\]\s{_STATUS}\s(?P<name>\S+)"),
    "pytest_summary": _matching(rf"{_STATUS}\s(?P<name>\S+)"),
    "pytest_last_word": _last_word,
    "unittest": _matching(r"(?P<name>[-\w,.\s()']+)\s\.\.\.\s(?P<status>ok|FAIL|ERROR)$"),
    "unittest_with_logging": _matching(
        r"(?P<name>.*?) \.\.\. (?:.*\.\.\. )?(?P<status>ok$|skipped(?= ))",
        r"(?P<status>FAIL|ERROR):\s+(?P<name>\S+ \S+)",
    ),
    "output_json": _output_json,
}
