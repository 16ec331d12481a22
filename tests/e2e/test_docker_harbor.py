"""Harbor tasks on Docker: our own small ones in seagent, and converted ones in Harbor too."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import families, harbor
from tests.support.commands import seagent, seagent_json, write_jsonl

pytestmark = pytest.mark.usefixtures("engine")

LATER_COMMIT = """RUN git checkout -qb later && echo 'return a + b # fix' >fix && git add fix \\
 && git -c user.name=a -c user.email=a@b commit -qm later && git checkout -q -"""
AS_PRO = """COPY repo /app
ENV PATH=/opt/miniconda3/envs/testbed/bin:$PATH
ENTRYPOINT ["/bin/bash"]"""
UNLESS_THE_FIX_IS_SEEN = """#!/bin/bash
[[ -z $(git cat-file --batch-all-objects --batch | grep -a '{}') ]] || exit
"""


@pytest.fixture
def converted(rows, image, engine, tmp_path):
    """Two tasks whose images hold the fix. The second is tested in a container of its own."""
    _, pro = families.pro(tmp_path / "context" / "repo", tmp_path / "remote")
    real = next(row for row in rows if row["image"] == image)
    folder, tags = tmp_path / "converted", []
    for row, steps, fix in [(real, LATER_COMMIT, "a + b # fix"), (pro, AS_PRO, "return a + b")]:
        (tmp_path / "context" / "Dockerfile").write_text(f"FROM {image}\n{steps}\n")
        # seagent builds a task's Dockerfile once, so a new image needs a new name.
        tags.append(tag := f"seagent-test-converted:{uuid.uuid4().hex}")
        engine.images.build(path=str(tmp_path / "context"), tag=tag, rm=True)
        dataset = write_jsonl(tmp_path / "row.jsonl", [row | {"image": tag}])
        seagent("convert", f"--dataset={dataset}", "--to=harbor", folder)
        solution = folder / row["instance_id"] / "solution/solve.sh"
        solution.write_text(UNLESS_THE_FIX_IS_SEEN.format(fix) + solution.read_text())
    yield folder
    for tag in tags:
        engine.images.remove(tag)


def test_rewards_of_the_oracle_and_of_nop(converted, image, setting, tmp_path):
    names = [task.name for task in converted.iterdir()]
    tasks = harbor.TASKS | harbor.NETWORK_TASKS
    folder = harbor.write_tasks(tmp_path / "tasks", image, tasks | harbor.UNSUPPORTED)
    (folder / "converted").symlink_to(converted)
    command = ["run", f"--dataset={folder}", *harbor.ENV_OPTIONS]

    with ThreadPoolExecutor() as pool:  # Harbor mostly waits for its containers to stop
        python = setting("HARBOR")
        jobs = [pool.submit(harbor.run_harbor, python, converted, a) for a in ("oracle", "nop")]
        gold, none = (seagent_json(*command, f"--predictions={p}") for p in ("gold", "none"))
    passed, failed = dict.fromkeys(names, harbor.PASSED), dict.fromkeys(names, harbor.FAILED)
    assert [job.result() for job in jobs] == [passed, failed]
    assert harbor.rewards_in(gold) == {name: t.oracle for name, t in tasks.items()} | passed
    assert harbor.rewards_in(none) == {name: t.nop for name, t in tasks.items()} | failed

    assert gold["unsupported"].keys() == harbor.UNSUPPORTED.keys()
    assert any("allow-list" in warning for warning in gold["warnings"])
    found = {each["instance_id"]: each for each in gold["instances"]}
    for name, task in tasks.items():
        assert found[name]["suspicion"] == (task.suspicion or None), name
        if task.oracle is None:
            outcome = task.outcome or "test_errored"
            assert (found[name]["outcome"], found[name]["reward"]) == (outcome, None), name
