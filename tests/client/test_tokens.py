"""What each token opens, on a server that relays Execution's calls as the chart's does."""

import pytest

import seagent
from seagent.core.errors import PermissionDeniedError, UnauthenticatedError
from seagent.rpc.tokens import scoped_token
from seagent.v1.evaluation_pb2 import ListTasksRequest
from tests.support import commands
from tests.support.calls import drained, refusal


@pytest.fixture(params=["direct", "relayed"])
def address(request, task, monkeypatch):
    monkeypatch.setenv("SEAGENT_TOKEN", "the server's")
    with commands.served("all") as first:
        if request.param == "direct":
            yield first.address
            return
        for name in ("SNAPSHOT", "INDEX", "LOCALIZATION", "SUGGESTION", "EXECUTION"):
            monkeypatch.setenv(f"SEAGENT_{name}_ADDRESS", first.address)
        with commands.served("evaluation") as second:
            yield second.address


async def test_a_token_opens_no_more_than_its_scope(address, task):
    async with seagent.connect_async(address) as owner, task.open(owner) as episode:
        await owner.start(task.dataset, instance="a", strategy="external", run_id="run")
        token = commands.seagent("token", "run").stdout.strip()
        assert token == owner.agent_token("run")
        async with seagent.connect_async(address, token=token) as agent:
            with pytest.raises(PermissionDeniedError, match="only for run"):
                await anext(agent.assignments("another"))
            assignment = await anext(agent.assignments("run"))
            await _check_workspace_token(address, assignment, episode.name)
            for call in (agent.report("run"), (await agent.workspace(episode.name)).run("ls")):
                with pytest.raises(PermissionDeniedError):
                    await call
            await assignment.submit()
        assert (await owner.wait("run")).resolved == 1
        forgeries = episode.token.replace(episode.name, assignment.name), token[:-1], ""
        for forged in (*forgeries, scoped_token("a guess", "workspace", episode.name)):
            async with seagent.connect_async(address, token=forged) as stranger:
                with pytest.raises(UnauthenticatedError):
                    await (await stranger.workspace(episode.name)).run("ls")


async def _check_workspace_token(address, assignment, another):
    async with seagent.connect_async(address, token=assignment.token) as holder:
        own, other = await holder.workspace(assignment.name), await holder.workspace(another)
        await own.write("fixed", "yes")
        assert "the server's" not in (await own.run("env")).output
        assert (await own.read("fixed"), b"fixed" in await own.diff()) == (b"yes", True)
        for call in (other.run("ls"), other.write("a", "b"), other.read("greet.py"), other.diff()):
            with pytest.raises(PermissionDeniedError, match="only for"):
                await call
        tasks = (await holder.stubs()).evaluation.ListTasks(ListTasksRequest(run_id="run"))
        assert "cannot call ListTasks" in await refusal(drained(tasks), "PERMISSION_DENIED")
