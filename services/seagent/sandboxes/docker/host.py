"""What the engine's machine can run and enforce, from `docker info`."""

from dataclasses import dataclass
from typing import Any

from seagent.sandboxes import Checked
from seagent.sandboxes.docker import images
from seagent.v1 import execution_pb2 as pb

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


@dataclass(frozen=True)
class Host:
    info: dict[str, Any]

    def enforced(self, limits: pb.Limits) -> pb.Limits:
        """Return the limits, with zero for those that need a cgroup which the engine lacks."""
        cut = pb.Limits()
        cut.CopyFrom(limits)
        cut.cpus = min(limits.cpus, self.info["NCPU"]) if self._has("CpuCfsQuota") else 0
        cut.memory_mib = limits.memory_mib if self._has("MemoryLimit") else 0
        return cut

    def describe(self) -> Checked:
        machine, wanted, warnings = self.info["Architecture"], images.platform(), []
        if _ARCHITECTURES.get(machine, machine) not in wanted.split("/"):
            warnings.append(
                f"The engine runs on {machine}, so images for {wanted} are emulated. That is slow, "
                "and tests may time out or fail for it."
            )
        controllers = {"CPU": "CpuCfsQuota", "memory": "MemoryLimit"}
        if lacking := [name for name, flag in controllers.items() if not self._has(flag)]:
            warnings.append(
                f"The engine cannot limit {' or '.join(lacking)}, so tests run without that limit. "
                "Rootless Docker needs cgroup v2, with the cpu and memory controllers delegated."
            )
        return Checked(f"Docker {self.info['ServerVersion']} on {machine}", " ".join(warnings))

    def _has(self, flag: str) -> bool:
        is_podman = "BuildahVersion" in self.info  # whose flags are not known to be reliable
        return is_podman or bool(self.info.get(flag, True))
