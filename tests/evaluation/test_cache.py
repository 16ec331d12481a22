import pytest

from seagent.core.settings import load_settings
from seagent.evaluation.cache import VerdictCache
from seagent.store import Store
from seagent.v1 import execution_pb2 as pb

SANDBOX = {"grader_version": "1", "limits": pb.Limits(timeout_seconds=60)}
TASK = {"image": "name:latest", "eval_script": "test", "fail_to_pass": ["a"]}
VERDICT = {"outcome": pb.OUTCOME_RESOLVED, "image_digest": "sha256:1", "grader_version": "1"}


@pytest.fixture
def recalled():
    async def after_storing(
        verdict=(), task=(), sandbox=(), trial=(), digest="sha256:1", log=b"the log"
    ):
        store = Store(load_settings())
        await store.write("log", log)
        stored = pb.Verdict(**VERDICT | dict(verdict))
        writer = VerdictCache(store, pb.CheckSandboxResponse(**SANDBOX))
        await writer.remember(pb.Execution(task=TASK, patch_sha256="p"), stored, "log")
        await store.delete("log")
        reader = VerdictCache(store, pb.CheckSandboxResponse(**SANDBOX | dict(sandbox)))
        asked = pb.Execution(task=TASK | dict(task), **{"patch_sha256": "p"} | dict(trial))
        found = await reader.recall(asked, digest, "copy")
        return found == stored and await store.read_whole("copy") == log

    return after_storing


async def test_the_same_content_hits_under_any_image_name(recalled):
    assert await recalled(task={"image": "mirror/name:1"})


@pytest.mark.parametrize(
    "change",
    [
        {"trial": {"patch_sha256": "q"}},
        {"trial": {"restore_paths": ["conftest.py"]}},
        {"digest": "sha256:2"},
        {"task": {"eval_script": "other"}},
        {"task": {"pass_to_pass": ["b"]}},
        {"sandbox": {"grader_version": "2"}},
        {"sandbox": {"limits": pb.Limits(timeout_seconds=60, no_network=True)}},
        {"verdict": {"image_digest": ""}, "digest": ""},
        {"verdict": {"outcome": pb.OUTCOME_INFRA_ERROR}},
        {"verdict": {"outcome": pb.OUTCOME_TEST_TIMEOUT}},
        {"verdict": {"outcome": pb.OUTCOME_OUT_OF_MEMORY}},
        {"verdict": {"outcome": pb.OUTCOME_UNRESOLVED, "suspicion": "network_unreachable"}},
    ],
    ids=str,
)
async def test_anything_else_misses(recalled, change):
    assert not await recalled(**change)


async def test_a_failure_that_an_older_release_did_not_suspect_misses(recalled):
    failed = {"outcome": pb.OUTCOME_TEST_ERRORED}
    assert await recalled(verdict=failed)
    assert not await recalled(verdict=failed, log=b"eval.sh: line 5: pytest: command not found")
