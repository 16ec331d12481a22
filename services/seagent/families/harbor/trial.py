"""Harbor's `LiveVerifier`: a task's steps in its container, in Harbor's own order."""

import math
import shlex
import time
from collections.abc import Iterable, Sequence

from seagent.core.errors import NotReadyError
from seagent.core.limits import MAX_COMMAND_SECONDS
from seagent.families.harbor import artifacts, rewards, variables
from seagent.families.harbor.config import Network, read_config
from seagent.families.harbor.shell import Shell, TaskError
from seagent.families.harbor.steps import Place, WholeStep, solvers_place, steps_of
from seagent.families.live import Container, Host, Step
from seagent.formats.folders import TASK_FILE
from seagent.sdk.workspaces import Workspace, with_gap
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance

INSTRUCTION = "instruction.md"
_RULES = 1  # raise it when a change can change a reward
_NO_SUCH_USER = 125


class HarborVerifier:
    version = f"Harbor tasks, seagent rules {_RULES}"

    def check(self, log_parsers: Iterable[str]) -> None:
        """Its tasks bring all that judges them."""

    def trial(self, instance: Instance, host: Host) -> "HarborTrial":
        return HarborTrial(instance, host)


class HarborTrial:
    def __init__(self, instance: Instance, host: Host) -> None:
        self._instance, self._host = instance, host
        self._files, self._folders = instance.task.details, instance.folders
        self._config = read_config(self._files[TASK_FILE])
        self._steps = list(steps_of(self._config, self._files))
        self._place = solvers_place(self._config)
        self.container = self._container(self._place)
        self.steps = [
            Step(self._files[step.prefix + INSTRUCTION], math.ceil(step.agent.seconds))
            for step in self._steps
        ]

    async def begin(self, workspace: Workspace, step: int) -> pb.Verdict | None:
        shell, current = self._shell(workspace), self._steps[step]
        try:
            if step:
                await workspace.configure("", self.container.online)
                await shell.call("clear_step")
            else:
                await self._furnish(shell, self._place)
                await shell.await_health(self._config.environment.healthcheck, "")
            await self._set_up(shell, current)
        except TaskError as error:
            if not step:
                raise
            return rewards.errored(str(error))
        await workspace.configure(current.agent.user, self._is_online(current.agent.network))
        return None

    async def run_reference(
        self, workspace: Workspace, step: int, seconds: int
    ) -> pb.RunCommandResponse:
        shell, current = self._shell(workspace), self._steps[step]
        paths = current.own_or_shared("solution/solve.sh")
        script = await self._install(shell, [path for path in paths if path in self._files][-1:])
        own = {"DEBIAN_FRONTEND": "noninteractive"} | self._config.solution.env
        command = variables.exports(own, self._host.variables) + script
        return await shell.run(command, current.agent.user, seconds)

    async def verify(self, workspace: Workspace, step: int) -> tuple[pb.Verdict, bytes]:
        shell, current = self._shell(workspace), self._steps[step]
        try:
            if current.hooks:
                await workspace.configure(current.agent.user, self.container.online)
            for hook in current.hooks:  # as in Harbor, one that fails stops nothing
                await shell.run(hook.command, hook.user or "", hook.timeout_sec)
            if not (place := current.separate):
                return await self._test(shell, current, current.agent.user)
            files = await artifacts.collect(shell, current.artifacts)
        except TaskError as error:  # the container worked before the solver had it
            return rewards.errored(str(error)), b""
        is_last = step == len(self._steps) - 1
        async with self._host.open(self._container(place), is_last) as other:
            await self._furnish(shell := self._shell(other), place)
            await artifacts.deliver(shell, files)
            return await self._test(shell, current, "")

    def goes_on(self, verdicts: Sequence[pb.Verdict]) -> bool:
        last, least = verdicts[-1], self._steps[len(verdicts) - 1].least
        is_enough = all(last.rewards.get(name, -math.inf) >= least[name] for name in least)
        return len(verdicts) < len(self._steps) and last.HasField("reward") and is_enough

    def verdict(self, verdicts: Sequence[pb.Verdict]) -> pb.Verdict:
        verdict = rewards.of_steps(verdicts, self._config.multi_step_reward_strategy)
        name = self._steps[len(verdicts) - 1].name
        if name and not verdict.HasField("reward"):
            verdict.reason = f"in the step {name}, {verdict.reason}"
        elif len(verdicts) < len(self._steps) and not self.goes_on(verdicts):
            verdict.reason = f"the step {name} earned less than its min_reward"
        return verdict

    async def _furnish(self, shell: Shell, place: Place) -> None:
        await shell.call("furnish")
        if place.image and not place.has_tests:
            await shell.copy(self._folders.get(place.folder, b""), ".")

    async def _set_up(self, shell: Shell, step: WholeStep) -> None:
        await shell.copy(self._folders.get(f"{step.prefix}workdir", b""), ".")
        if name := self._files.get(f"{step.prefix}workdir/setup.sh"):
            await shell.call("make_runnable", name)
            command = f'bash "$PWD"/{shlex.quote(name)}'
            ran = await shell.run(command, step.agent.user, MAX_COMMAND_SECONDS)
            if ran.exit_code:
                raise TaskError("setup.sh failed", ran)
        await shell.await_health(step.healthcheck, step.agent.user)

    async def _test(self, shell: Shell, step: WholeStep, user: str) -> tuple[pb.Verdict, bytes]:
        """`user` stays the workspace's own, so that whoever holds its token gains nothing."""
        await shell.workspace.configure(user, self._is_online(step.verifier.network))
        if await shell.call("clear_rewards"):
            return rewards.errored("a process that the solver left keeps writing rewards"), b""
        if step.separate and step.separate.has_tests:
            await shell.call("make_runnable", script := "/tests/test.sh")
        else:
            script = await self._install(shell, step.own_or_shared("tests/test.sh"))
        seconds = self._host.overrides.timeout_seconds or step.verifier.seconds
        command = f"{variables.exports(step.variables, self._host.variables)}{script} || true"
        began = time.monotonic()
        ran = await shell.run(command, step.verifier.user, seconds)
        if ran.exit_code == _NO_SUCH_USER:
            raise NotReadyError(f"the tests cannot run as {step.verifier.user}")
        if ran.timed_out:
            reason = f"stopped after {seconds:,g} s"
            verdict = pb.Verdict(outcome=pb.OUTCOME_TEST_TIMEOUT, reason=reason)
        else:
            name, _, content = (await shell.call("print_rewards")).partition(b"\n")
            verdict = rewards.judge(name.decode(errors="replace")[:20], content)
        verdict.seconds = time.monotonic() - began
        if verdict.outcome != pb.OUTCOME_RESOLVED:
            verdict.suspicion = rewards.suspicion(ran.output)
        return verdict, with_gap(ran)

    async def _install(self, shell: Shell, scripts: list[str]) -> str:
        """Copy the scripts' folders over each other, and return the command of the last script."""
        folders = [script.rpartition("/")[0] for script in scripts]
        target = "/" + folders[0].rpartition("/")[2]
        for folder in folders:
            await shell.copy(self._folders.get(folder, b""), target)
        path = f"{target}/{[self._files[each] for each in scripts if each in self._files][-1]}"
        await shell.call("make_runnable", path)
        return shlex.quote(path)

    def _container(self, place: Place) -> Container:
        settings, passed = place.settings, self._host.variables
        built = (each.image for each in self._instance.needs.builds if each.folder == place.folder)
        environment = pb.Environment(
            image=place.image or next(built),
            folder=settings.workdir,
            setup=variables.exports(settings.env, passed),
            variables=variables.public(settings.env, passed),
            native=True,
        )
        limits = pb.Limits(
            cpus=settings.cpus, memory_mib=settings.memory_mb, disk_mib=settings.storage_mb
        )
        return Container(environment, limits, self._is_online(settings.network_mode))

    def _is_online(self, network: Network) -> bool:
        return network == "public" and not self._host.overrides.no_network

    def _shell(self, workspace: Workspace) -> Shell:
        return Shell(workspace, self._host.variables)
