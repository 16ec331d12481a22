"""Harbor's `Family`: a task's folder as an instance."""

import hashlib
import math
import re
from collections.abc import Iterator
from typing import ClassVar

from seagent.core.errors import InvalidInputError
from seagent.core.images import built_image
from seagent.families import Published
from seagent.families.harbor import variables
from seagent.families.harbor.config import Config, read_config
from seagent.families.harbor.folder import Folder
from seagent.families.harbor.steps import Place, WholeStep, solvers_place, steps_of
from seagent.families.harbor.trial import INSTRUCTION, HarborVerifier
from seagent.formats.folders import TASK_FILE
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Build, Instance

_CANARY = re.compile(r"\A([ \t]*(<!--.*canary.*-->|#.*canary.*)[ \t]*\n)*(\s*\n)?", re.IGNORECASE)
_COMPOSE = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"


class Harbor:
    name = "harbor"
    published: ClassVar[dict[str, Published]] = {}
    verifier = HarborVerifier()

    def recognizes(self, row: Row) -> bool:
        return row.folder is not None

    def instance(self, row: Row) -> Instance:
        if not row.folder:
            raise row.error(f"a Harbor task is a folder with a {TASK_FILE}, and not a row")
        try:
            return _instance(row.required("instance_id"), Folder(row.folder.resolve()))
        except InvalidInputError as error:
            raise row.error(str(error)) from None

    def lacks(self, instance: Instance) -> list[str]:
        files = instance.task.details
        steps = steps_of(read_config(files[TASK_FILE]), files)
        solved = (any(f in files for f in s.own_or_shared("solution/solve.sh")) for s in steps)
        return [] if all(solved) else ["solution"]


def _instance(name: str, folder: Folder) -> Instance:
    text = folder.text(TASK_FILE)
    try:
        config = read_config(text)
    except InvalidInputError as error:
        raise InvalidInputError(f"{TASK_FILE}: {error}") from None
    task = Task(instance_id=name, details={TASK_FILE: text})
    instance, steps = Instance(task=task), list(steps_of(config, folder))
    places = [solvers_place(config), *filter(None, (step.separate for step in steps))]
    if reason := next(_unsupported(config, places, steps, folder), ""):
        instance.needs.unsupported = reason
        return instance
    images = list(dict.fromkeys(_add_place(instance, place, folder) for place in places))
    instance.task.image, instance.needs.images[:] = images[0], images[1:]
    for step in steps:
        _add_step(instance, step, folder)
    instance.problem_statement = instance.task.details[steps[0].prefix + INSTRUCTION]
    tables = [*(place.settings.env for place in places), *(step.variables for step in steps)]
    instance.needs.variables[:] = sorted(set().union(*map(variables.required, tables)))
    instance.needs.warnings.extend(_warnings(places, steps))
    if any(_LFS_POINTER in archive for archive in instance.folders.values()):
        instance.needs.unsupported = "it has Git LFS pointers in place of files"
    return instance


def _unsupported(
    config: Config, places: list[Place], steps: list[WholeStep], folder: Folder
) -> Iterator[str]:
    services = {hook.service for step in steps for hook in step.hooks}
    services |= {artifact.service for step in steps for artifact in step.artifacts}
    folders = {"environment", *(name for step in steps for name in step.own_or_shared("tests"))}
    folders = folders if any(step.separate for step in steps) else {"environment"}
    if services - {"main"} or any(f"{f}/{name}" in folder for f in folders for name in _COMPOSE):
        yield "it needs Docker Compose"
    for settings in (place.settings for place in places):
        yield from ["it needs Windows"] * (settings.os == "windows")
        yield from ["it needs a GPU or a TPU"] * bool(settings.gpus or settings.tpu)
    yield from ["it needs an MCP server"] * bool(config.environment.mcp_servers)


def _add_place(instance: Instance, place: Place, folder: Folder) -> str:
    """Keep what a container is made from, and return its image."""
    has_dockerfile = (dockerfile := f"{place.folder}/Dockerfile") in folder
    if has_dockerfile:
        instance.task.details[dockerfile] = ""
    if not (place.image or has_dockerfile):
        raise InvalidInputError(f"it has no docker_image in {TASK_FILE}, and no {dockerfile}")
    if place.image and (has_dockerfile or place.has_tests):
        return place.image
    if archive := folder.packed(place.folder):  # beside an image, it is copied in
        instance.folders[place.folder] = archive
    if place.image:
        return place.image
    seconds = math.ceil(place.settings.build_timeout_sec)
    image = built_image(hashlib.sha256(archive).hexdigest())
    if all(build.folder != place.folder for build in instance.needs.builds):
        instance.needs.builds.append(
            Build(image=image, folder=place.folder, timeout_seconds=seconds)
        )
    return image


def _add_step(instance: Instance, step: WholeStep, folder: Folder) -> None:
    details, instruction = instance.task.details, step.prefix + INSTRUCTION
    details[instruction] = _CANARY.sub("", folder.text(instruction))
    if not details[instruction].strip():
        raise InvalidInputError(f"{instruction} is empty")
    scripts = [*step.own_or_shared("solution/solve.sh")]
    scripts += [f"{step.prefix}workdir/setup.sh"] * bool(step.name)
    if not (step.separate and step.separate.has_tests):
        scripts += (tests := step.own_or_shared("tests/test.sh"))
        if not any(path in folder for path in tests):
            raise InvalidInputError(f"{tests[-1]} is missing")
    for script in scripts:
        if file := folder.find(script):
            details[script] = file.name  # as it is spelt
        if archive := folder.packed(parent := script.rpartition("/")[0]):
            instance.folders[parent] = archive


def _warnings(places: list[Place], steps: list[WholeStep]) -> Iterator[str]:
    modes = [place.settings.network_mode for place in places]
    modes += [phase.network for step in steps for phase in (step.agent, step.verifier)]
    if "allowlist" in modes:
        yield "an allow-list of hosts runs with no network"
    if places[0].settings.skills_dir:
        yield "the skills in skills_dir are not registered with the agent"
