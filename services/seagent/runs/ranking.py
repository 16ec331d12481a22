"""Orders runs by a measure, and says which of their differences are more than chance."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from seagent.core.errors import InvalidInputError
from seagent.core.solvers import solver_name
from seagent.runs import differences
from seagent.runs.pairing import Finished, Pairing, estimate, gains_and_losses
from seagent.stats import LEVEL, holm, sign_test_p
from seagent.v1 import comparison_pb2 as pb

MOST_RUNS = 50


def rank(given: Sequence[Finished], measure: str) -> pb.Leaderboard:
    runs = list({each.run.run_id: each for each in given}.values())
    if len(runs) < 2:
        raise InvalidInputError("a leaderboard needs at least two different runs")
    pairing = Pairing(runs)
    measure = measure.lower() or next(iter(pairing.measures))
    if measure not in pairing.measures:
        raise InvalidInputError(f"these runs can be ranked by {', '.join(pairing.measures)}")
    scores = list(zip(*(each.scores for each in pairing.measures[measure]), strict=True))
    standings = [
        pb.Standing(
            side=pairing.side(each),
            solver=solver_name(each.run),
            score=estimate(own),
            results=sum(1 for _ in pairing.results(each)),
            rank=1,
        )
        for each, own in zip(runs, scores, strict=True)
    ]
    order = sorted(range(len(runs)), key=lambda number: -standings[number].score.value)
    standings, scores = [standings[n] for n in order], [scores[n] for n in order]
    for higher, lower in _real_leads(scores):
        if standings[higher].score.value > standings[lower].score.value:
            standings[higher].ahead_of.append(standings[lower].side.run_id)
            standings[lower].rank += 1
    return pb.Leaderboard(
        measure=measure,
        measures=pairing.measures,
        ids=len(scores[0]),
        standings=standings,
        warnings=[*pairing.warnings(), *_differences(pairing)],
    )


def _real_leads(scores: Sequence[Sequence[float]]) -> Iterator[tuple[int, int]]:
    """Yield the places of each two runs of which the earlier wins on too many ids for chance."""
    pairs = list(combinations(range(len(scores)), 2))
    splits = [gains_and_losses(scores[lower], scores[higher]) for higher, lower in pairs]
    corrected = holm([sign_test_p(*split) for split in splits])
    for pair, (won, lost), p in zip(pairs, splits, corrected, strict=True):
        if p < LEVEL and won > lost:
            yield pair


def _differences(pairing: Pairing) -> Iterator[str]:
    """Solvers are expected to differ on a leaderboard, and nothing else is."""
    first, *others = pairing.runs
    for other in others:
        for difference in differences.in_conditions(first, other, pairing.instances):
            yield f"from {first.run.run_id} to {other.run.run_id}, {difference}"
