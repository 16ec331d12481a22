"""Mines a small Python project in a real image, which holds another project."""

import os

from tests.support.commands import read_jsonl, seagent_json, write_jsonl
from tests.support.histories import History
from tests.support.tasks import row, script

SMALL = "--cpus=1", "--memory-mib=1024", "--no-network"
_OLD = "import sys\n\n\ndef test_old():\n    assert not sys.flags.hash_randomization\n"
_NEW = "from words import greet\n\n\ndef test_new():\n    assert greet()\n"


def mine_words(folder, *options, ballast=0):
    """Return the mined file. `ballast` is how many bytes the commit has beside its source."""
    files = {"src/words.py": "def greet():\n    return ''\n", "tests/test_old.py": _OLD}
    history = History(folder / "words", files | {"ballast": os.urandom(ballast)})
    fix = {"src/words.py": "def greet():\n    return 'hi'\n", "tests/test_new.py": _NEW}
    history.change("Greet", fix)
    output = folder / "tasks.jsonl"
    seagent_json("mine", f"--repo={history.path}", f"--output={output}", "--repeat=1", *options)
    (mined,) = read_jsonl(output)
    assert mined["FAIL_TO_PASS"] == ["tests/test_new.py::test_new"]
    assert mined["PASS_TO_PASS"] == ["tests/test_old.py::test_old"]
    return output


def grade_by_hand(mined, *options):
    """Grade the same fix from a row of SWE-bench's form, whose image does not hold its commit."""
    (task,) = read_jsonl(mined)
    check = "grep -q hi src/words.py && echo PASSED test_fix"
    columns = {"image": task["image"], "patch": task["patch"], "eval_script": script(tests=check)}
    rows = [row("by-hand", task["repo"], task["base_commit"], **columns)]
    dataset = write_jsonl(mined.with_name("by-hand.jsonl"), rows)
    return seagent_json("run", f"--dataset={dataset}", "--predictions=gold", *options)["resolved"]
