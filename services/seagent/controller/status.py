"""Derives an EvaluationRun's status. Its size does not depend on the dataset."""

from dataclasses import dataclass

from seagent.cluster import Object
from seagent.stats import wilson_interval
from seagent.v1 import evaluation_pb2 as pb

PENDING, RUNNING, SUSPENDED, COMPLETE, FAILED = (
    "Pending",
    "Running",
    "Suspended",
    "Complete",
    "Failed",
)
FINISHED = (COMPLETE, FAILED)


@dataclass(frozen=True)
class Standing:
    """Where an EvaluationRun stands after one pass."""

    phase: str
    reason: str
    message: str
    run: pb.Run | None = None

    @property
    def is_trouble(self) -> bool:
        return self.reason != self.phase


def standing_of(run: pb.Run) -> Standing:
    counts = run.counts
    faults = counts.outcomes.get("infra_error", 0)
    if run.state == pb.RUN_STATE_CANCELLED:
        return Standing(SUSPENDED, SUSPENDED, "Set spec.suspend to false to go on.", run)
    if run.state != pb.RUN_STATE_COMPLETE:
        message = f"Last fault: {run.last_fault}" if run.last_fault else f"Started as {run.run_id}."
        return Standing(RUNNING, RUNNING, message, run)
    message = f"Resolved {counts.outcomes.get('resolved', 0)} of {counts.total}."
    if counts.rewarded:
        message += f" The mean reward is {_mean_reward(counts)}, over {counts.rewarded}."
    if counts.broken:
        message += f" {counts.broken} are broken here: gold fails too."
    if left_out := sum(len(each.instance_ids) for each in run.unsupported):
        message += f" {left_out} more cannot be run."
    if counts.turns:
        message = _of_questions(run)
    elif run.spec.stop_after != pb.STAGE_GRADE:
        message = "Stopped before grading, as asked."
    if faults:
        message = f"{faults} ended as infra_error. {message} Last fault: {run.last_fault}"
    is_faulty = faults or counts.judgements.get("failed")
    return Standing(COMPLETE, "InfraErrors" if is_faulty else COMPLETE, message, run)


def _mean_reward(counts: pb.Counts) -> str:
    return f"{counts.reward_sum / counts.rewarded:.3f}"


def _of_questions(run: pb.Run) -> str:
    counts = run.counts
    if not run.provenance.assistant:
        return "Measured the context alone, as asked."
    unjudged = counts.judgements.get("failed", 0)
    warning = f" The judge failed on {unjudged}." if unjudged else ""
    return f"{counts.passed_turns} of {counts.turns} answers pass every check.{warning}"


def status_for(resource: Object, earlier: Object, standing: Standing, now: str) -> Object:
    """Return the new status. `earlier` supplies what only the past knows: when things changed."""
    generation, phase = resource["metadata"]["generation"], standing.phase
    status = earlier | {
        "observedGeneration": generation,
        "phase": phase,
        "message": standing.message,
        "conditions": [
            _condition(kind, earlier, standing, now) | {"observedGeneration": generation}
            for kind in (COMPLETE, FAILED, SUSPENDED)
        ],
    }
    finished_at = status.pop("completionTime", now)
    if phase in FINISHED:
        status["completionTime"] = finished_at
    if run := standing.run:
        counts, resolved = run.counts, run.counts.outcomes.get("resolved", 0)
        status |= {
            "runId": run.run_id,
            "startTime": earlier.get("startTime", now),
            "total": counts.total,
            "done": counts.done,
            "progress": f"{counts.done}/{counts.total}",
            "resolved": resolved,
            "infraErrors": counts.outcomes.get("infra_error", 0),
            "outcomes": dict(counts.outcomes),
        }
        if counts.rewarded:
            status["meanReward"] = _mean_reward(counts)
        if run.spec.stop_after == pb.STAGE_GRADE:
            low, high = wilson_interval(resolved, counts.total)
            status |= {
                "rate": f"{resolved / counts.total:.1%}",
                "interval": f"{low:.1%} to {high:.1%}",
            }
    return status


def _condition(kind: str, earlier: Object, standing: Standing, now: str) -> Object:
    holds = standing.phase == kind
    before: Object = next((c for c in earlier.get("conditions", ()) if c["type"] == kind), {})
    unchanged = before.get("status") == str(holds)
    return {
        "type": kind,
        "status": str(holds),
        "reason": standing.reason,
        "message": standing.message if holds else "",
        "lastTransitionTime": before["lastTransitionTime"] if unchanged else now,
    }
