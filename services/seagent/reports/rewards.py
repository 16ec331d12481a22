"""A run's mean reward. An attempt that has no reward is left out of it, and never counts as 0."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from seagent.core.messages import grouped
from seagent.core.words import plural
from seagent.reports import scores
from seagent.stats import rewards
from seagent.stats.controls import is_broken
from seagent.v1 import evaluation_pb2 as pb


def rewarded(run: pb.Run) -> int:
    """Count the attempts that have a reward."""
    if scores.is_in_place(run):
        return run.counts.rewarded
    unknown = scores.faults(run) + run.counts.strict_unknown
    return run.counts.done - unknown if scores.is_graded(run) else 0


def mean(run: pb.Run) -> float | None:
    total = run.counts.reward_sum + run.counts.strict_resolved  # a run has only one of the two
    is_known = run.state == pb.RUN_STATE_COMPLETE and rewarded(run)
    return round(total / rewarded(run), 12) if is_known else None


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    earned = [each for each in results if rewards.reward_of(each) is not None]
    if mean(run) is None or not earned:
        return {"reward_interval": None, "mean_rewards": {}}
    # Attempts at one instance are not independent, so only instances count as trials.
    by_instance = grouped(earned, lambda result: result.instance_id).values()
    means = [fmean(rewards.reward_of(each) or 0 for each in group) for group in by_instance]
    named = grouped((pair for each in earned for pair in rewards.rewards_of(each).items()), _name)
    return {
        "reward_interval": rewards.interval(means),
        "mean_rewards": {name: fmean(v for _, v in named[name]) for name in sorted(named)},
    }


def lines(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    """Yield the lines of a report, each with its style."""
    found, counts = document(run, results), run.counts
    if not found["reward_interval"]:
        return
    (low, high), over = found["reward_interval"], f"over {plural(counts.rewarded, 'reward')}"
    yield f"Mean reward: {mean(run):.3f} (95% interval {low:.3f} to {high:.3f}) {over}", "bold"
    if len(named := found["mean_rewards"]) > 1:
        yield "By name: " + ", ".join(f"{name} {v:.3f}" for name, v in list(named.items())[:20]), ""
    sound = [each.verdict for each in results if not is_broken(each)]
    if counts.broken and (earned := [each.reward for each in sound if each.HasField("reward")]):
        yield f"Over those that are not broken here, it is {fmean(earned):.3f}.", ""
    if without := counts.total - counts.rewarded:
        lower = f"{counts.reward_sum / counts.total:.3f}"
        yield f"{plural(without, 'attempt')} had no reward. As 0, the mean would be {lower}.", ""


def _name(pair: tuple[str, float]) -> str:
    return pair[0]
