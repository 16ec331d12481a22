"""Reading Harbor's tasks, and judging their rewards. Running them needs Docker."""

import io
import json
import math
import os
import shutil
import tarfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent import SeagentError, connect_async
from seagent.client.datasets import Uploads
from seagent.core.errors import InvalidInputError, our_errors
from seagent.core.settings import load_settings
from seagent.evaluation.checkouts import git_folder
from seagent.evaluation.inputs import Inputs
from seagent.families.harbor import artifacts, rewards
from seagent.families.harbor.config import read_config
from seagent.families.registry import read_instances
from seagent.formats.folders import folder_rows
from seagent.stats.rewards import change_interval, interval
from seagent.store import Store
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import DatasetSource
from tests.support.harbor import TASKS, UNSUPPORTED, Task, scripts, write_tasks
from tests.support.repos import Repo

PLAIN = Task(scripts())


def read(folder):
    return list(read_instances(folder_rows(folder, "tasks")))


def one(tmp_path, task=PLAIN):
    return write_tasks(tmp_path / "tasks", "an/image", {"one": task}) / "one"


async def test_a_folder_an_archive_and_a_git_url_give_the_same_tasks(stubs, tmp_path):
    repo = Repo(tmp_path / "clone")
    folder = write_tasks(repo.path / "sets/a b", "an/image", TASKS)
    commit = repo.commit({})
    repo.commit({"sets/a b/server/instruction.md": "Later."})
    repo.git("checkout", "--quiet", commit)
    names = [
        str(folder),
        shutil.make_archive(tmp_path / "packed", "gztar", folder.parent),
        shutil.make_archive(tmp_path / "packed", "zip", folder),
        f"git+file://{repo.path}@{commit}#sets/a%20b",
        str(folder / "server"),
    ]
    inputs, found = Inputs(Store(load_settings()), (), stubs.snapshot), []
    for name in names:
        await Uploads().complete(stubs.evaluation, source := DatasetSource(), name)
        found.append(await inputs.dataset(source))
    digests = [{entry.instance_id: entry.instance for entry in each.entries} for each in found]
    assert (set(digests[0]), found[0].family, found[3].revision) == (set(TASKS), "harbor", commit)
    assert digests[1:] == [digests[0]] * 3 + [{"server": digests[0]["server"]}]


@pytest.mark.parametrize(
    ("uri", "parts"),
    [
        ("git+https://h/o/r@v1#subdirectory=a/b/", ("https://h/o/r", "v1", "a/b")),
        ("https://user@h/o/r.git#../../a", ("https://user@h/o/r.git", "", "a")),
        ("git@h:o/r.git@feature/x", ("git@h:o/r.git", "feature/x", "")),
        ("https://github.com/o/r/tree/abc/v2/tasks", ("https://github.com/o/r", "abc", "v2/tasks")),
        ("https://github.com/o/r/archive/abc.tar.gz", None),
        ("owner/name", None),
    ],
)
def test_a_git_url_is_told_from_a_download(uri, parts):
    assert git_folder(uri) == parts


def test_a_task_saved_on_windows_reads_the_same(tmp_path):
    text = "<!-- A CANARY -->\n# canary too\n\nDo it.\n# canary stays\n"
    folder = one(tmp_path, Task(scripts() | {"instruction.md": text}, 'memory = "2G"'))
    (clean,) = read(folder)
    for name in ("instruction.md", "task.toml"):
        data = b"\xef\xbb\xbf" + (folder / name).read_bytes().replace(b"\n", b"\r\n")
        (folder / name).unlink()
        (folder / name.capitalize()).write_bytes(data)
    assert (read(folder), clean.problem_statement) == ([clean], "Do it.\n# canary stays\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"config": "cpus = = 1"}, r"tasks, one: task.toml: not valid TOML: .*line 4"),
        ({"config": 'cpus = "many"'}, "task.toml: environment.cpus: "),
        ({"config": 'network_mode = "some"'}, "environment.network_mode: .*no-network"),
        ({"config": 'memory = "2 lots"'}, "memory must be a size"),
        ({"config": 'env = {"A B" = "c"}'}, "'A B' cannot be a variable"),
        ({"config": '[agent]\nuser = "a;b"'}, "agent.user: "),
        ({"config": '[[steps]]\nname = "../a"'}, r"steps\[0\].name: "),
        ({"config": '[[steps]]\nname = "a"'}, "steps/a/instruction.md is missing"),
        ({"files": {"instruction.md": "Do."}}, "tests/test.sh is missing"),
        ({"files": scripts() | {"instruction.md": "# canary\n"}}, "instruction.md is empty"),
    ],
)
def test_a_broken_task_is_named_with_its_file_and_field(tmp_path, change, message):
    with pytest.raises(InvalidInputError, match=message):
        read(one(tmp_path, replace(PLAIN, **change)).parent)


def test_a_link_is_followed_only_within_its_task(tmp_path):
    folder = one(tmp_path, Task(scripts() | {"shared/data": "kept"}))
    (tmp_path / "secret").write_text("the server's own")
    (folder / "tests/data").symlink_to("../shared/data")
    (folder / "tests/outside").symlink_to(tmp_path / "secret")
    tests = read(folder)[0].folders["tests"]
    assert (b"kept" in tests, b"the server's own" in tests) == (True, False)
    (folder / "instruction.md").unlink()
    (folder / "instruction.md").symlink_to(tmp_path / "secret")
    with pytest.raises(InvalidInputError, match="leads out of the task's folder"):
        read(folder)


def test_an_image_is_keyed_by_its_folders_content_alone(tmp_path):
    def image(folder):
        return read(folder)[0].task.image

    folder = one(tmp_path, TASKS["dockerfile-without-git"])
    copy = shutil.copytree(folder, tmp_path / "other")
    (copy / "environment/seed").chmod(0o664)
    os.utime(copy / "environment/seed", (0, 0))
    (copy / "tests/test.sh").write_text("true")
    assert image(copy) == image(folder)
    (copy / "environment/seed").write_text("another")
    assert image(copy) != image(folder)


async def test_a_run_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv("GIVEN", "the server has it, and the user has not passed it")
    refused = {
        "compose: it needs Docker Compose. gpu: it needs a GPU.* mcp: .* windows: ": UNSUPPORTED,
        "Pass --env GIVEN for variables": {"variables": TASKS["variables"]},
        "has no solution for bare": {"bare": Task({"instruction.md": "Do.", "tests/test.sh": ""})},
        "the local sandbox cannot run harbor tasks": {"one": PLAIN},
    }
    async with connect_async() as client:
        for number, (message, tasks) in enumerate(refused.items()):
            folder = write_tasks(tmp_path / str(number), "an/image", tasks)
            with pytest.raises(SeagentError, match=message), our_errors():
                await client.start(folder, predictions="gold", sandbox="local")
        with pytest.raises(SeagentError, match="there is no family 'harbour'"):
            await client.start(folder, predictions="gold", sandbox="local", family="harbour")
        assert not await client.runs()


@pytest.mark.parametrize(
    ("name", "content", "reward", "outcome"),
    [
        ("reward.txt", b" 1\r\n", 1, pb.OUTCOME_RESOLVED),
        ("reward.txt", b"0.999", 0.999, pb.OUTCOME_UNRESOLVED),
        ("reward.json", b'{"reward": 0, "other": 1}', 0, pb.OUTCOME_UNRESOLVED),
        ("reward.json", b'{"score": 7}', 7, pb.OUTCOME_RESOLVED),
        ("reward.json", b'{"right": 0, "milliseconds": 900}', 0.5, pb.OUTCOME_UNRESOLVED),
        *(("reward.txt", bad, None, pb.OUTCOME_TEST_ERRORED) for bad in (b"", b"inf", b"1\n1")),
        *(("reward.json", bad, None, pb.OUTCOME_TEST_ERRORED) for bad in (b"{}", b"1", b"[1]")),
        ("reward.json", b'{"reward": "1"}', None, pb.OUTCOME_TEST_ERRORED),
        ("", b"", None, pb.OUTCOME_TEST_ERRORED),
    ],
)
def test_a_reward_file_is_judged(name, content, reward, outcome):
    verdict = rewards.judge(name, content)
    assert (verdict.reward if verdict.HasField("reward") else None, verdict.outcome) == (
        reward,
        outcome,
    )


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(st.characters()), inner),
    max_leaves=4,
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_no_reward_file_crashes_the_judge_or_gives_no_number(content):
    for name in ("reward.txt", "reward.json"):
        verdict = rewards.judge(name, content)
        assert verdict.HasField("reward") == (verdict.outcome != pb.OUTCOME_TEST_ERRORED)
        assert math.isfinite(verdict.reward)


KEYS = ["memory", "cpus", "env", "healthcheck", "allow_internet", "steps", "user", "artifacts"]
VALUES = ["1", "-1", "nan", "true", '"2G"', '""', "[]", "[1]", "{}", "{a = 1}", "1979-05-27"]


@given(st.sampled_from(["", "[environment]", "[[steps]]", "[verifier]"]), st.data())
def test_no_task_file_crashes_the_reader(table, data):
    pairs = data.draw(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES)))
    try:
        config = read_config("\n".join([table, *map(" = ".join, pairs.items())]))
    except InvalidInputError as error:
        assert str(error)
    else:
        assert 0 <= config.environment.cpus <= 1024


def test_only_a_download_from_elsewhere_is_suspected():
    assert (
        rewards.suspicion(b"curl: (6) Could not resolve host: astral.sh") == "network_unreachable"
    )
    assert not rewards.suspicion(b"HTTPConnectionPool(host='localhost'): Max retries exceeded")


def test_an_artifact_cannot_reach_beyond_its_path():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, target in {"./out/a": "", "./out/b": "a", "./out/c": "../tests"}.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE if target else tarfile.REGTYPE, target
            archive.addfile(member)
        for name in ("./tests/conftest.py", "./out/../tests/a", "./outer"):
            archive.addfile(tarfile.TarInfo(name))
    with tarfile.open(fileobj=io.BytesIO(artifacts.confined(packed.getvalue(), "/out"))) as kept:
        assert kept.getnames() == ["./out/a", "./out/b"]


def test_intervals_of_rewards():
    assert interval([1, 1, 1, 1]) == pytest.approx((0.5101, 1), abs=1e-4)
    assert interval([2, 4, 6, 8]) == pytest.approx((2.4697, 7.5303), abs=1e-4)
    assert change_interval([10, 20, 30], [11, 22, 33]) == pytest.approx((0.8684, 3.1316), abs=1e-4)
