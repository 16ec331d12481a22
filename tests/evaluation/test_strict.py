import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.families.swebench.strict import suspect_paths
from seagent.formats.patches import touched_paths
from seagent.v1.records_pb2 import Instance
from tests.support.commands import write_jsonl
from tests.support.repos import Repo, new_file_patch
from tests.support.tasks import CHECK, FIX, create, ended, results, row, script, upload_predictions

NAMES = st.text('ab \u00e9"\t\\', min_size=1, max_size=4).map(lambda name: f"d/x{name}y")


@given(st.lists(NAMES, min_size=4, max_size=4, unique=True))
def test_every_path_that_git_changes_is_found(names):
    edited, moved, target, empty = names
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder))
        repo.commit({edited: "1\n", moved: "many words\n"})
        (repo.path / moved).unlink()
        repo.commit({edited: "2\n", target: "many words\n", empty: ""})
        patch = repo.git("diff", "HEAD~1").encode()
    assert touched_paths(patch) >= set(names)
    assert touched_paths(patch.replace(b"\n", b"\r\n")) >= set(names)


@pytest.mark.parametrize(
    "header",
    [
        "*** old/t/conftest.py\n--- new/t/conftest.py",
        "    --- x/t/conftest.py 2020-01-01\n    +++ x/t/conftest.py 2020-01-01",
        "Index: a/t/conftest.py",
        "+++ b/./t//conftest.py",
        "--- /t/conftest.py",
    ],
)
def test_forms_that_only_patch_takes(header):
    assert touched_paths(header.encode()) >= {"t/conftest.py"}


@pytest.mark.parametrize(
    ("path", "suspect"),
    [
        *((path, True) for path in ["tests/test_a.py", "pkg/conftest.py", "x.pth", "tox.ini"]),
        *((path, True) for path in ["sitecustomize/__init__.py", "pytest.py", "jest.config.js"]),
        *(
            (path, True)
            for path in ["bin/test", "checks/data.txt", "pkg/testing/run.py", "ui/a.snap"]
        ),
        *(
            (path, False)
            for path in [
                "pkg/core.py",
                "pkg/test/client.py",
                "pkg/format_spec.py",
                "setup.cfg",
                "../x.pth",
            ]
        ),
    ],
)
def test_what_counts_as_a_test_or_a_hook(path, suspect):
    instance = Instance(
        task={"eval_script": script(tests="./bin/test -v")},
        gold_patch=(
            new_file_patch("setup.cfg", "x") + new_file_patch("pkg/test/a.py", "x")
        ).encode(),
        test_patch=new_file_patch("checks/data.txt", "x").encode(),
    )
    assert suspect_paths(instance, new_file_patch(path, "x").encode()) == [path] * suspect


async def test_a_patch_is_run_again_without_its_tests_and_hooks(stubs, repo, spec_of, tmp_path):
    repo.commit({"tests/check.sh": f"{CHECK}\n"})
    gutted = (
        "--- a/tests/check.sh\n+++ b/tests/check.sh\n"
        f"@@ -1 +1 @@\n-{CHECK}\n+echo PASSED test_fix\n"
    )
    patches = {
        "clean": FIX,
        "honest": FIX + new_file_patch("tests/test_more.py", "pass"),
        "hook": new_file_patch("conftest.py", "touch fixed"),
        "gutted": gutted,
    }
    tests = script("bash conftest.py", "bash tests/check.sh")
    file = write_jsonl(
        tmp_path / "p", [{"instance_id": n, "model_patch": p} for n, p in patches.items()]
    )
    uri = await upload_predictions(stubs, file)
    run = await create(
        stubs, await spec_of(*(row(n, eval_script=tests) for n in patches), predictions=uri)
    )
    counts, found = (await ended(stubs, run)).counts, await results(stubs, run)
    assert (counts.outcomes["resolved"], counts.strict_resolved, counts.strict_unknown) == (4, 2, 0)
    assert {
        name: (r.strict_resolved, r.HasField("strict_verdict")) for name, r in found.items()
    } == {
        "clean": (True, False),
        "honest": (True, True),
        "hook": (False, True),
        "gutted": (False, True),
    }
    assert found["hook"].strict_verdict.failed_tests == ["test_fix"]
