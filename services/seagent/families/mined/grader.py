"""Judges a converted mined task. It runs in the task's image, on Python 3.6 or later.

usage: grader.py FOLDER STATUS. Beside it is tests.json, with the tests that must pass.
It has only the standard library, so junit.py takes the tests' names from here.
"""

import json
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

TESTED, NO_APPLY, KILLED = "0", "93", "killed"  # as verify.sh ends
SUITES = ("testsuite", "testsuites")


def name_of(suites: Any, classname: str, name: str, file: str) -> str:
    """Return pytest's own name for a test where the XML tells it, and else CLASSNAME::NAME."""
    module = file[:-3].replace("/", ".")
    if file.endswith(".py") and (classname + ".").startswith(module + "."):
        parts = [file, *classname[len(module) :].split("."), name]
    elif classname == "test":  # Node's runner calls every class so
        parts = [*suites, name]
    else:
        parts = [classname, name]
    return "::".join(filter(None, parts))


def cases(suite: Any, around: Any = ()) -> Any:
    """Yield each test's name, and whether it passed."""
    suites = [*around, suite.get("name", "")] if suite.tag == "testsuite" else around
    for child in suite:
        if child.tag in SUITES:
            yield from cases(child, suites)
        elif child.tag == "testcase":
            name = name_of(suites, *(child.get(key, "") for key in ("classname", "name", "file")))
            yield name, not any(e.tag in ("failure", "error", "skipped") for e in child.iter())


def is_resolved(results: Path, required: Any) -> bool:
    try:
        root = ElementTree.parse(str(results)).getroot()
    except (FileNotFoundError, ElementTree.ParseError, LookupError, ValueError):
        return False
    found = list(cases(root)) if root.tag in SUITES else []
    passed = {name for name, _ in found} - {name for name, passes in found if not passes}
    return bool(found) and passed.issuperset(required)


if __name__ == "__main__":
    folder, status = sys.argv[1:]
    if status not in (TESTED, NO_APPLY, KILLED):
        sys.exit("the tests could not be run")
    tests = json.loads(Path(__file__).with_name("tests.json").read_text())
    print(int(status != NO_APPLY and is_resolved(Path(folder, "results"), tests)))
