"""From the files that a task's tests wrote to its verdict."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from statistics import fmean

from seagent.families.diagnosis import NO_NETWORK
from seagent.v1 import execution_pb2 as pb

_MAX_REWARDS = 1000
_NO_DOWNLOAD = re.compile(
    f"{NO_NETWORK.pattern}|Could not resolve (host|proxy)|Temporary failure resolving"
    r"|unable to resolve host address|Failed to fetch|Failed to download|dns error|no such host"
    r"|getaddrinfo (ENOTFOUND|EAI_AGAIN)|Failed to connect to (?!localhost|127\.)"
)
# A test that calls the solver's own server fails in the same words.
_LOCAL = re.compile(r"localhost|127\.0\.0\.1|0\.0\.0\.0|::1\b")


def judge(name: str, content: bytes) -> pb.Verdict:
    """Judge the reward file of that name, which is empty if there is none."""
    if not name:
        return errored("the tests wrote no reward file")
    try:
        text = content.decode("utf-8-sig")
        found = json.loads(text) if name.endswith(".json") else {"reward": float(text)}
        if isinstance(found, dict) and len(found) > _MAX_REWARDS:
            return errored(f"{name} holds over {_MAX_REWARDS:,} rewards")
        if found and all(map(math.isfinite, found.values())):
            return rewarded({key[:200]: float(value) for key, value in found.items()})
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    return errored(f"{name} holds no finite reward: {content[:100].decode(errors='replace')!r}")


def rewarded(rewards: Mapping[str, float]) -> pb.Verdict:
    """Of several, none named "reward", each counts up to 1, so that none makes up for another."""
    values = list(rewards.values())
    overall = values[0] if len(values) == 1 else fmean(min(value, 1) for value in values)
    reward = rewards.get("reward", overall)
    outcome = pb.OUTCOME_RESOLVED if reward >= 1 else pb.OUTCOME_UNRESOLVED
    return pb.Verdict(outcome=outcome, reward=reward, rewards=rewards)


def errored(reason: str) -> pb.Verdict:
    return pb.Verdict(outcome=pb.OUTCOME_TEST_ERRORED, reason=reason)


def suspicion(log: bytes) -> str:
    text = log.decode(errors="replace")
    if "No space left on device" in text:
        return "disk_full"
    lines = (line for line in text.splitlines() if _NO_DOWNLOAD.search(line))
    return "network_unreachable" if any(not _LOCAL.search(line) for line in lines) else ""


def of_steps(verdicts: Sequence[pb.Verdict], strategy: str) -> pb.Verdict:
    """A step with no reward leaves the task with none, or failing tests on purpose would pay."""
    verdict = pb.Verdict()
    verdict.CopyFrom(verdicts[-1])
    if verdict.HasField("reward") and strategy == "mean":
        names = {name for each in verdicts for name in each.rewards}
        means = {name: fmean(each.rewards.get(name, 0) for each in verdicts) for name in names}
        verdict = rewarded(means)
    verdict.seconds = sum(each.seconds for each in verdicts)
    if verdict.outcome != pb.OUTCOME_RESOLVED:
        verdict.suspicion = next((each.suspicion for each in verdicts if each.suspicion), "")
    return verdict
