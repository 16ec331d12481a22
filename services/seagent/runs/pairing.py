"""Finds what several runs have in common, so that they are scored on the same work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_name, grouped
from seagent.core.usage import add_usage
from seagent.core.words import abridged
from seagent.runs.measures import MEASURES, scores_of
from seagent.stats import rewards
from seagent.stats.answers import hallucinations, is_settled, missing_facts, turn_id
from seagent.v1 import comparison_pb2 as pb
from seagent.v1.evaluation_pb2 import RUN_STATE_COMPLETE, STAGE_GRADE, Result, Run, RunKind


class Scored(NamedTuple):
    """An id, which is an instance or a case's turn, with each run's score on one measure."""

    name: str
    repo: str
    scores: list[float]


class Finished:
    """A run with its results, by instance."""

    def __init__(self, run: Run, results: Sequence[Result]) -> None:
        self.run = run
        in_order = sorted(results, key=lambda result: result.sample)
        self.results = dict(grouped(in_order, lambda result: result.instance_id))
        self.faults = {result.instance_id for result in results if not is_settled(result)}


class Pairing:
    def __init__(self, runs: Sequence[Finished]) -> None:
        _require_one_kind([each.run for each in runs])
        self.runs = runs
        self._shared = set.intersection(*(set(each.results) for each in runs))
        sound = sorted(self._shared.difference(*(each.faults for each in runs)))
        # Where success is rare, a mean of several attempts mostly beats a single one by the same
        # solver, and the sign test would call that real. So all count as many as the fewest.
        self._attempts = {name: min(len(each.results[name]) for each in runs) for name in sound}
        by_measure: dict[str, list[Scored]] = defaultdict(list)
        self.instances = [name for name in sound if self._add_scores(name, by_measure)]
        self._ids = {each.name for scored in by_measure.values() for each in scored}
        self._strictly_unknown = self._not_strictly_known()
        if self._strictly_unknown:
            by_measure.pop("strict_resolved", None)
        self.measures = {name: by_measure[name] for name in MEASURES if name in by_measure}
        if not self.measures:
            names = [each.run.run_id for each in runs]
            raise InvalidInputError(
                f"{', '.join(names[:-1])} and {names[-1]} have no id that "
                f"{'both' if len(runs) == 2 else 'all'} measured without a fault"
            )

    def results(self, run: Finished) -> Iterator[Result]:
        return (result for name in self.instances for result in self._counted(run, name))

    def side(self, run: Finished) -> pb.Side:
        totals = pb.Totals()
        for result in self.results(run):
            add_usage(totals.usage, result.usage)
            totals.solve_seconds += result.solve_seconds
            totals.test_seconds += result.verdict.seconds
            attempts = self._attempts[result.instance_id]
            for number, turn in enumerate(result.transcript.turns):
                if turn.HasField("answer") and turn_id(result, number) in self._ids:
                    totals.missing_facts += len(missing_facts(turn)) / attempts
                    totals.hallucinations += len(hallucinations(turn)) / attempts
        alone = run.results.keys() - self._shared - run.faults
        return pb.Side(
            run_id=run.run.run_id,
            totals=totals,
            only_here=sorted([*alone, *self._extra_turns(run)]),
            faults=sorted(run.faults),
            complete=run.run.state == RUN_STATE_COMPLETE,
        )

    def warnings(self) -> Iterator[str]:
        """Say what was left out to make the runs alike."""
        every = "both" if len(self.runs) == 2 else "all"
        counts = {name: {len(each.results[name]) for each in self.runs} for name in self.instances}
        if uneven := [name for name, different in counts.items() if len(different) > 1]:
            yield (
                f"the number of attempts differs for {abridged(uneven, 3)}: "
                f"only as many as {every} have are compared, from the first"
            )
        if (rewarded := self.measures.get("reward")) and len(rewarded) < len(self.instances):
            fewer = len(self.instances) - len(rewarded)
            yield f"rewards are compared only where {every} have one, which leaves out {fewer:,}"
        if unknown := abridged(self._strictly_unknown, 3):
            yield f"the strict verdict is not known for {unknown}, so it is not compared"
        if any(map(self._extra_turns, self.runs)):
            yield "cost and time are known only for whole cases, so they include unpaired turns"

    def _counted(self, run: Finished, instance_id: str) -> list[Result]:
        return run.results[instance_id][: self._attempts[instance_id]]

    def _add_scores(self, instance_id: str, by_measure: dict[str, list[Scored]]) -> bool:
        """Return whether the instance has any score in every run."""
        means = [_means(each.run, self._counted(each, instance_id)) for each in self.runs]
        common = [key for key in means[0] if all(key in each for each in means)]
        repo = self.runs[0].results[instance_id][0].repo
        for measure, name in common:
            by_measure[measure].append(Scored(name, repo, [each[measure, name] for each in means]))
        return bool(common)

    def _extra_turns(self, run: Finished) -> list[str]:
        """Return the turns of shared cases that another run did not ask."""
        return [
            turn_id(run.results[name][0], number)
            for name in self.instances
            for number in range(min(_turns(each, name) for each in self.runs), _turns(run, name))
        ]

    def _not_strictly_known(self) -> list[str]:
        """Only what is resolved can lack a strict verdict, so a rate over the rest is too low."""
        if any(each.run.spec.stop_after != STAGE_GRADE for each in self.runs):
            return []
        results = (result for each in self.runs for result in self.results(each))
        return sorted(
            {r.instance_id for r in results if not (r.in_place or r.HasField("strict_resolved"))}
        )


def estimate(scores: Sequence[float]) -> pb.Estimate:
    low, high = rewards.interval(scores)
    return pb.Estimate(value=round(fsum(scores), 9) / len(scores), low=low, high=high)


def gains_and_losses(before: Sequence[float], after: Sequence[float]) -> tuple[int, int]:
    pairs = list(zip(before, after, strict=True))
    return sum(new > old for old, new in pairs), sum(new < old for old, new in pairs)


def _require_one_kind(runs: Sequence[Run]) -> None:
    first = runs[0]
    if other := next((each for each in runs if each.kind != first.kind), None):
        kinds = [enum_name(RunKind, each.kind) for each in (first, other)]
        raise InvalidInputError(
            f"{first.run_id} is a {kinds[0]} run, and {other.run_id} a {kinds[1]} run"
        )


def _means(run: Run, attempts: Sequence[Result]) -> dict[tuple[str, str], float]:
    """Return the means over an instance's attempts, by measure and id."""
    found = defaultdict(list)
    for result in attempts:
        for name, scores in scores_of(run, result):
            for measure, score in scores.items():
                found[measure, name].append(score)
    return {key: fmean(values) for key, values in found.items()}


def _turns(run: Finished, instance_id: str) -> int:
    return len(run.results[instance_id][0].transcript.turns)
