"""The parts of mining that need no sandbox."""

import json
import subprocess
import sys
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.client.recipes import read_recipe
from seagent.core.errors import InvalidInputError
from seagent.families.mined import grader
from seagent.families.mined.family import Mined
from seagent.families.mined.junit import Status, read_statuses
from seagent.formats.rows import Row
from seagent.mining import fairness, links, testing, trials
from seagent.mining.changes import changes_in
from seagent.mining.environments import Environments
from seagent.mining.requirements import needs_of
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import mining_pb2 as mining
from seagent.v1.records_pb2 import Instance
from seagent.v1.snapshot_pb2 import HistoryEntry
from tests.support.histories import History
from tests.support.repos import new_file_patch

LETTERS = {"P": Status.PASSED, "F": Status.FAILED, "E": Status.ERROR, "S": Status.SKIPPED}


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        # In the order after, before, after, before. Each letter is a test; "-" is an absent one.
        ("PPF FPF PPF FPF", ("a", "b", "")),
        ("PPP FPF PFP FPP", ("a", "", "bc")),
        ("PP FP FP FP", mining.DROP_FLAKY),
        ("PP FP PP PP", mining.DROP_FLAKY),
        ("PF PF", mining.DROP_NO_TARGET),
        ("FE", mining.DROP_BROKEN),
        ("PP hang", mining.DROP_HANGS),
        # A test that did not run asks for a run of the base commit, which comes third.
        ("PPP --- -PP PPP ---", ("a", "bc", "")),
        ("PPP EEF SPP PPP EEF", ("ac", "b", "")),
        ("PP -- PP", mining.DROP_NO_TARGET),
    ],
)
async def test_the_lists_follow_from_the_runs(runs, expected):
    left = runs.split()

    async def run(task, name, patch, seconds):
        letters = left.pop(0)
        statuses = {n: LETTERS[s] for n, s in zip("abcd", letters, strict=False) if s in LETTERS}
        outcome = pb.OUTCOME_RESOLVED if statuses else pb.OUTCOME_TEST_ERRORED
        verdict = pb.Verdict(outcome=pb.OUTCOME_TEST_TIMEOUT if letters == "hang" else outcome)
        assert bool(patch) == name.startswith("after")
        return testing.TestRun(name, verdict, statuses, b"")

    trial, _ = await trials.try_out(Instance(gold_patch=b"fix"), 2, run)
    lists = tuple(map("".join, (trial.fail_to_pass, trial.pass_to_pass, trial.flaky)))
    assert (trial.drop or lists, left) == (expected, [])


def test_each_runners_names_stay_whole():
    xml = """<?xml version="1.0"?><testsuites>
      <testsuite name="pytest">
        <testcase classname="t.test_a.TestA" name="test_b[x y::z]" file="t/test_a.py"/>
        <testcase classname="t.test_a" name="twice"/>
        <testcase classname="t.test_a" name="twice"><error/></testcase>
      </testsuite>
      <testcase classname="test" name="at the top"><skipped/></testcase>
      <testsuite name="a"><testsuite name="é">
        <testcase classname="test" name="c"/>
      </testsuite></testsuite>
    </testsuites>"""
    expected = {
        "t/test_a.py::TestA::test_b[x y::z]": Status.PASSED,
        "t.test_a::twice": Status.ERROR,
        "at the top": Status.SKIPPED,
        "a::é::c": Status.PASSED,
    }
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_statuses(xml.replace("\n", "\r\n").encode(encoding)) == expected
    assert not any(map(read_statuses, (b"", xml[:200].encode(), b"<html/>")))


NAMES = st.sampled_from(["", "a", "a.b", "test", "x y"])
CASES = st.tuples(NAMES, NAMES, st.sampled_from(["failure", "error", "skipped", "system-out"]))
SUITES = st.recursive(CASES, lambda inner: st.lists(inner, max_size=3), max_leaves=8)


@given(st.lists(SUITES, max_size=3), st.sampled_from(grader.SUITES))
def test_a_converted_task_reads_the_same_results(tree, top):
    def fill(parent, children):
        for child in children:
            if isinstance(child, list):
                fill(SubElement(parent, grader.SUITES[len(child) == 2], name="s"), child)
            else:
                case = SubElement(
                    parent, "testcase", classname=child[0], name=child[1], file="a.py"
                )
                SubElement(case, child[2])
        return parent

    root = fill(Element(top, name="top"), tree)
    theirs = {}
    for name, passes in grader.cases(root):
        theirs[name] = passes and theirs.get(name, True)
    assert {name: not status for name, status in read_statuses(tostring(root)).items()} == theirs


def test_the_grader_runs_alone(tmp_path):
    for name, data in Mined.verifier.grader(pb.Task(fail_to_pass=["a b"])).items():
        (tmp_path / name).write_bytes(data)
    rewards = []
    for inside, status in (("", "0"), ("<failure/>", "0"), ("", "93"), ("<", "0"), ("", "1")):
        xml = f"<testsuite><testcase name='a b'>{inside}</testcase></testsuite>"
        (tmp_path / "results").write_text(xml)
        command = [sys.executable, "-IS", tmp_path / "grader.py", tmp_path, status]
        rewards.append(subprocess.run(command, capture_output=True, text=True).stdout.strip())
    assert rewards == ["1", "0", "0", "0", ""]


@pytest.mark.parametrize(
    ("path", "before", "after", "told"),
    [
        (
            "a.py",
            "def old(x):\n    pass\n\ndef same(y):\n    pass\n",
            "LIMIT = 17\n\ndef old(x, strict=False):\n    pass\n\ndef same(y):\n    pass\n\n"
            "def unused(): pass\n\nclass Box(Base):\n    def __init__(\n        self, size: int\n"
            "    ) -> None:\n        self.width = size\n\n    # A comment\n    @property\n"
            "    def area(self): return 17\n",
            "def old(x, strict=False)\nclass Box(Base):\n"
            "    def __init__(\n        self, size: int\n    ) -> None\n"
            "    @property\n    def area(self)\nLIMIT = ...\n        self.width = ...",
        ),
        (
            "a.go",
            "package a\n",
            "package a\n\n// Box is.\nfunc Box(v interface{}) interface{} { return 17 }\n",
            "func Box(v interface{}) interface{}",
        ),
        ("a.js", "", "export const area = ({ a }) => 17\n", "export const area = ({ a })"),
    ],
)
def test_the_new_names_that_tests_use_are_told_without_their_bodies(path, before, after, told):
    tests = new_file_patch(
        "t", "old(1, strict=LIMIT); same(Box(1).area, Box(2).width) ", "# unused"
    )
    instance = Instance(test_patch=tests.encode())
    text = fairness.interface(instance, {path: before.encode()}, {path: after.encode()})
    assert text.partition("```\n")[2] == f"{told}\n```"


def test_an_instruction_that_is_thin_or_quotes_the_fix_is_flagged():
    line = "return sorted(items, key=len)"
    instance = Instance(gold_patch=new_file_patch("a.py", f"    {line}").encode())
    fair = "Long items come first in the list, and they should come last."
    texts = {
        fair: [],
        "Fix #12 https://a.invalid/b/c/d/e/f/g/h": ["thin"],
        f"{fair} Use `return sorted(items,key=len)`.": ["quotes_fix"],
        "长的项目排在列表的最前面而它们应该排在最后面": [],
    }
    assert {t: fairness.flags_of(t, instance, {"a.py": line.encode()}) for t in texts} == texts


PROJECTS = {
    "pyproject": {
        "pyproject.toml": '[project]\nname = "My_App"\ndependencies = ["a>=1"]\n'
        'optional-dependencies = {more = ["b"]}\n[dependency-groups]\ndev = ["lint"]\n'
        'tests = ["my-app[more]"]\n'
    },
    "setup.cfg": {
        "setup.cfg": "[metadata]\nname = app\n[options]\ninstall_requires =\n  a>=1\n"
        "[options.extras_require]\ntesting = b\n"
    },
    "setup.py": {
        "setup.py": "NEEDS = ['a>=1']\nsetup(name='app', install_requires=NEEDS, version=f(),\n"
        "  extras_require={'test': ['b'], 'docs': g()})\n"
    },
    "requirements": {
        "setup.py": "",
        "requirements/base.txt": "a>=1 \\\n  --hash=sha256:00  # why\n-e .\n",
        "requirements/tests.txt": "-r base.txt\n\nb\n",
    },
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_projects_needs_are_read_however_it_is_saved(files):
    for form in (str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")):
        needs = needs_of({path: form(text) for path, text in files.items()})
        assert needs.requirements == ("a>=1", "b", "pip", "pytest", "setuptools", "wheel")


@given(st.sampled_from(["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"]), st.text())
def test_any_metadata_is_read_or_refused_and_any_message_too(path, text):
    assert links.pull_request(text) >= 0
    try:
        assert "pytest" in needs_of({path: text.encode()}).requirements
    except InvalidInputError as error:
        assert "cannot be read" in str(error)


async def test_the_recipe_is_of_its_date_and_changes_only_with_the_needs(stubs, tmp_path):
    def files(version, a, lint):
        locked = {"a": a, "lint": lint}
        return {
            "pyproject.toml": f'[project]\nname = "app"\nversion = "{version}"\n'
            'requires-python = ">=3.9"\ndependencies = ["a"]\n',
            "uv.lock": "".join(
                f'[[package]]\nname = "{n}"\nversion = "{v}"\n' for n, v in locked.items()
            ),
        }

    history = History(tmp_path / "app", files(1, 1, 1))
    commits = history.change("Release", files(2, 1, 2)), history.change("Update", files(2, 2, 2))
    environments = Environments(stubs.snapshot, str(history.path))
    first, same, later = [(await environments.at(c)).recipe for c in (history.start, *commits)]
    assert first == same
    assert first["Dockerfile"].startswith(b"FROM python:3.12\n")
    assert b"--exclude-newer 2025-01-02" in first["Dockerfile"]
    assert b"--exclude-newer 2025-01-04" in later["Dockerfile"]
    assert (first["constraints.txt"], later["constraints.txt"]) == (b"a==1\n", b"a==2\n")


def test_a_row_carries_its_dockerfile_and_only_what_that_copies(tmp_path):
    for name in ("needs/a.txt", "b.txt", "secret"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    text = 'FROM x\nCOPY --chmod=1 needs/ \\\n /n\ncopy ["./b.*", "/b"]\nCOPY --from=y /secret /\n'
    (file := tmp_path / "tests.Dockerfile").write_text(text.replace("\n", "\r\n"), "utf-8-sig")
    recipe = {path: data.decode() for path, data in read_recipe(str(file)).items()}
    assert recipe == {"needs/a.txt": "needs/a.txt", "b.txt": "b.txt", "Dockerfile": text}

    fields = {"instance_id": "a", "repo": "o/n", "base_commit": "c", "test_command": ":"}
    fields |= {"fail_to_pass": ["t"], "pass_to_pass": "[]"}
    one, other = (
        Mined().instance(Row("", fields | {"recipe": r})) for r in (recipe, json.dumps(recipe))
    )
    assert one.task.image == other.task.image == one.needs.builds[0].image
    with pytest.raises(InvalidInputError, match="line 1: a recipe needs"):
        Mined().instance(Row("line 1", fields | {"recipe": recipe | {"../x": ""}}))


def test_a_branch_that_catches_up_repeats_no_change():
    graph = {"top": "m2 back", "back": "s pr", "pr": "m2", "s": "m1", "m2": "m1", "m1": "root"}
    entries = [
        HistoryEntry(commit=name, parents=parents.split(), paths=["a.py", "tests/a.py"])
        for name, parents in graph.items()
    ]
    found = [(change.base, change.tip.commit) for change in changes_in(entries)]
    assert found == [("root", "m1"), ("m1", "m2"), ("m1", "s"), ("m2", "pr")]
