"""A task's steps, each with all that it inherits. A task with no [[steps]] has one."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from seagent.families.harbor.config import (
    Artifact,
    Config,
    Environment,
    Healthcheck,
    Hook,
    Network,
    Step,
)


@dataclass(frozen=True)
class Phase:
    user: str  # empty for the image's
    seconds: float  # zero for no limit of the task's
    network: Network


@dataclass(frozen=True)
class Place:
    """A container to open. It is built from the folder's Dockerfile unless it names an image."""

    settings: Environment
    image: str
    folder: str
    has_tests: bool = False  # in its image


@dataclass(frozen=True)
class WholeStep:
    name: str
    prefix: str  # of its own files, in the task's folder
    agent: Phase
    verifier: Phase
    variables: Mapping[str, str]  # of its tests
    separate: Place | None  # where its tests run, unless that is the solver's container
    hooks: list[Hook]
    artifacts: list[Artifact]
    healthcheck: Healthcheck | None
    least: Mapping[str, float]  # the rewards that the next step asks for

    def own_or_shared(self, path: str) -> list[str]:
        """Return where a file or folder may be, with the step's own last."""
        return list(dict.fromkeys([path, self.prefix + path]))


def solvers_place(config: Config) -> Place:
    return Place(config.environment, config.environment.docker_image, "environment")


def steps_of(config: Config, files: Container[str]) -> Iterator[WholeStep]:
    for step in config.steps:
        yield _whole(config, step, f"steps/{step.name}/", files)
    if not config.steps:
        only = Step.model_construct(name="", verifier=config.verifier.model_copy(update=_OWN))
        yield _whole(config, only, "", files)


_OWN: dict[str, list[Hook]] = {"collect": []}  # which it would otherwise also inherit


def _whole(config: Config, step: Step, prefix: str, files: Container[str]) -> WholeStep:
    agent, verifier, baseline = step.agent, step.verifier, config.environment.network_mode
    separate = _separate_place(config, step, prefix, files)
    least = {} if step.min_reward is None else step.min_reward
    return WholeStep(
        name=step.name,
        prefix=prefix,
        agent=Phase(
            agent.user or config.agent.user or "",
            agent.timeout_sec or config.agent.timeout_sec or 0,
            agent.network_mode or config.agent.network_mode or baseline,
        ),
        verifier=Phase(
            verifier.user or config.verifier.user or "",
            verifier.timeout_sec,
            verifier.network_mode
            or config.verifier.network_mode
            or (separate.settings.network_mode if separate else baseline),
        ),
        variables=config.verifier.env | verifier.env,
        separate=separate,
        hooks=[*config.verifier.collect, *verifier.collect],
        artifacts=[*config.artifacts, *step.artifacts],
        healthcheck=step.healthcheck,
        least=least if isinstance(least, dict) else {"reward": least},
    )


def _separate_place(config: Config, step: Step, prefix: str, files: Container[str]) -> Place | None:
    verifiers = (step.verifier, prefix + "tests"), (config.verifier, "tests")
    modes = (v.environment_mode or (v.environment and "separate") for v, _ in verifiers)
    if next(filter(None, modes), "shared") == "shared":
        return None
    settings = step.verifier.environment or config.verifier.environment or config.environment
    for verifier, folder in verifiers:
        image = verifier.environment.docker_image if verifier.environment else ""
        if image or f"{folder}/Dockerfile" in files:
            return Place(settings, image, folder, has_tests=True)
    return Place(settings, config.environment.docker_image, "environment")
