"""What a workspace must do in every sandbox. A subclass provides the fixture `sandbox`."""

import asyncio

import pytest
from grpc.aio import AioRpcError

from seagent.sdk.workspaces import Workspace, fresh_workspace
from seagent.v1 import execution_pb2 as pb
from tests.support.calls import refusal

RECORD = "$(ls -d /seagent/base ../own/base 2>/dev/null | head -1)"
LINES = f"yes {'y' * 200} | head -c"  # git is slow on millions of short ones


class WorkspaceContract:
    async def test_commands(self, sandbox):
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            given = bytes(range(256)) * 8000
            ran = await workspace.run("cat; echo -n '$(end)' >&2; exit 3", given, most=3_000_000)
            assert (ran.exit_code, ran.output) == (3, given + b"$(end)")

            ran = await workspace.run("seq 100000", most=12)
            assert (ran.output, ran.omitted_bytes) == (b"1\n2\n3\n00000\n", 588_895 - 12)
            assert (await workspace.run("yes")).omitted_bytes == 64 * 2**20 - 10_000

            ran = await workspace.run("trap '' TERM; echo so far; sleep 600", seconds=1)
            assert (ran.timed_out, ran.output) == (True, b"so far\n")
            for stray in ("read -r line", "kill -KILL 0"):
                ran = await workspace.run(f"echo done; {stray}")
                assert (ran.timed_out, ran.output) == (False, b"done\n")
            assert b"OPENAI" not in (await workspace.run("env")).output
        with pytest.raises(AioRpcError, match=r"workspace|Kubernetes"):
            for _ in range(600):  # Kubernetes removes a Job's pod in the background
                await workspace.run("sleep 0.1")

    async def test_background_processes_end_with_their_command_and_never_hold_it_up(self, sandbox):
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            beat = "while :; do echo >>beats; sleep 0.05; done &"
            await workspace.run(f"{beat} until [ -s beats ]; do sleep 0.05; done")
            ran = await workspace.run("wc -l <beats; sleep 0.5; wc -l <beats")
            before, after = map(int, ran.output.split())
            assert 0 < before == after

            # This one has left the process group, and holds the output open until it is told.
            daemon = "setsid bash -c 'touch up; while [ -e up ]; do sleep 0.1; done' &"
            start = f"echo done; {daemon} until [ -e up ]; do sleep 0.05; done"
            ran = await asyncio.wait_for(workspace.run(start), 60)  # only ends a hang
            assert (ran.timed_out, ran.output) == (False, b"done\n")

    async def test_an_environment_needs_no_git_and_brings_its_own_set_up(self, sandbox):
        request = sandbox.opening()
        environment = pb.Environment(image=request.image, folder="/a b", setup="export A=$#")
        request.environment.CopyFrom(environment)
        async with fresh_workspace(sandbox.stub, request) as workspace:
            ran = await workspace.run('ls -A; echo "$A $PWD"')
            assert ran.output.startswith(b"0 /a b" if request.image else b"0 /")
            assert "not opened as a git repository" in await refusal(workspace.diff(), "ABORTED")

    async def test_the_diff_holds_all_that_may_be_source_whatever_is_done_to_git(self, sandbox):
        work = r"""set -e
        commit() { git add --all; git -c user.name=a -c user.email=a@b commit -qm x; }
        old=$(git ls-files '*.py' | head -1); printf 'import extra\r\n' >>"$old"
        mkdir sub; printf 'no end' >'sub/new file.py'; printf '\0\1' >sub/picture.png
        echo 'import core' >extra.py; echo 1 >core.py; echo six >new-requirements.txt; commit
        git init -q one; echo 1 >one/a.py; git init -q two; (cd two; echo 2 >b.py; commit)
        mkdir -p any/bin sub/__pycache__; touch any/{pyvenv.cfg,bin/activate} sub/__pycache__/a.pyc
        rm -rf .git"""
        check = "cat sub/*.p* extra.py core.py new-requirements.txt one/a.py two/b.py"
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            assert await workspace.diff() == (b"", [])
            assert (await workspace.run(work)).exit_code == 0
            patch, left_out = await workspace.diff()
            assert left_out == ["any", "sub/__pycache__"]
            assert (patch.count(b"diff --git"), b"+import extra\r\n" in patch) == (8, True)
            written = (await workspace.run(check)).output
            assert (await workspace.run("git apply --reverse", patch)).exit_code == 0
            assert await workspace.diff() == (b"", left_out)
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            assert (
                await workspace.run(f"git apply 2>/dev/null && {check}", patch)
            ).output == written

    @pytest.mark.parametrize(
        ("wreck", "reason"),
        [
            ('rm -rf "$PWD"', "the checkout was deleted"),
            ("rm -rf ./* ./.[!.]*; echo 1 >new.py", "the checkout was deleted"),
            ('folder=$PWD; cd ..; rm -rf "$folder"; touch "$folder"', "folder was replaced"),
            (f"echo x >{RECORD}/index", "deleted or damaged"),
            (f"rm -rf {RECORD}", "deleted or damaged"),
            (f"{LINES} 8000000 | tee {{1..9}}.txt >/dev/null", "over 64 MiB"),
            (f"{LINES} 8380000 | tee {{1..8}}.txt >/dev/null", "over 64 MiB"),  # as a diff
            (f"{LINES} 70000000 >>$(git ls-files '*.py' | head -1)", "over 64 MiB"),
        ],
    )
    async def test_a_wrecked_checkout_is_no_fault_and_no_empty_diff(self, sandbox, wreck, reason):
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            ran = await workspace.run(wreck)
            assert ran.exit_code == 0, ran.output
            assert reason in await refusal(workspace.diff(), "INVALID_ARGUMENT")

    async def test_deleting_our_own_folder_is_a_wreck_too(self, sandbox):
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            assert (await workspace.run(f"rm -rf $(dirname {RECORD})")).session_restarted
            assert "deleted or damaged" in await refusal(workspace.diff(), "INVALID_ARGUMENT")

    @pytest.mark.parametrize("file", ["new.py", "$(git ls-files '*.py' | head -1)"])
    async def test_changes_that_cannot_be_recorded_are_a_fault(self, sandbox, file):
        async with fresh_workspace(sandbox.stub, sandbox.opening()) as workspace:
            # Git cannot store this file's content, whose id starts with d0, as on a full disk.
            folder = f"{RECORD}/objects/d0"
            broke = await workspace.run(f"echo 1 >{file}; rm -rf {folder}; touch {folder}")
            assert broke.exit_code == 0, broke.output
            assert "cannot be read" in await refusal(workspace.diff(), "ABORTED")

    async def test_opening_again_adopts_it_and_an_abandoned_one_expires(self, sandbox):
        request = sandbox.opening(timeout_seconds=3)
        name = (await sandbox.stub.OpenWorkspace(request)).workspace
        command = pb.RunCommandRequest(workspace=name, command="echo >>mark; wc -l <mark")
        await sandbox.stub.RunCommand(command)
        await sandbox.stub.OpenWorkspace(request)
        assert (await sandbox.stub.RunCommand(command)).output.strip() == b"2"
        await asyncio.sleep(9)  # asking about it would keep it alive
        assert await refusal(sandbox.stub.RunCommand(command), "ABORTED")
        assert await refusal(Workspace(sandbox.stub, name).diff(), "ABORTED")
