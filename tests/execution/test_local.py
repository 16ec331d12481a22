import asyncio
import os
import select
from pathlib import Path

import pytest

from seagent.core.messages import patch_hash
from seagent.v1 import execution_pb2 as pb
from tests.execution.contract import Driver, SandboxContract
from tests.support.calls import refusal
from tests.workspaces.contract import WorkspaceContract
from tests.workspaces.session_contract import SessionContract


@pytest.fixture
def sandbox(stubs, repo):
    snapshot = {"repo": "owner/name", "commit": repo.git("rev-parse", "HEAD")}
    return Driver(
        stubs.execution, {"repo": "owner/name", "base_commit": "main"}, {"snapshot": snapshot}
    )


class TestLocalSandbox(SandboxContract, WorkspaceContract, SessionContract):
    pass


async def test_a_patch_that_is_already_in_place_is_accepted(sandbox, repo):
    repo.commit({"fixed": "yes\n"})
    assert (await sandbox.run())[0].outcome == pb.OUTCOME_RESOLVED


async def test_the_checkout_has_no_other_commit(sandbox, repo):
    earlier, base, later = repo.git("rev-parse", "HEAD"), repo.commit({}), repo.commit({"x": "1"})
    sandbox.where["base_commit"] = base
    _, log = await sandbox.run(before="git cat-file --batch-check --batch-all-objects")
    assert [commit.encode() in log for commit in (earlier, base, later)] == [False, True, False]


async def test_a_release_ends_the_tests_and_removes_the_checkout(sandbox, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    await sandbox.start(sandbox.execution(f"{{ pwd; sleep 600; }} >{tmp_path}/pipe & wait"))
    with await asyncio.to_thread((tmp_path / "pipe").open) as pipe:
        checkout = Path(pipe.readline().strip())
        assert checkout.is_dir()
        await sandbox.release()
        assert select.select([pipe], [], [], 60)[0]  # it ends once no process holds it
    assert not checkout.exists()


async def test_endless_output_ends_at_the_limit(sandbox, monkeypatch):
    monkeypatch.setattr("seagent.sandboxes.supervision.MAX_LOG_BYTES", 4096)
    verdict, log = await sandbox.run(tests="yes")
    assert (verdict.outcome, len(log)) == (pb.OUTCOME_TEST_ERRORED, 4096)
    assert "passed the limit" in verdict.reason


async def test_a_patch_that_was_cut_short_is_never_graded(sandbox):
    execution = sandbox.execution()
    execution.patch_sha256 = patch_hash(b"the whole patch")
    cut = iter([pb.StartExecutionRequest(execution=execution, patch=b"the whole")])
    assert "patch_sha256" in await refusal(sandbox.stub.StartExecution(cut), "INVALID_ARGUMENT")


async def test_a_server_runs_only_the_sandbox_that_it_offers(sandbox):
    execution = sandbox.execution()
    execution.sandbox = pb.SANDBOX_DOCKER
    assert "local sandbox" in await refusal(sandbox.start(execution), "FAILED_PRECONDITION")


@pytest.mark.parametrize("name", ["", "../other", "seagent-a-0123456789abcdef,x=y"])
async def test_only_a_workspaces_name_is_taken(sandbox, name):
    call = sandbox.stub.RunCommand(pb.RunCommandRequest(workspace=name, command="true"))
    assert "not the name of a workspace" in await refusal(call, "INVALID_ARGUMENT")


@pytest.mark.parametrize("name", ["../escape", "run.sh", "log", ""])
async def test_a_file_cannot_leave_its_folder_or_replace_ours(sandbox, name):
    assert "sha256" in await refusal(sandbox.run_command(":", {name: b"x"}), "INVALID_ARGUMENT")
    assert "outputs" in await refusal(sandbox.run_command(":", outputs=[name]), "INVALID_ARGUMENT")


async def test_a_file_that_was_cut_short_is_never_used(sandbox):
    first = pb.StartSandboxRequest(sha256={"a": patch_hash(b"the whole file")})
    cut = iter([first, pb.StartSandboxRequest(file={"name": "a", "data": b"the whole"})])
    assert "does not match" in await refusal(sandbox.stub.StartSandbox(cut), "INVALID_ARGUMENT")
