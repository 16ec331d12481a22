"""What a workspace's sessions must do in every sandbox. A subclass provides `sandbox`."""

import asyncio
import random

import pytest

from seagent.sdk.workspaces import fresh_workspace, shortened_output
from seagent.v1 import execution_pb2 as pb
from tests.support.calls import refusal

BEAT = "while :; do echo >>{}; sleep 0.05; done"
# Ends the workspace's end of every channel, as a dropped stream does.
CUT = 'for events in /seagent/events.* ../own/events.*; do kill "${events##*-}"; done 2>/dev/null'


class Session:
    def __init__(self, workspace, name="main"):
        self.workspace, self.name = workspace, name

    def stream(self, command, seconds=0, **more):
        request = pb.StreamCommandRequest(
            command=command, timeout_seconds=seconds, session=self.name, **more
        )
        return self.workspace.stream(request)

    async def run(self, command, seconds=0, **more):
        return await shortened_output(self.stream(command, seconds, **more), 2**24)

    async def says(self, command):
        ran = await self.run(command)
        assert (ran.exit_code, ran.timed_out, ran.session_restarted) == (0, False, False), ran
        return ran.output.decode().removesuffix("\n")

    async def still_beating(self, *files):
        before = [await self.says(f"wc -l <{file}") for file in files]
        await asyncio.sleep(0.6)
        after = [await self.says(f"wc -l <{file}") for file in files]
        return [file for file, old, new in zip(files, before, after, strict=True) if old != new]


class SessionContract:
    @pytest.fixture
    async def session(self, sandbox):
        async with fresh_workspace(sandbox.stub, sandbox.opening(cpus=0.5)) as workspace:
            yield Session(workspace)

    async def test_a_session_keeps_its_state_and_shares_none(self, session):
        root = await session.says("pwd")
        await session.says("mkdir sub; cd sub; A=1; export B=2; f() { echo $A$B; }; declare C=3")
        await session.says(f"({BEAT.format('beats')}) & until [ -s beats ]; do sleep 0.05; done")
        assert await session.says("f; echo $C; pwd") == f"12\n3\n{root}/sub"
        assert await session.still_beating("beats") == ["beats"]
        assert await session.says("kill %1; wait; echo waited") == "waited"
        assert await Session(session.workspace, "other").says("echo $PWD$A$B") == root
        assert (await session.workspace.run("echo $PWD$A$B")).output == f"{root}\n".encode()
        assert await session.says("x=é; echo ${#x} $OMP_NUM_THREADS $MKL_NUM_THREADS") == "1 1 1"

    async def test_no_command_breaks_it(self, session):
        await session.says("A=kept")
        for command, status, output in [
            ("", 0, b""),
            ("echo 'unclosed", 2, None),
            ("if true; then", 2, None),
            ("cat; read -r line", 1, b""),
            ("echo a; echo b >/dev/stderr; echo c >/dev/stdout", 0, b"a\nb\nc\n"),
            ("printf 'a\\0b\\\\'\\''\x01\x7f%%'", 0, b"a\0b\\'\x01\x7f%"),
            (
                "printf '=over 0\\n!0\\n%%\\n%%%040d\\n' 0; false",
                1,
                b"=over 0\n!0\n%\n%" + b"0" * 40 + b"\n",
            ),
            (f": {'long ' * 20_000}; echo !!", 0, b"!!\n"),
            ("return 7", 7, b""),
            ("break 2>/dev/null; exec >/dev/null 2>&1 </dev/zero 3>&1 5>&- 6>&-", 0, b""),
            ("set -uC; echo $unset", None, None),
            ("alias echo=false; echo() { :; }; trap() { :; }; IFS=x PATH=", 0, b""),
        ]:
            ran = await session.run(command, 20)
            assert ran.exit_code == status or (status is None and ran.exit_code), command
            assert output in (None, ran.output), command
            assert await session.says('printf "$A"') == "kept", command

    async def test_a_shell_that_ends_is_replaced_and_the_caller_is_told(self, session):
        root = await session.says("pwd")
        for command, status in [
            ("exit 3", 3),
            ("exec sh -c 'exit 4'", 4),
            ("set -e; false; echo more", 1),
            ("kill -KILL $$", 137),
            ("kill -KILL 0", 137),
            ("kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); sleep 60", 137),  # its keeper
        ]:
            await session.says("cd /; A=1")
            ran = await session.run(f"echo last; {command}", 20)
            assert (ran.exit_code, ran.output, ran.session_restarted) == (status, b"last\n", True)
            assert (await session.run("echo $PWD$A")).output == f"{root}\n".encode()

        await session.says("A=1; (sleep 0.1; kill -KILL $$; touch killed) &")
        await session.workspace.run("until [ -e killed ]; do sleep 0.05; done; sleep 0.2")
        ran = await session.run("echo [$A]")
        assert (ran.output, ran.session_restarted) == (b"[]\n", True)

    async def test_a_time_out_ends_what_the_command_started_and_nothing_older(self, session):
        await session.says(f"A=kept; ({BEAT.format('old')}) &")
        escapes = {
            "plain": "({}) &",
            "orphan": "( ({}) & )",
            "session": "setsid env -i PATH=$PATH bash -c '{}' &>/dev/null &",
            "group": "timeout 600 bash -c 'trap \"\" INT TERM; {}'",
        }
        command = "\n".join(way.format(BEAT.format(name)) for name, way in escapes.items())
        ran = await session.run(f"mkdir sub; echo so far\n{command}\ntouch went-on", 1)
        assert (ran.timed_out, ran.session_restarted) == (True, False)
        assert ran.output.startswith(b"so far\n")
        assert await session.still_beating("old", *escapes) == ["old"]

        for endless in ("f() { while :; do :; done; }; while :; do f; done", "wait"):
            assert (await session.run(f"{endless}; touch went-on", 1)).timed_out
        assert await session.says("ls went-on 2>/dev/null; echo $A") == "kept"

        ran = await session.run("trap '' USR2; while :; do :; done", 1)
        assert (ran.timed_out, ran.session_restarted) == (True, True)

    async def test_a_new_shells_time_out_does_the_same(self, session):
        run = session.workspace.run
        await run(f"({BEAT.format('old')}) &", keep_background=True)
        ran = await run(f"timeout 600 bash -c '{BEAT.format('new')}'; touch went-on", seconds=1)
        assert ran.timed_out
        assert await session.still_beating("old", "new") == ["old"]
        assert (await run("ls went-on")).exit_code

    async def test_output_streams_while_other_sessions_work(self, session):
        parts = session.stream("echo 1; until [ -e go ]; do sleep 0.05; done; echo 2", live=True)
        assert (await anext(parts)).output == b"1\n"

        async def count(name):
            own = Session(session.workspace, name)
            return [await own.says(f"n=$((n + 1)); seq -f {name}$n 2000") for _ in range(5)]

        found = await asyncio.gather(*map(count, ["%g-a", "%g-b", "%g-c"]))
        for letter, outputs in zip("abc", found, strict=True):
            assert outputs == [
                "\n".join(f"{line}-{letter}{n}" for line in range(1, 2001)) for n in range(1, 6)
            ]
        await session.workspace.write("go", b"")
        assert b"".join([part.output async for part in parts]) == b"2\n"

    async def test_files_of_any_bytes_go_in_and_out(self, session):
        workspace = session.workspace
        for size in (0, 300, 5_000_000):
            path, data = f"-a b/$(c)/'é\n{size}", random.Random(size).randbytes(size)
            await workspace.write(path, data)
            assert await workspace.read(path) == data
        await workspace.write("top", b"x")
        assert await session.says("cat top") == "x"
        assert "no file 'none'" in await refusal(workspace.read("none"), "NOT_FOUND")
        written = workspace.write("top/below", b"")
        assert "cannot be written" in await refusal(written, "FAILED_PRECONDITION")

    async def test_a_command_runs_once_whatever_is_dropped_or_repeated(self, session, sandbox):
        await session.says("A=kept")
        assert await session.says(f"echo >>runs; {CUT}; sleep 0.5; wc -l <runs") == "1"

        request = pb.StreamCommandRequest(
            workspace=session.workspace.name,
            session=session.name,
            request_id="same",
            command="echo >>runs; echo $A; until [ -e go ]; do sleep 0.05; done; wc -l <runs",
            live=True,
        )
        async with sandbox.replica() as replica:
            first = replica.StreamCommand(request)
            assert (await first.read()).output == b"kept\n"
            first.cancel()
        await session.workspace.write("go", b"")
        for request.offset, rest in ((5, b"2\n"), (0, b"kept\n2\n")):
            assert (await shortened_output(sandbox.stub.StreamCommand(request), 99)).output == rest

        for _ in range(130):
            await session.says(":")
        again = shortened_output(sandbox.stub.StreamCommand(request), 99)
        assert "no longer kept" in await refusal(again, "NOT_FOUND")

    async def test_waiting_ends_when_the_workspace_does(self, session, sandbox):
        name = session.workspace.name
        waiting = sandbox.stub.WaitWorkspace(pb.WaitWorkspaceRequest(workspace=name))
        await session.says(f"{CUT}; sleep 0.3")
        assert not waiting.done()
        await sandbox.stub.CloseWorkspace(pb.CloseWorkspaceRequest(workspace=name))
        assert await waiting == pb.WaitWorkspaceResponse()
