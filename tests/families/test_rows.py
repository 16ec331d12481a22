"""SWE-bench Pro, SWE-smith, SWE-rebench and SWE-Gym. Their scripts run here, in a folder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from seagent.core.errors import InvalidInputError
from seagent.evaluation.checkouts import add_remote_files
from seagent.families import registry
from seagent.families.swebench import logs
from seagent.formats.predictions import read_predictions
from seagent.formats.rows import Row
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from tests.support import families, tasks
from tests.support.commands import outcomes, seagent_json, write_jsonl
from tests.support.docs import examples
from tests.support.families import F2P, P2P
from tests.support.repos import Repo, new_file_patch
from tests.support.servers import Server

BARE = {"instance_id": "O__n-1", "base_commit": "abc", "FAIL_TO_PASS": F2P, "PASS_TO_PASS": P2P}
CONFIG = {"test_cmd": "pytest", "log_parser": "parse_log_pytest"}
REBENCH = BARE | {"install_config": CONFIG}
GYM = BARE | {"repo": "Project-MONAI/MONAI", "version": 1.3}
SMITH = BARE | {"instance_id": "O__n.0123abcd.pr_1", "repo": "swesmith/O__n.0123abcd"}
PRO = BARE | {
    "instance_id": "instance_O__n-1-vnan",
    "repo": "O/n",
    "before_repo_set_cmd": "true",
    "selected_test_files_to_run": "['a']",
}
OWN_TESTS = new_file_patch("tests/test_new.py", "def test_two(): pass")


def row_of(fields):
    return Row("rows, line 1", {name.lower(): value for name, value in fields.items()})


def read(fields):
    (instance,) = registry.read_instances([row_of(fields)])
    return instance


def name_of(verdict):
    return execution.Outcome.Name(verdict.outcome).removeprefix("OUTCOME_").lower()


def bash(script, folder, *arguments):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    variables = {"PATH": path, "HOME": str(folder.parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = ["bash", "-c", script, "bash", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run(command, cwd=folder, env=variables, check=False, **options)


def graded(repo, instance, patch):
    """Return the verdict of a patch on a copy of the repository. Its saved log must agree."""
    task, verifier = instance.task, registry.patch_verifier(instance.task.family)
    asked = execution.Execution(task=task)
    with tempfile.TemporaryDirectory() as own:
        for name, data in verifier.inputs(asked, patch).items():
            Path(own, name).write_bytes(data)
        done = bash(verifier.command(task).command, shutil.copytree(repo.path, Path(own, "r")), own)
    report = execution.ExitReport(cause=execution.EXIT_CAUSE_EXITED, exit_code=done.returncode)
    verdict = verifier.verdict(asked, report, {"log": done.stdout})
    if not done.returncode:
        exported = logs.with_ending(done.stdout.decode(), verdict.outcome, 1)
        assert verifier.regrade(task, exported.encode(), "").outcome == verdict.outcome
    return verdict


async def test_pro_takes_tests_from_the_fix_and_never_tests_a_patch_that_failed(stubs, tmp_path):
    repo, row = families.pro(tmp_path / "app", tmp_path / "remote")
    instance, scriptless = read(row), read(row | {"instance_id": "instance_other"})
    await add_remote_files(stubs.snapshot, [instance, scriptless])
    assert "has no" in scriptless.needs.unsupported
    assert instance.problem_statement == f"{families.ISSUE}\n\nRequirements:\nAdd."

    binary = b"diff --git a/[a].png b/[a].png\nindex 1..2 100644\nBinary files a and b differ\n"
    assert name_of(graded(repo, instance, binary + instance.gold_patch)) == "resolved"
    forged = json.dumps({"tests": [{"name": name, "status": "PASSED"} for name in F2P + P2P]})
    prints = new_file_patch("tests/conftest.py", f"print({logs.START + forged + logs.END!r}); 1/0")
    assert name_of(graded(repo, instance, prints.encode())) == "test_errored"
    assert graded(repo, instance, OWN_TESTS.encode()).failed_tests == F2P
    needs_fuzz = instance.gold_patch.replace(b" def add", b" def other")
    assert name_of(graded(repo, instance, needs_fuzz)) == "no_apply"
    instance.task.base_commit = "absent"
    assert name_of(graded(repo, instance, b"")) == "infra_error"


@pytest.mark.parametrize("build", [families.rebench, families.gym])
def test_the_test_patch_is_applied_and_its_files_are_run(build, tmp_path):
    repo, row = build(tmp_path / "testbed")
    instance = read(row)
    needs_fuzz = instance.gold_patch.replace(b" def add", b" def other")
    assert name_of(graded(repo, instance, needs_fuzz)) == "resolved"
    assert graded(repo, instance, b"").failed_tests == F2P
    in_the_way = new_file_patch("tests/test_new.py", "").encode()
    assert name_of(graded(repo, instance, instance.gold_patch + in_the_way)) == "reset_failed"


def test_smith_grades_on_the_bug_with_its_tests_and_fetches_a_branch_that_it_lacks(tmp_path):
    mirror, row = families.smith(tmp_path / "mirror")
    mirror.git("clone", "--quiet", "--single-branch", ".", tmp_path / "testbed")
    repo, instance = Repo(tmp_path / "testbed"), read(row)
    breaks_a_test = b"--- a/tests/test_old.py\n+++ b/tests/test_old.py\n@@ -1,2 +1,2 @@\n"
    breaks_a_test += b"-from calc import add\n+(\n \n"
    patch = OWN_TESTS.encode() + instance.gold_patch + breaks_a_test
    assert name_of(graded(repo, instance, patch)) == "resolved"
    assert graded(repo, instance, OWN_TESTS.encode()).failed_tests == F2P
    assert name_of(graded(repo, instance, row["patch"].encode())) == "no_apply"
    repo.git("remote", "remove", "origin")
    verdict = graded(repo, instance, instance.gold_patch)
    assert (name_of(verdict), "has no branch" in verdict.reason) == ("infra_error", True)

    older, row = families.smith(tmp_path / "older", removes_tests=False)
    assert graded(older, read(row), b"").failed_tests == F2P


def test_a_smith_workspace_has_no_history_remote_or_bytecode_with_the_fix(tmp_path):
    repo, row = families.smith(tmp_path / "testbed")
    repo.git("remote", "add", "origin", tmp_path / "absent")
    assert bash("python -m py_compile calc.py", repo.path).returncode == 0
    prepare = registry.patch_verifier("swe-smith").workspace(read(row).task).prepare
    assert bash(f"set -e\n{prepare}", repo.path).returncode == 0
    assert (repo.git("rev-list", "--count", "HEAD"), repo.git("remote")) == ("1", "")
    assert (repo.path / "calc.py").read_text() == families.BROKEN
    assert not [*repo.path.glob("**/calc*.pyc"), *repo.path.glob("tests/test_new.py")]


async def test_the_commit_of_a_smith_bug_does_not_lead_localization_to_it(stubs, tmp_path):
    mirror, row = families.smith(tmp_path / "remote/swesmith/Owner__calc.0123abcd")
    mirror.git("clone", "--quiet", "--mirror", ".", tmp_path / "remote/a/b")
    plain = {"instance_id": "plain", "repo": "a/b", "base_commit": row["instance_id"]}
    told = {}
    for name, fields in {"plain": plain | {"problem_statement": "bug patch"}, "smith": row}.items():
        path = write_jsonl(tmp_path / "rows.jsonl", [fields])
        spec = pb.RunSpec(stop_after=pb.STAGE_LOCALIZE)
        spec.dataset.uri = await tasks.upload(stubs, path)
        run = await tasks.ended(stubs, await tasks.create(stubs, spec))
        request = pb.ReadArtifactRequest(
            run_id=run.run_id, instance_id=fields["instance_id"], name="locations.json"
        )
        ranking = b"".join([part.data async for part in stubs.evaluation.ReadArtifact(request)])
        told[name] = b"changed by commits" in ranking
    assert told == {"plain": True, "smith": False}


@pytest.mark.parametrize(
    ("fields", "family", "image"),
    [
        (PRO, "swe-bench-pro", "jefzda/sweap-images:o.n-O__n-1"),
        (PRO | {"dockerhub_tag": "t"}, "swe-bench-pro", "jefzda/sweap-images:t"),
        (GYM, "swe-gym", "xingyaoww/sweb.eval.x86_64.o_s_n-1"),
        (REBENCH, "swe-rebench", "swerebench/sweb.eval.x86_64.o_1776_n-1"),
        (BARE | {"install_config": json.dumps(CONFIG), "docker_image": "d"}, "swe-rebench", "d"),
        (
            SMITH | {"image_name": "swesmith.x86_64.O__n.0123abcd"},
            "swe-smith",
            "swebench/swesmith.x86_64.o_1776_n.0123abcd",
        ),
        (SMITH | {"image_name": "mine"}, "swe-smith", "mine"),
        (GYM | {"version": ""}, "", ""),
        (GYM | {"eval_script": "true", "image": "i"}, "", "i"),
    ],
)
def test_a_row_tells_its_family_and_image(fields, family, image):
    instance = read(fields)
    assert (instance.task.family, instance.task.image) == (family, image)
    assert not instance.needs.unsupported


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (REBENCH | {"docker_image": None}, "no image"),
        (BARE | {"install_config": CONFIG | {"log_parser": "other"}}, "no log_parser 'other'"),
        (SMITH | {"patch": new_file_patch("a.go", "x")}, "no Python file"),
        (SMITH | {"PASS_TO_PASS": ["t" * 2**22]}, "over 3 MiB"),
        (BARE | {"test_cmds": ["pytest"]}, "SWE-bench-Live"),
        (REBENCH | {"image_name": "docker.io/swerebenchv2/a:1"}, "SWE-rebench V2"),
    ],
)
def test_a_row_that_cannot_be_run_says_why(fields, reason):
    assert reason in read(fields).needs.unsupported


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (PRO | {"FAIL_TO_PASS": "[exit()]"}, "FAIL_TO_PASS is text that does not hold JSON"),
        (PRO | {"PASS_TO_PASS": None}, "PASS_TO_PASS is missing"),
        (PRO | {"instance_id": "../a"}, "instance_id must be"),
        (GYM | {"PASS_TO_PASS": "['a'"}, "PASS_TO_PASS is text that does not hold JSON"),
        (BARE | {"install_config": {"install": "true"}}, "install_config.test_cmd is missing"),
        (SMITH | {"instance_id": "a"}, "instance_id must be"),
        ({"docker_image": "d", "expected_output_json": "{}"}, "it is a row of R2E-Gym.*Harbor"),
    ],
)
def test_a_bad_row_is_named(fields, message):
    with pytest.raises(InvalidInputError, match=f"rows, line 1: {message}"):
        read(fields)


async def test_runs_that_would_go_wrong_are_refused(stubs, tmp_path):
    cases = {"local sandbox cannot run": GYM, "SWE-bench-Live.*Harbor": BARE | {"test_cmds": []}}
    for message, fields in cases.items():
        spec = pb.RunSpec(predictions=pb.PredictionSource(uri="none"))
        spec.dataset.uri = await tasks.upload(stubs, write_jsonl(tmp_path / "rows", [fields]))
        with pytest.raises(Exception, match=message):
            await tasks.create(stubs, spec)


def test_gym_chooses_commands_by_version_and_cases_by_name():
    def script(version):
        fields = {"repo": "python/mypy", "version": version, "test_patch": "+[case a]\n [case $b]"}
        return read(BARE | fields).task.eval_script

    assert "\npytest -n0 -rA -k 'a or $b'\n" in script("1.6")
    assert "\npytest -rA -k 'a or $b'\n" in script("1.10")


def test_pros_predictions_load_and_its_dataset_is_not_taken_for_them():
    rows = [
        {"instance_id": "a", "patch": "x", "prefix": "mine"},
        {"instance_id": "b", "patch": "x", "model_patch": "y", "prefix": "mine"},
        {"instance_id": "instance_c", "patch": "z"},
    ]
    found = read_predictions(map(row_of, rows))
    assert (found.model, found.patches) == ("mine", {"a": b"x", "b": b"y", "instance_c": b"z"})
    with pytest.raises(InvalidInputError, match="model_patch is missing"):
        read_predictions([row_of(PRO | {"patch": "x", "problem_statement": "p"})])


def test_each_harness_s_saved_files_are_found_and_judged(tmp_path):
    def output(status):
        return json.dumps({"tests": [{"name": name, "status": status} for name in F2P + P2P]})

    def marked(status):
        return "\n".join([logs.START, *(f"{name} {status}" for name in F2P + P2P), logs.END])

    timed_out = ">>>>> Tests Timed Out: 90 seconds exceeded"
    summary = "".join(f"PASSED {name}\r\n" for name in F2P + P2P)
    cases = {
        "pro-1": (PRO, "resolved", {"m_output.json": output("PASSED"), "m_stdout.log": ""}),
        "pro-2": (PRO, "unresolved", {"_output.json": output("SKIPPED"), "workspace/a.log": ""}),
        "pro-3": (PRO, "test_errored", {"m_stdout.log": "", "m_stderr.log": ""}),
        "Gym-1": (GYM, "resolved", {"test_output.txt": f"Applied patch a cleanly.\n{summary}"}),
        "gym-2": (GYM, "reset_failed", {"test_output.txt": summary}),
        "o__n.0123abcd.1": (SMITH, "resolved", {"test_output.txt": marked("SKIPPED")}),
        "o__n.0123abcd.2": (SMITH, "test_errored", {"test_output.txt": marked("PASSED")[:-5]}),
        "o__n.0123abcd.3": (
            SMITH,
            "test_timeout",
            {"test_output.txt": f"{marked('PASSED')}\n\n{timed_out}"},
        ),
    }
    datasets = []
    for name, (fields, _, files) in cases.items():
        datasets += ["--dataset", write_jsonl(tmp_path / name, [fields | {"instance_id": name}])]
        for file, text in files.items():
            path = tmp_path / "logs" / name.lower() / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    (tmp_path / "logs/pro-1/m_patch.diff").write_text(tasks.FIX)
    report = seagent_json("regrade", *datasets, tmp_path / "logs")
    assert outcomes(report) == {name: outcome for name, (_, outcome, _) in cases.items()}
    assert (len(report["instances"]), report["warnings"]) == (len(cases), [])
    results = {each["instance_id"]: each for each in report["instances"]}
    assert results["pro-1"]["strict_resolved"] is True
    assert results["o__n.0123abcd.1"]["suspicion"] == "tests_skipped"


def test_a_month_of_the_leaderboard_is_a_split(tmp_path, monkeypatch):
    months = [f"data/{month}.jsonl" for month in ("2025_03", "2025_04", "test")]

    def hub(method, path, headers, body):
        assert "/nebius/SWE-rebench-leaderboard" in path
        if "/tree/" in path:
            return 200, [
                {"type": "file", "size": len(content), "oid": "e" * 40, "path": file}
                for file in months
            ]
        if path.startswith("/api/"):
            return 200, {
                "id": "a/b",
                "sha": "c" * 40,
                "siblings": [{"rfilename": file} for file in months],
            }
        assert path.endswith("/data/2025_03.jsonl")
        return 200, content, {"X-Repo-Commit": "c" * 40, "ETag": f'"{"e" * 40}"'}

    content = json.dumps(REBENCH).encode()
    (tmp_path / "O__n-1.log").write_text("".join(f"PASSED {name}\n" for name in F2P + P2P))
    with Server(hub) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        report = seagent_json(
            "regrade", "--dataset=rebench-leaderboard", "--split=2025_03", tmp_path
        )
    assert outcomes(report) == {"O__n-1": "resolved"}


async def test_another_package_adds_a_family(repo, stubs, tmp_path, monkeypatch, request):
    (tmp_path / "checks_family.py").write_text(examples("families.md", "python")[0])
    (info := tmp_path / "checks_family-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: checks-family\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[seagent.families]\nchecks = checks_family:Checks\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry.families.cache_clear()
    request.addfinalizer(registry.families.cache_clear)

    fields = {"repo": "owner/name", "base_commit": "main", "patch": tasks.FIX}
    rows = [fields | {"instance_id": name, "check": f"test -e {name}"} for name in ("fixed", "not")]
    spec = pb.RunSpec(predictions=pb.PredictionSource(uri="gold"))
    spec.dataset.uri = await tasks.upload(stubs, write_jsonl(tmp_path / "rows", rows))
    run = await tasks.create(stubs, spec)
    assert run.provenance.family == "checks"
    assert await tasks.outcomes(stubs, run) == {"fixed": "resolved", "not": "unresolved"}
