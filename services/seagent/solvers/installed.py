"""The `installed` strategy: someone else's agent runs in the workspace, behind the proxy."""

import asyncio
import shlex
import time
from dataclasses import dataclass

from seagent.agents.definitions import completed_agent
from seagent.core.errors import AgentCannotStartError, InvalidInputError, UnavailableError
from seagent.core.limits import MAX_COMMAND_SECONDS, MIB
from seagent.core.messages import enum_name, enum_value
from seagent.core.settings import Settings
from seagent.llm.prices import require_price
from seagent.llm.registry import Providers
from seagent.llm.trajectory import Trajectory
from seagent.proxy import Proxy, tunnel
from seagent.proxy.meter import Meter
from seagent.rpc.channels import Stubs
from seagent.sdk.workspaces import Workspace, agent_command, shortened_output, with_gap
from seagent.solvers import Solution, SolveContext
from seagent.solvers.changes import changes_in
from seagent.solvers.options import model_name
from seagent.solvers.tools.registry import TOOLS
from seagent.v1 import execution_pb2 as execution
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.model_pb2 import ModelApi

_OUTPUT_BYTES = 8 * MIB
_LAST_BYTES = 600
_METERING_SECONDS = 60
_NOT_RUN = (126, 127)  # bash's statuses for a program that it cannot start
_NOT_FOR_AGENTS = ("parameters", "reply_tokens", "text_tools", "rerank", "test_command", "server")


@dataclass
class InstalledSolver:
    settings: Settings
    stubs: Stubs
    providers: Providers
    runs_in_suggestion = True

    async def check(self, request: pb.CheckSolverRequest) -> pb.CheckSolverResponse:
        checked = pb.CheckSolverResponse(solver=request.solver)
        options, agent = checked.solver, checked.solver.agent
        agent.CopyFrom(completed_agent(request.solver.agent))
        if unused := [name for name in _NOT_FOR_AGENTS if getattr(options, name)]:
            raise InvalidInputError(f"{unused[0]} is not for an installed agent")
        if agent.api and options.api not in (0, agent.api):
            raise InvalidInputError(f"{agent.name} speaks only {enum_name(ModelApi, agent.api)}")
        offered = await self.stubs.execution.CheckSandbox(execution.CheckSandboxRequest())
        if agent.needs_isolation and offered.sandbox == execution.SANDBOX_LOCAL:
            raise InvalidInputError(
                f"{agent.name} runs without asking permission, so it needs Docker or Kubernetes"
            )
        options.model, options.finds_its_own_code = model_name(options, self.settings), True
        needs_price = bool(request.budgeted or options.max_cost)
        for name in (*agent.models, options.model):
            model = self.providers.model(name, agent.api or options.api)
            reply = await model.check(
                TOOLS if agent.api else (), needs_price and not model.has_price
            )
            if needs_price:
                require_price(model, reply.usage)
        options.api = enum_value(ModelApi, model.api)
        fetch = execution.FetchAgentRequest(files=agent.files)
        agent.files.digest = (await self.stubs.execution.FetchAgent(fetch)).digest
        return checked

    async def solve(self, context: SolveContext) -> Solution:
        options, agent = context.options, completed_agent(context.options.agent)
        version = agent.version or agent.files.digest[:12]
        meter = Meter(Trajectory(agent.name, options.model, version), context.store_reply)
        async with context.workspace() as workspace:
            proxy = Proxy(self.settings, self.providers, options, meter)
            try:
                ran = await _work(context, workspace, proxy)
                await proxy.close(_METERING_SECONDS)
                await context.store_output(with_gap(ran))
                if proxy.fault:  # whatever the agent made of it
                    raise proxy.fault
            finally:
                await proxy.close(0)
                if not meter.usage.calls:
                    meter.trajectory.add("user", context.issue)
                await context.store_trajectory(meter.trajectory.to_json(meter.usage))
            changes = await changes_in(workspace, options.in_place)

        limit = proxy.limit or "the run's budget" * ran.stopped  # only that stops it from outside
        exited = f"{agent.name} exited with status {ran.exit_code}"
        printed = f". It last printed: {ran.output[-_LAST_BYTES:].decode(errors='replace').strip()}"
        has_begun = limit or meter.usage.calls or changes.patch or changes.failure
        if not has_begun and (agent.api or ran.exit_code in _NOT_RUN):
            refusal = proxy.refusal and f" Its last request was refused: {proxy.refusal}"
            raise AgentCannotStartError(exited + printed + refusal)
        ending = ""
        if limit:
            await meter.warn(ending := f"the agent was stopped by {limit}")
        elif ran.exit_code:
            await meter.warn(exited)
            ending = exited + printed
        lack = (
            ""
            if changes.patch or options.in_place
            else changes.failure or "the agent changed nothing"
        )
        return Solution(changes.explanation, changes.patch, "; ".join(filter(None, [lack, ending])))


async def _work(
    context: SolveContext, workspace: Workspace, proxy: Proxy
) -> execution.RunCommandResponse:
    """Run the agent until it ends, or until it must be stopped."""

    def note_loss() -> None:
        proxy.note_fault(UnavailableError("the agent's connection to its model was lost"))

    async with tunnel.serving(workspace, proxy.handle, note_loss) as port:
        options, began = context.options, time.monotonic()
        seconds, name = options.max_seconds, agent_command(options.step)
        request = execution.StreamCommandRequest(
            command=_script(options, proxy.token, port),
            input=context.issue.encode(),
            timeout_seconds=MAX_COMMAND_SECONDS,
            request_id=name,
            keep_background=options.in_place,
        )
        running = asyncio.create_task(shortened_output(workspace.stream(request), _OUTPUT_BYTES))
        stopping = asyncio.create_task(proxy.stopping.wait())
        try:
            while not (running.done() or stopping.done()):
                if (left := seconds + proxy.waited - (time.monotonic() - began)) <= 0:
                    proxy.limit = f"the time limit of {seconds:,} s"
                    break
                await asyncio.wait((running, stopping), timeout=left, return_when="FIRST_COMPLETED")
            if options.in_place and running.done():  # what it left running is part of its work
                return running.result()
            while True:  # a stop may come before the start
                await workspace.stop(name, options.in_place)  # what it left could go on editing
                if (await asyncio.wait([running], timeout=2))[0]:
                    return running.result()
        finally:
            running.cancel()
            stopping.cancel()


def _script(options: pb.Solver, token: str, port: int) -> str:
    address = f"http://127.0.0.1:{port}"
    variables = {
        **options.agent.env,
        "SEAGENT_MODEL": options.model,
        "OPENAI_BASE_URL": f"{address}/v1",
        "ANTHROPIC_BASE_URL": address,
        "OPENAI_API_KEY": token,
        "ANTHROPIC_API_KEY": token,
    }
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    return (
        f'cat >"$SEAGENT_INSTRUCTION" && export {exports} && '
        f"exec bash -c {shlex.quote(options.agent.command)} </dev/null"
    )
