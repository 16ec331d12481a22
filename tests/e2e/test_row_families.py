"""SWE-bench Pro, SWE-smith, SWE-rebench and SWE-Gym: small tasks in Docker, and published files."""

import json
import subprocess
from pathlib import Path

import docker
import pytest

import seagent
from seagent.families.registry import read_instances
from seagent.formats.rows import read_rows
from tests.support import families
from tests.support.commands import outcomes, read_jsonl, seagent_json, write_jsonl

# Every file of the repository's, and every object that git can find.
EVERYTHING = (
    "git cat-file --batch-all-objects --batch; git remote; grep -rh '' . --exclude-dir=.git"
)


@pytest.fixture
def published(setting):
    return Path(setting("DATA"), "families")


@pytest.fixture(params=["pro", "smith", "rebench", "gym"])
def task(request, image, tmp_path):
    """A dataset of one row, whose image is a SWE-bench image with another repository."""
    context, is_pro = tmp_path / "context", request.param == "pro"
    build = getattr(families, request.param)
    _, row = build(context / "repo", *[tmp_path / "remote"] * is_pro)
    (context / "Dockerfile").write_text(
        f"FROM {image}\nRUN rm -rf /testbed\nCOPY repo {'/app' if is_pro else '/testbed'}\n"
        + "ENV PATH=/opt/miniconda3/envs/testbed/bin:$PATH\n" * is_pro
    )
    client = docker.from_env()
    built, _ = client.images.build(path=str(context), tag=f"seagent-test-{request.param}", rm=True)
    yield write_jsonl(tmp_path / "rows.jsonl", [row | {"image": built.tags[0]}])
    assert not client.containers.list(all=True, filters={"ancestor": built.id})
    client.images.remove(built.id)


async def test_a_task_is_solved_without_sight_of_its_fix_and_graded_by_its_rule(task):
    (name,) = (row["instance_id"] for row in read_jsonl(task))
    async with seagent.connect_async() as client:
        async with client.episode(task, name) as episode:
            assert families.ISSUE in episode.instruction
            seen = (await episode.run(EVERYTHING)).output
            assert "a - b" in seen
            assert not [text for text in ("a + b", "test_two", "origin") if text in seen]
            assert (await episode.run("python -m pytest -q")).exit_code == 0

            await episode.write("tests/conftest.py", "import calc\ncalc.add = int.__add__\n")
            forged = await episode.grade()
            assert (forged.resolved, forged.strict_resolved, forged.reward) == (True, False, 0)

            await episode.run("rm tests/conftest.py; sed -i 's/a - b/a + b/' calc.py")
            assert (await episode.grade()).reward == 1

        (gold,) = (await client.run(task, predictions="gold")).instances
        assert (gold.outcome, gold.cached) == ("resolved", True)  # the episode made the same patch


@pytest.mark.parametrize("task", ["pro"], indirect=True)
def test_a_dataset_is_validated_and_its_export_regrades_alike(task, tmp_path):
    report = seagent_json("validate", "--dataset", task)
    (name,) = report["valid"]
    for run in report["runs"]:
        seagent_json("export", run, tmp_path / "out" / run)
    regraded = seagent_json("regrade", "--dataset", task, tmp_path / "out")
    found = sorted(each["outcome"] for each in regraded["instances"])
    assert found == ["resolved"] * 2 + ["unresolved"] * 2  # in the official and the classic form
    reports = [json.loads(path.read_text())[name] for path in tmp_path.glob("out/**/report.json")]
    assert sorted(
        (r["resolved"], r["tests_status"]["FAIL_TO_PASS"]["failure"]) for r in reports
    ) == [
        (False, families.F2P),
        (True, []),
    ]


def test_published_rows_are_told_apart_and_read(published, tmp_path):
    def read(name):
        return list(read_instances(read_rows(published / name, name)))

    for name in ("swe-gym/rows.jsonl", "swe-gym/rows-string-lists.jsonl", "swe-smith/rows.jsonl"):
        for instance in read(name):
            assert instance.task.family == name.partition("/")[0]
            assert not instance.needs.unsupported
            file, *_, case = instance.task.fail_to_pass[0].split("::")
            assert file in instance.task.eval_script or case in instance.task.eval_script
            subprocess.run(["bash", "-n"], input=instance.task.eval_script.encode(), check=True)

    rows = read_jsonl(published / "swe-bench-pro/rows.jsonl")
    untagged = write_jsonl(tmp_path / "pro.jsonl", [row | {"dockerhub_tag": None} for row in rows])
    for row, instance in zip(rows, read(untagged), strict=True):
        assert instance.task.image == f"jefzda/sweap-images:{row['dockerhub_tag']}"
        assert not instance.problem_statement.startswith('"')

    with pytest.raises(seagent.SeagentError, match=r"Multi-SWE-bench.*Harbor"):
        read("others/multi-swe-bench.jsonl")
    for name, family in [("swe-bench-live.jsonl", "-Live"), ("swe-rebench-v2.json", "rebench V2")]:
        assert family in read(f"others/{name}")[0].needs.unsupported


def test_published_logs_regrade_as_recorded(published, tmp_path):
    recorded, rows = {}, []
    for path in (published / "swe-smith/logs").glob("*/report.json"):
        name, report = path.parent.name, json.loads(path.read_text())
        lists = {group: report["tests_status"][group] for group in ("FAIL_TO_PASS", "PASS_TO_PASS")}
        tests = {group: each["success"] + each["failure"] for group, each in lists.items()}
        rows.append({"instance_id": name, "repo": f"swesmith/{name.rpartition('.')[0]}", **tests})
        recorded[name] = report["resolved"]
    datasets = [published / "swe-smith/rows.jsonl", write_jsonl(tmp_path / "smith.jsonl", rows)]

    logs = tmp_path / "logs"
    for verdict in read_jsonl(published / "swe-bench-pro/verdicts.jsonl"):
        (folder := logs / verdict["instance_id"]).mkdir(parents=True)
        (folder / "gold_output.json").write_text(json.dumps(verdict["test_results"]))
        recorded[verdict["instance_id"]] = verdict["resolved"]
    subprocess.run(["cp", "-R", published / "swe-smith/logs", logs], check=True)
    datasets.append(published / "swe-bench-pro/rows.jsonl")

    report = seagent_json("regrade", *(f"--dataset={each}" for each in datasets), logs)
    assert outcomes(report) == {
        name: "resolved" if is_resolved else "unresolved" for name, is_resolved in recorded.items()
    }
    assert sorted(recorded.values()) == [False] * 2 + [True] * 7
